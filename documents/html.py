"""The visible text of an HTML file. Nothing is fetched and no script runs."""

import re
from typing import Any

from lxml import etree

from quoth.documents.blocks import Block, item, paragraph, row, text_of
from quoth.documents.symbols import TICKED, UNTICKED, raised
from quoth.errors import InputError

_UNSEEN = frozenset("title script style template datalist iframe noembed noframes desc defs metadata rp".split())
_BLOCKS = frozenset(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure "
    "footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre section summary table tbody td "
    "tfoot th thead tr ul".split()
)
_HIDING = re.compile(r"(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse))", re.IGNORECASE)
_TOO_DEEP = "its elements are nested too deeply."


def read_html(markup: str) -> tuple[str, list[str]]:
    """The text, and what the page shows that was not read."""
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, no_network=True, remove_comments=True, remove_pis=True)
    # Browsers show what follows these end tags, and libxml2 drops it.
    root = etree.fromstring(re.sub(r"(?i)</(?:body|html)\s*>", "", markup).encode(), parser)
    if parser.error_log.filter_from_fatals():
        raise InputError(_TOO_DEEP)
    if root is None:
        return "", []
    try:
        text = text_of(_blocks(root, keeps_lines=False))
    except RecursionError:
        raise InputError(_TOO_DEEP) from None
    has_frames = any(
        not any(map(_is_hidden, [frame, *frame.iterancestors()])) and "noscript" not in frame.getparent().tag
        for frame in root.iter("iframe", "frame", "embed", "object")
    )
    return text, ["the frames or files embedded in it were not read"] if has_frames else []


def _is_hidden(element: Any) -> bool:
    is_closed = element.tag == "dialog" and element.get("open") is None
    return is_closed or element.get("hidden") is not None or bool(_HIDING.search(element.get("style", "")))


def _blocks(element: Any, keeps_lines: bool) -> list[Block]:
    if element.tag == "tr" and (cells := element.xpath("td | th | */td | */th")):
        return row([_blocks(cell, keeps_lines) for cell in cells if not _is_hidden(cell)])
    blocks: list[Block] = []
    line: list[str] = []
    _gather(element, blocks, line, keeps_lines or element.tag == "pre")
    blocks += paragraph("".join(line))
    return item(blocks) if element.tag == "li" else blocks


def _gather(element: Any, blocks: list[Block], line: list[str], keeps_lines: bool) -> None:
    """Add the content of `element` to the open `line`, which each block inside it ends."""

    def add(text: str | None) -> None:
        line.append((text or "") if keeps_lines else (text or "").replace("\n", " "))

    add(element.text)
    for child in element:
        if child.tag in _UNSEEN or _is_hidden(child):
            pass
        elif child.tag in _BLOCKS:
            blocks += paragraph("".join(line)) + _blocks(child, keeps_lines)
            line.clear()
        elif child.tag in ("input", "select", "textarea", "button"):
            line.append(f" {_value(child)} ")
        elif child.tag == "sup" and not len(child):
            add(raised(child.text or ""))
        else:
            line.append({"br": "\n", "text": " "}.get(child.tag, ""))
            _gather(child, blocks, line, keeps_lines)
        add(child.tail)


def _value(control: Any) -> str:
    if control.tag == "select":
        options = list(control.iter("option"))
        chosen = [option for option in options if option.get("selected") is not None]
        shown = chosen or (options[:1] if control.get("multiple") is None else [])
        return ", ".join(" ".join("".join(option.itertext()).split()) for option in shown)
    if control.tag != "input":
        return "".join(control.itertext())
    kind = control.get("type", "").lower()
    if kind in ("checkbox", "radio"):
        return UNTICKED if control.get("checked") is None else TICKED
    return "" if kind in ("hidden", "password", "file", "image") else str(control.get("value", ""))
