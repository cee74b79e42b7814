"""A form's labels with their values, which may be words or ticks."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from quoth.documents.sentences import SHORTEST_WRAPPED_LINE
from quoth.documents.spans import Span, holding
from quoth.documents.structure.tables import Row
from quoth.documents.structure.ticks import BOX, MAY_HAVE_BOX, SHORT_ANSWER, Tick, questions

_FIELD = re.compile(
    r"(?:[*•-]+ ?|\d{1,2}[.)] )?(?P<label>[^\W\d][^:?|\n]{0,80}?(?:\?|(?=:(?!\S)|:\*| ?\.{4}| ?_{3})))"
    r"(?: ?\((?:Y/N|yes/no)\))?[\s:._*]*(?P<value>.*)",
    re.IGNORECASE,
)
_NEXT_LABEL = re.compile(r"(?<=[^\s:.]) {2,}(?=[A-Z]\w*(?: \w+){0,3}: )")
_COLUMNS = re.compile(rf"(?<![^\s|])(?:{SHORT_ANSWER}[ \t|]+)+{SHORT_ANSWER}[ \t|]*$", re.IGNORECASE)
_MARK = re.compile(r"[xX✓✔√●•]|\[[xX✓✔ ]?\]|[☒☑☐□]")
_ENDS = r"(?:\.?$|\s*[,;(–—-])"
_YES = re.compile(rf"(?:yes|y|true|present|positive|reported|\(?\++\)?){_ENDS}", re.IGNORECASE)
_NO = re.compile(
    rf"(?:no|n|false|absent|negative|neg|never|denie[sd]|\(?[-−]\)"
    rf"|(?:none|nil|not)(?: (?:seen|known|noted|reported|present|found))?){_ENDS}",
    re.IGNORECASE,
)
# Where a value would stand: a line to write on, or the form's own hint.
_BLANK = re.compile(
    r"[\s_.…/()\[\]$-]*(?:(?:mm|dd|yy(?:yy)?)(?:[/. -]+(?:mm|dd|yy(?:yy)?)){1,2}"
    r"|(?:click|tap) (?:or tap )?(?:here )?to enter[\w ]*|choose an item"
    r"|(?<=[\[(])(?:enter|insert|please|if any)[^\])]*)?"
    r"[\s_.…/()\[\]]*(?<![(]-[)])(?<!^-)",
    re.IGNORECASE,
)
_UNIT = re.compile(r"(?:(?:day|week|month|year|hour|lb)s?|[mk]g|cm|%)\b[^\d]*(?:\(.*\))?")
_LONGEST_FORM, _LONGEST_LINE = 3000, 2000


class Field(NamedTuple):
    """`span` is all of it. An item of a tick list has a tick, and no label of its own."""

    span: Span
    label: Span
    # The value, or the labels of the boxes that are ticked. None are there if it is blank.
    values: tuple[Span, ...]
    ticks: tuple[Tick, ...] = ()
    # Whether the value says yes or no, if it says either.
    state: bool | None = None


def fields_of(text: str, lines: Sequence[Span], rows: Sequence[Row]) -> list[Field]:
    found: list[Field] = []
    columns: list[Span] = []
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        if line.end - line.start > _LONGEST_LINE or (found and found[-1].span.overlaps(line)):
            continue
        row = holding(rows, line.start, lambda row: row.span)
        columns = columns if columns and line.start - columns[0].start < _LONGEST_FORM else []
        if row and row.table.head and (marked := _marked(text, row)):
            found.append(marked)
        elif (
            MAY_HAVE_BOX.search(text, *line)
            and not (row and _has_values(row))
            and (ticked := list(questions(text, _wrapped(text, line, following), columns)))
        ):
            found += [_field(text, span, topic, ticks=ticks) for span, topic, ticks in ticked]
        elif names := _COLUMNS.search(text, max(line.start, line.end - 60), line.end):
            columns = [Span(*name.span()) for name in re.compile(r"[^\s|]+").finditer(text, *names.span())]
        elif not (row and row.table.head):
            found += _written(text, row.cells if row else _parts(text, line), bool(row and row.table.has_labels))
    return found


def _field(text: str, span: Span, label: Span, value: Span | None = None, ticks: Sequence[Tick] = ()) -> Field:
    # After a line to write on, a word is the unit that the form asks for.
    is_unit = (
        value and re.search(r"___\s*$", text[max(value.start - 6, 0) : value.start]) and _UNIT.fullmatch(value.of(text))
    )
    given = [] if is_unit else [value] if value else [tick.label for tick in ticks if tick.is_ticked]
    values = tuple(one for one in given if one.of(text) and not (value and _BLANK.fullmatch(one.of(text))))
    said = values[0].of(text) if len(values) == 1 and label.of(text) else ""
    return Field(span, label, values, tuple(ticks), True if _YES.match(said) else False if _NO.match(said) else None)


def _parts(text: str, line: Span) -> list[Span]:
    """A wide gap before a label begins another field."""
    starts = [line.start, *(gap.end() for gap in _NEXT_LABEL.finditer(text, *line)), line.end]
    return [Span(start, end).stripped(text) for start, end in pairwise(starts)]


def _wrapped(text: str, line: Span, following: Span | None) -> Span:
    """A long label goes on in the next line."""
    goes_on = (
        following
        and following.start == line.end + 1
        and line.end - line.start >= SHORTEST_WRAPPED_LINE
        and text[following.start].islower()
    )
    return Span(line.start, following.end) if following and goes_on and not BOX.search(text, *following) else line


def _has_values(row: Row) -> bool:
    """Whether it is a table's row with a box for one of its cells."""
    return row.is_named and any(map(_MARK.fullmatch, row.texts))


