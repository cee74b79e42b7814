"""The text of a DOCX file, as Word shows it with all tracked changes accepted."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docx.package import Package
from lxml import etree

from quoth.documents.blocks import Block, item, paragraph, row, text_of
from quoth.documents.symbols import TICKED, UNTICKED, in_font, raised
from quoth.errors import InputError

MAX_UNPACKED_BYTES = 1_000_000_000
MAX_XML_BYTES = 200_000_000
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_DAMAGE = (zipfile.BadZipFile, zlib.error, etree.LxmlError, KeyError, ValueError, EOFError, RuntimeError)
_NOT_WORD = "the file is damaged, or is not a Word document."
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# A Fallback repeats its neighbour for older versions of Word.
_SKIPPED = frozenset("del moveFrom pPr rPr sdtPr tcPr trPr tblPr sectPr Fallback".split())
_UNREAD = {"altChunk": "an embedded file", "OLEObject": "an embedded file", "chart": "a chart", "relIds": "a diagram"}
# Four square inches, in Word's units. A smaller picture is a logo or a signature.
_SMALLEST_SCAN = 4 * 914_400**2


def read_docx(file: Path) -> tuple[str, list[str]]:
    """The text of the headers, body, notes and footers, and the parts that were not read."""
    try:
        _check_archive(file)
        main = Package.open(str(file)).main_document_part
        if _xml(main).tag != f"{_W}document":
            raise InputError("it is another kind of Office file, or Strict Open XML; save it as a Word document.")
        reader = _Reader(main)
        parts = [*_related(main, "header"), main, *_related(main, "footnotes", "endnotes"), *_related(main, "footer")]
        # The headers of first, odd and even pages often say the same.
        texts = dict.fromkeys(text_of(reader.part(part)) for part in parts)
    except _DAMAGE as error:
        raise InputError(_NOT_WORD) from error
    return "\n\n".join(filter(None, texts)), list(dict.fromkeys(reader.unread))


def _check_archive(file: Path) -> None:
    with file.open("rb") as stream:
        if stream.read(len(_OLE_SIGNATURE)) == _OLE_SIGNATURE:
            raise InputError("the file is locked with a password, or is an old .doc; save it as .docx without one.")
        members = zipfile.ZipFile(stream).infolist()
    markup = [member for member in members if member.filename.endswith((".xml", ".rels"))]
    for some, limit in ((members, MAX_UNPACKED_BYTES), (markup, MAX_XML_BYTES)):
        if sum(member.file_size for member in some) > limit:
            raise InputError(f"unpacks to more than the limit of {limit // 1_000_000:,} MB.")


def _related(part: Any, *kinds: str) -> list[Any]:
    links = [link for link in part.rels.values() if not link.is_external]
    return [link.target_part for kind in kinds for link in links if link.reltype.endswith(f"/{kind}")]


def _xml(part: Any) -> Any:
    return etree.fromstring(part.blob, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True))


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _setting(element: Any, *path: str) -> str | None:
    """The value at `path` below `element`. A switch that is there without a value is on."""
    found = element.find("/".join(_W + step for step in path))
    return None if found is None else str(found.get(f"{_W}val", "1"))


def _is_on(element: Any, *path: str) -> bool:
    return _setting(element, *path) not in (None, "0", "false", "off")


def _find(element: Any, *names: str) -> Iterator[Any]:
    """The nearest descendants with one of `names`, looking through content controls and tracked insertions."""
    for child in element:
        if _name(child) in names:
            yield child
        elif _name(child) not in _SKIPPED:
            yield from _find(child, *names)


class _Reader:
    def __init__(self, main: Any) -> None:
        self.unread: list[str] = []
        self._styles = {style.get(f"{_W}styleId"): style for part in _related(main, "styles") for style in _xml(part)}
        self._part = main
        self._pictures = 0

    def part(self, part: Any) -> list[Block]:
        self._part = part
        return self._blocks(_xml(part))

    def _blocks(self, element: Any) -> list[Block]:
        blocks: list[Block] = []
        for child in _find(element, "p", "tr", "altChunk"):
            if _name(child) == "p":
                floating: list[Block] = []
                text = paragraph(self._inline(child, floating))
                blocks += (item(text) if self._is_listed(child) else text) + floating
            elif _name(child) == "altChunk":
                self._inline([child], [])
            elif child.find(f"{_W}trPr/{_W}del") is None:
                cells = [cell for cell in _find(child, "tc") if _setting(cell, "tcPr", "hMerge") in (None, "restart")]
                blocks += row([self._blocks(cell) for cell in cells])
        return blocks

    def _is_listed(self, element: Any) -> bool:
        style = _setting(element, "pPr", "pStyle")
        for _ in range(10):  # styles may be based on each other in a circle
            if _setting(element, "pPr", "numPr", "numId") is not None:
                return _is_on(element, "pPr", "numPr", "numId")
            if style is None or (element := self._styles.get(style)) is None:
                break
            style = _setting(element, "basedOn")
        return False

    def _inline(self, element: Any, floating: list[Block]) -> str:
        """The text in a paragraph. That of its text boxes and pictures goes to `floating`."""
        parts = []
        for child in element:
            name = _name(child)
            if name in _SKIPPED or (name == "r" and _is_on(child, "rPr", "vanish")):
                continue
            if name == "t":
                parts.append(_in_run(child.text or "", element))
            elif name == "sym":
                code = int(child.get(f"{_W}char", "20"), 16)
                parts.append(in_font(chr(code | 0xF000 if code < 0x100 else code), child.get(f"{_W}font", "")))
            elif name in ("checkBox", "ddList"):
                parts.append(f" {_field(child)} ")
            elif name == "sdt" and (control := _control(child)) is not None:
                parts.append(control)
            elif name == "txbxContent":
                floating += self._blocks(child)
            elif name == "blip":
                floating += self._picture(child)
            elif name in _UNREAD:
                self.unread.append(f"{_UNREAD[name]} in it was not read")
            else:
                parts.append(_CHARACTERS.get(name) or self._inline(child, floating))
        return "".join(parts)

    def _picture(self, blip: Any) -> list[Block]:
        sizes = blip.xpath("ancestor::*/*[local-name() = 'extent']")
        if not sizes or int(sizes[-1].get("cx", 0)) * int(sizes[-1].get("cy", 0)) < _SMALLEST_SCAN:
            return []
        from quoth.documents.images import read_image

        self._pictures += 1
        place = f"picture {self._pictures}"
        try:
            pages = read_image(io.BytesIO(self._part.related_parts[blip.get(f"{_R}embed")].blob), place)
        except (InputError, KeyError):
            self.unread.append(f"{place} is linked, damaged or of a kind that cannot be read")
            return []
        self.unread += [f"{place}: {page.fault}" for page in pages if page.fault]
        return [Block(page.text) for page in pages if page.text]


def _in_run(text: str, run: Any) -> str:
    fonts = run.find(f"{_W}rPr/{_W}rFonts")
    font = "" if fonts is None else fonts.get(f"{_W}ascii", "")
    if font.startswith(("Wingdings", "Symbol")):
        return "".join(in_font(character, font) for character in text)
    return raised(text) if _setting(run, "rPr", "vertAlign") == "superscript" else text.replace("\n", " ")


def _field(field: Any) -> str:
    """A check box or drop-down list of an older form, whose state is not in the text."""
    if _name(field) == "checkBox":
        return TICKED if _is_on(field, "default" if _setting(field, "checked") is None else "checked") else UNTICKED
    entries = [str(entry.get(f"{_W}val", "")) for entry in field.iter(f"{_W}listEntry")]
    chosen = int(_setting(field, "result") or _setting(field, "default") or 0)
    return "".join(entries[chosen : chosen + 1])


def _control(control: Any) -> str | None:
    """What stands for a check box, or for a control that only shows its prompt. None for any other."""
    checked = control.find(f"{_W}sdtPr/{{*}}checkbox/{{*}}checked")
    if checked is not None:
        return f" {TICKED if {'1', 'true'} & set(checked.values()) else UNTICKED} "
    return "" if _is_on(control, "sdtPr", "showingPlcHdr") else None
