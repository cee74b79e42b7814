"""Lists as chat models write them, and the wording of each item as the document has it."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import chain

InDocument = Callable[[str], bool]

# The space after a number keeps "2.5 mg" from being item 2.
_ITEM = re.compile(
    r"(?P<indent>[ \t]*)(?:#+ )?(?P<bold>\*\*)?"
    r"(?:\(?(?P<number>\d{1,3})[.)](?:\*\*)?(?:\s+|$|(?=[^\W\d]))|[-*+–—](?:\s+|$)|[•◦▪●·]\s*|\(?[a-z]\)\s+)(?P<text>.*)"
)
_WRAPPERS = ("**", "**"), ("__", "__"), ("*", "*"), ("_", "_"), ("`", "`"), ("“", "”"), ("‘", "’"), ("«", "»")
_QUOTES = ('"', '"'), ("'", "'")
_GLOSS = re.compile(r"\s+[-–—]\s+(?=\D)|:(?:\*\*)?\s+|\s+[(\[]")
# The last stop of "U.S." or "Inc." belongs to it.
_SHORTENED = re.compile(r"\b(?:(?:\w{1,2}\.){2}|(?i:inc|ltd|co|corp|cos|bros|plc|pty|jr|sr|esq|etc|st|ave|rd|dept)\.)$")
_DENIAL = re.compile(r"\b(?:no|not|never|none|incorrect|excluded?)\b|n['’]t\b", re.IGNORECASE)
# With these and the question's words, a sentence frames its answer.
_LINKS = "a an the is are was were be been has have had that which who he she it they his her by of in on at".split()
_FEWEST_FRAMING = 2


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


def values(item: str, in_document: InDocument, question: str = "") -> list[str]:
    """What one item claims: the first of its readings that is in the document, or else itself."""
    for reading in chain(_readings(item), _readings(_unframed(item, question))):
        for parts in (list(map(bare, reading)), [bare(part).removesuffix(".") for part in reading]):
            if all(map(in_document, parts)):
                return parts
    return [bare(item)]


def bare(text: str) -> str:
    text = unwrapped(text).rstrip(",; ")
    return text if _SHORTENED.search(text) else text.removesuffix(".")


def _readings(item: str) -> Iterator[list[str]]:
    yield [item]
    yield [item.replace("**", "")]
    yield _on_one_line(item, 1, r"\s+")
    for separator in (r";\s*(?:and\s+)?", r",\s+(?:and\s+)?|\s+and\s+"):
        yield [part for part in re.split(separator, item) if part.strip()]
    if (gloss := _GLOSS.search(item)) and not _DENIAL.search(item, gloss.end()):
        yield [item[: gloss.start()].replace("**", "")]


def _unframed(item: str, question: str) -> str:
    """ "The tenant is Ann Lee." without the question's words. A word of a name stays, and so does a unit."""
    said, frame = unwrapped(item).split(), {*_LINKS, *map(_stem, question.split())}
    framing = [_stem(word) in frame and (not n or word.islower() or word in question) for n, word in enumerate(said)]
    # The subject of "The drug that was stopped is warfarin." only names the kind of thing.
    if said[:1] == ["The"] and said[2:3] in (["that"], ["which"], ["who"]):
        framing[1] = True
    if False not in framing or sum(framing) < _FEWEST_FRAMING:
        return item
    start, end = framing.index(False), len(said) - framing[::-1].index(False)
    return " ".join(said[start : end + said[end - 1][-1].isdigit()])


def _stem(word: str) -> str:
    return re.sub(r"(?<=\w{3})(?:e?s|e?d|e)$", "", word.lower().strip(".,:?"))


def _on_one_line(text: str, number: int, separator: str) -> list[str]:
    """Split "a; 2. b; 3. c". Only the next number in turn begins an item."""
    items: list[str] = []
    while following := re.search(rf"{separator}(?:and )?\(?{number + len(items) + 1}[.)](?!\d)\s*", text):
        items.append(text[: following.start()])
        text = text[following.end() :]
    return [*items, text]