def _marked(text: str, row: Row) -> Field | None:
    """A row whose cells, after its label, hold only marks. The header says what each means."""
    first, *others = cells = row.cells
    first, others = (others[0], others[1:]) if others and re.fullmatch(r"\d+\.?", first.of(text)) else (first, others)
    spelt = [cell.of(text) for cell in others]
    if not any(spelt) or not all(_MARK.fullmatch(one) for one in spelt if one) or not row.is_named:
        return None
    names = row.table.head[-1].cells[len(cells) - len(others) :]
    ticks = [Tick(cell, name, bool(one.strip("[ ]☐□"))) for cell, name, one in zip(others, names, spelt, strict=True)]
    return _field(text, row.span, first, ticks=ticks)


def _written(text: str, cells: Sequence[Span], in_turn: bool) -> Iterator[Field]:
    """A label has its value after it in the same cell, or else in the next."""
    place = 0
    while place < len(cells):
        cell, following = cells[place], cells[place + 1 : place + 2]
        match = (
            _FIELD.fullmatch(text, *cell)
            if cell.end - cell.start < 300 or ":" in text[cell.start : cell.start + 82]
            else None
        )
        place += 1
        if match and (match["value"] or not following or _FIELD.fullmatch(text, *following[0])):
            yield _field(text, cell, Span(*match.span("label")).stripped(text), Span(*match.span("value")))
        elif following and (match or len(cells) == 2 or (in_turn and place % 2)) and cell.of(text):
            yield _field(
                text, Span(cell.start, max(following[0].end, cell.end)), cell.stripped(text, " :*"), following[0]
            )
            place += 1


def lists_of(text: str, fields: Sequence[Field]) -> list[list[Field]]:
    """A question with options of its own is a list by itself."""

    def kind(field: Field) -> str | None:
        is_item = field.ticks and not field.label.of(text)
        return "items" if is_item else "states" if field.state is not None else "options" if field.ticks else None

    found: list[list[Field]] = []
    for field in filter(kind, fields):
        last = found[-1][-1] if found else None
        is_next = (
            last
            and kind(last) == kind(field) != "options"
            and not text[last.span.end : field.span.start].strip(" \t\n|")
        )
        found.append(found.pop() if is_next else [])
        found[-1].append(field)
    return found
