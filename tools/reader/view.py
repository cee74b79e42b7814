"""A passage as the plain prose that T5 was trained on. Its tokenizer has no line break, so layout is spelt out."""

import re
from collections.abc import Iterator

from quoth.documents.sentences import BULLET, sentences
from quoth.documents.spans import Span
from quoth.retrievers.terms import FUNCTION_WORDS

_BULLET = re.compile(BULLET)
_RULE = re.compile(r"[\s|:=+_*-]+")
_CELL_GAP = re.compile(r"\||\t")
_QUOTED_MAIL = re.compile(r"^(?:> ?)+(?![\s\d$€£=])", re.MULTILINE)
_LINK = re.compile(r"\[([^\[\]]+)\](?=\(https?:)")
_LONGEST_HEADING = 60
_MARKS = str.maketrans(
    dict.fromkeys("“”„«»", '"') | dict.fromkeys("‘’", "'") | {"{": "(", "}": ")", "−": "-", "‑": "-"}
)
# T5 has no pieces for these, and they change what a number means.
_SPELT = {
    "<": " less than ",
    "≤": " at most ",
    "≥": " at least ",
    "~": " about ",
    "μ": "u",
    "µ": "u",
    "``": '"',
    "''": '"',
}
_UNSPELT = re.compile(r"<(?=\s?[\d$€£])|[≤≥μµ]|~(?=\s?\d)|``|''")


def view(text: str, span: Span) -> str:
    """Bullets become one sentence, and each row of a table one that names its columns."""
    return plain(" ".join(_units(text, span)))


def plain(text: str) -> str:
    text = _QUOTED_MAIL.sub("", _LINK.sub(r"\1", text))
    text = _UNSPELT.sub(lambda sign: _SPELT[sign[0]], text.translate(_MARKS))
    text = re.sub(r"\*\*|\u00ad\s*", "", re.sub(r"(?<=[a-z])-\n *(?=[a-z])", "", text))
    return re.sub(r" (?=[,.;:!?](?!\d)|[%)\]]|'s\b|n't\b)|(?<=[(\[$]) ", "", " ".join(text.split()))


def _units(text: str, span: Span) -> Iterator[str]:
    units = [unit.shifted(span.start) for unit in sentences(span.of(text))]
    header: list[str] = []
    for unit, following in zip(units, [*units[1:], None], strict=True):
        words = unit.of(text)
        starts_line = not text[text.rfind("\n", max(unit.start - 40, 0), unit.start) + 1 : unit.start].strip()
        if _RULE.fullmatch(words):
            continue
        if _CELL_GAP.search(words):
            header = header or _header(text, unit)
            yield _row(_cells(_line(text, unit.start).of(text)) if _is_line(text, unit) else _cells(words), header)
            continue
        header = []
        bullet = _BULLET.match(words) if starts_line else None
        words = words[bullet.end() :] if bullet else words.lstrip("# ")
        next_is_bullet = following and _BULLET.match(following.of(text))
        if following and "\n" in text[unit.end : following.start] and words[-1:] not in '.,;:!?"”。':
            words += "." if not next_is_bullet else ";" if bullet else ":"
        yield words


def _line(text: str, offset: int) -> Span:
    end = text.find("\n", offset)
    return Span(text.rfind("\n", 0, offset) + 1, len(text) if end < 0 else end)


def _is_line(text: str, unit: Span) -> bool:
    return _line(text, unit.start).stripped(text) == unit


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in _CELL_GAP.split(row.strip(" ").removeprefix("|").removesuffix("|"))]


def _header(text: str, unit: Span) -> list[str]:
    """The first row of the table, which may stand before the passage."""
    line = top = _line(text, unit.start)
    while line.start and (_CELL_GAP.search((line := _line(text, line.start - 1)).of(text))):
        top = top if _RULE.fullmatch(line.of(text)) else line
    return _cells(top.of(text))


def _row(cells: list[str], header: list[str]) -> str:
    # Two columns are as often names with their values as a table with headings.
    if len(cells) != len(header) or cells == header or len(cells) < 3 or max(map(len, header)) > _LONGEST_HEADING:
        return (": " if len(cells) == 2 else ", ").join(filter(None, cells)).removesuffix(".") + "."
    named = [f"{name}: {cell}" if name else cell for name, cell in zip(header, cells, strict=True) if cell]
    return ", ".join(named).removesuffix(".") + "."


def as_question(question: str, passage: str) -> str:
    """A hastily typed question with its capitals and its question mark, which T5 answers more readily."""
    question = plain(question)
    if question.islower():
        spelt = {word.lower(): word for word in re.findall(r"(?<=[\w,] )[A-Z][\w-]*", passage)}
        common = set(re.findall(r"\b[a-z][\w-]*", passage)) | FUNCTION_WORDS
        question = re.sub(
            r"[\w-]+", lambda word: word[0] if word[0] in common else spelt.get(word[0], word[0]), question
        )
    return question[:1].upper() + question[1:] + ("" if question.endswith(("?", ".")) else "?")
