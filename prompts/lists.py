"""Lists as chat models write them, and the wording of each item as the document has it."""

import json
import re
from collections.abc import Callable, Iterator

InDocument = Callable[[str], bool]

# The space after a number keeps "2.5 mg" from being item 2.
_ITEM = re.compile(
    r"(?P<indent>[ \t]*)(?:#+ )?(?P<bold>\*\*)?"
    r"(?:\(?(?P<number>\d{1,3})[.)](?:\*\*)?(?:\s+|$|(?=[^\W\d]))|[-*+–—](?:\s+|$)|[•◦▪●·]\s*|\(?[a-z]\)\s+)(?P<text>.*)"
)
_WRAPPERS = ("**", "**"), ("__", "__"), ("*", "*"), ("_", "_"), ("`", "`"), ("“", "”"), ("‘", "’"), ("«", "»")
_QUOTES = ('"', '"'), ("'", "'")
_GLOSS = re.compile(r"\s+[-–—]\s+(?=\D)|:(?:\*\*)?\s+|\s+[(\[]")
_DENIAL = re.compile(r"\b(?:no|not|never|none|incorrect|excluded?)\b|n['’]t\b", re.IGNORECASE)


def lists(text: str) -> list[list[str]]:
    """Each list in `text`, as its items. Indented items under another are remarks on it."""
    found: list[list[str]] = []
    indent, number, adjoining = 0, 0, False
    for line in text.split("\n"):
        item = _ITEM.fullmatch(line.rstrip())
        if not item:
            adjoining = adjoining and (not line.strip() or line[0].isspace())
            continue
        place = int(item["number"] or 0)
        continues = bool(number) and place == number + 1
        if adjoining and not continues and (len(item["indent"]) > indent or (number and not place)):
            continue
        if not (adjoining or continues):
            found.append([])
            indent = len(item["indent"])
        opened = "**" if item["bold"] and item["text"].count("**") % 2 else ""
        found[-1].extend(_on_one_line(opened + item["text"], place, r"[;,]\s*") if place else [item["text"]])
        number, adjoining = place, True
    return found


def json_list(text: str) -> list[str] | None:
    try:
        value = json.loads(text, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        return None
    if isinstance(value, dict) and len(value) == 1:
        [value] = value.values()
    return value if isinstance(value, list) and all(isinstance(item, str) for item in value) else None


def unwrapped(text: str) -> str:
    """`text` without the emphasis and quote marks around it and the punctuation after them."""
    text = text.strip()
    for _ in range(4):
        bare = text.rstrip(".,;")
        for left, right in _WRAPPERS + _QUOTES:
            inner = bare[len(left) : -len(right)]
            if inner and bare.startswith(left) and bare.endswith(right) and (left == "'" or left not in inner):
                text = inner.strip()
                break
    return text


def values(item: str, in_document: InDocument) -> list[str]:
    """What one item claims: the first of its readings that is in the document, or else itself."""
    return next((reading for reading in _readings(item) if all(map(in_document, reading))), [_bare(item)])


def _bare(text: str) -> str:
    text = unwrapped(text).rstrip(",; ")
    # The last stop of "U.S." belongs to it.
    return text if re.search(r"\b(?:\w\.){2}$", text) else text.removesuffix(".")


def _readings(item: str) -> Iterator[list[str]]:
    yield [_bare(item)]
    yield [_bare(item.replace("**", ""))]
    yield [_bare(part) for part in _on_one_line(item, 1, r"\s+")]
    for separator in (r";\s*(?:and\s+)?", r",\s+(?:and\s+)?|\s+and\s+"):
        yield [_bare(part) for part in re.split(separator, item) if part.strip()]
    if (gloss := _GLOSS.search(item)) and not _DENIAL.search(item, gloss.end()):
        yield [_bare(item[: gloss.start()].replace("**", ""))]


def _on_one_line(text: str, number: int, separator: str) -> list[str]:
    """Split "a; 2. b; 3. c". Only the next number in turn begins an item."""
    items: list[str] = []
    while following := re.search(rf"{separator}(?:and )?\(?{number + len(items) + 1}[.)](?!\d)\s*", text):
        items.append(text[: following.start()])
        text = text[following.end() :]
    return [*items, text]
