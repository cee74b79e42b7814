"""Tables in a text: with bars or tabs between their cells, or set out in columns with spaces."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from quoth.documents.dates import dates
from quoth.documents.sentences import BULLET
from quoth.documents.spans import Span
from quoth.documents.units import is_unit

_GAP = re.compile(r"(?<!\\)\||\t")
_HAS_CELLS = re.compile(rf"(?![ \t]*{BULLET}[^|\t]*$)(?:[^\n]*?(?<!\\)\||[^\n]*?\S *\t)")
_RULE = re.compile(r"[\s|:=+_*-]*[=_-]{2}[\s|:=+_*-]*")
_RUN = re.compile(r"\S+(?: \S+)*")
_FIGURE = re.compile(
    r"(?!(?:19|20)\d\d(?:[/–-]\d\d(?:\d\d)?)?$)[<>≤≥$€£(−-]* ?\d[\d.,/:-]*\)? ?%?$"
    r"|.*\d[/.-]\d+[/.-]\d|.*[$€£]\d|\[[x ]\]|[xX✓✔]$"
)
_DATE = re.compile(r"\d+[/.-]\w+[/.-]\d+")
_LONGEST_NAME, _WIDEST_PAGE = 60, 300
_LABEL = re.compile(
    r":$|\b(?:name|date|born|birth|dob|id|no|number|ref\w*|phone|fax|e-?mail|address|sex|gender|age)\b", re.I
)
_RESULT = re.compile(r"(?i)\b(?:result|value|finding)s?\b")
_IN_WORDS = re.compile(
    r"(?i)(?:not |non-?)?(?:positive|negative|(?:ab)?normal|detected|reactive|present|absent|pending)"
)
_SAMPLE = 20
_NO_NAME = re.compile(rf":(?: |$)|\d \w{{3,9}},? \d{{4}}|\[[x ]\]|^.{{{_LONGEST_NAME}}}.")
# A title between two rows has at most so many lines.
_LONGEST_BREAK = 2


@dataclass(eq=False)
class Table:
    """`head` is empty if nothing names the columns, as when they are labels and values."""

    text: str = field(repr=False)
    head: list["Row"] = field(default_factory=list)
    rows: list["Row"] = field(default_factory=list)
    # As in Markdown, there is a bar at each end of a row.
    has_edges: bool = False
    # Where each column stands in a line, if they are set out with spaces.
    stops: Sequence[Span] = ()

    @cached_property
    def has_labels(self) -> bool:
        """Whether its cells are labels and values in turn, as at the top of a form."""
        rows = [row.texts for row in self.rows[:_SAMPLE]]
        if self.head or not rows or any(len(row) % 2 for row in rows):
            return False
        labels = [label for row in rows for label in row[::2] if label]
        is_known = sum(bool(_LABEL.search(label)) for label in labels) > len(labels) / 2
        return all(len(row) == 2 for row in rows) or (is_known and not any(_LABEL.search(one) for one in rows[0][1::2]))

    @cached_property
    def columns(self) -> list[str]:
        """Their names. In a header of two lines, the upper comes first, and stands for the blank cells after it."""
        lines = [row.texts for row in self.head]
        for upper in lines[:-1]:
            for place in range(1, len(upper)):
                upper[place] = upper[place] or upper[place - 1]
        return [
            " ".join(name for name in dict.fromkeys(names) if name.strip("-")) for names in zip(*lines, strict=True)
        ]


class Row(NamedTuple):
    span: Span
    table: Table

    @property
    def cells(self) -> list[Span]:
        """A blank cell is an empty span."""
        text, (start, end) = self.table.text, self.span
        if self.table.stops:
            return _at_stops(text, self.span, self.table.stops) or []
        edges = [start - 1, *(gap.start() for gap in _GAP.finditer(text, start, end)), end]
        cells = [Span(before + 1, after).stripped(text) for before, after in pairwise(edges)]
        return cells[1:-1] if self.table.has_edges else cells

    @property
    def texts(self) -> list[str]:
        return [cell.of(self.table.text).replace("\\|", "|") for cell in self.cells]

    @property
    def is_named(self) -> bool:
        """Whether the header names its cells."""
        return (
            bool(self.table.head)
            and len(self.cells) == len(self.table.columns)
            and self.texts != self.table.head[0].texts
            and self not in self.table.head
        )


def tables_of(text: str, lines: Sequence[Span]) -> list[Table]:
    found: list[Table] = []
    last = -_LONGEST_BREAK
    for first, end, table in _runs(text, lines):
        between = [line.of(text) for line in lines[last:first]] if 0 <= first - last <= _LONGEST_BREAK else ["."]
        if found and _goes_on(found[-1], table, between):
            found[-1].rows += [Row(row.span, found[-1]) for row in table.rows]
        else:
            found.append(_with_header(table))
        last = end
    return found


def _runs(text: str, lines: Sequence[Span]) -> Iterator[tuple[int, int, Table]]:
    """Each run of rows with no other line between, and the numbers of its first line and the one after its last."""
    first = 0
    while first < len(lines):
        words = lines[first].of(text)
        has_bars = bool(_HAS_CELLS.match(words)) and not _RULE.fullmatch(words)
        stops = (
            []
            if has_bars or len(words) > _WIDEST_PAGE or "  " not in words.strip()
            else [Span(*run.span()) for run in _RUN.finditer(words)]
        )
        end, rows = first, []
        while (
            end < len(lines)
            and (has_bars or len(stops) > 2)
            and (end == first or lines[end].start == lines[end - 1].end + 1)
        ):
            if not _RULE.fullmatch(text, *lines[end]):
                if not (_HAS_CELLS.match(lines[end].of(text)) if has_bars else _at_stops(text, lines[end], stops)):
                    break
                rows.append(lines[end])
            end += 1
        if len(rows) >= (1 if has_bars else 2) and (has_bars or not re.search(r"[.:]\s\s|\.$", words)):
            table = Table(text, has_edges=all(re.fullmatch(r"\s*\|.*\|\s*", row.of(text)) for row in rows), stops=stops)
            table.rows = [Row(row, table) for row in rows]
            yield first, end, table
            first = end
        else:
            first += 1


def _at_stops(text: str, line: Span, stops: Sequence[Span]) -> list[Span] | None:
    """None unless the line has several cells, and each stands under one of the header's."""
    cells = [Span(line.start, line.start)] * len(stops)
    runs = [Span(*run.span()) for run in _RUN.finditer(text, *line)]
    for run in runs:
        under = [place for place, stop in enumerate(stops) if stop.shifted(line.start).overlaps(run)]
        if len(under) != 1 or cells[under[0]].of(text):
            return None
        cells[under[0]] = run
    return cells if len(runs) > 1 else None


def _goes_on(table: Table, more: Table, between: Sequence[str]) -> bool:
    """Whether `more` are further rows, after a gap or a title."""
    is_alike = table.head and (len(more.rows[0].cells), more.has_edges, more.stops) == (
        len(table.columns),
        table.has_edges,
        table.stops,
    )
    is_near = all(len(line) <= _LONGEST_NAME and not line.rstrip().endswith(".") for line in between)
    first = more.rows[0]
    has_data = any(
        re.search(r"(?<![a-zA-Z] )(?<!\w)(?!(?:19|20)\d\d$)\d|^[xX✓✔]$|\[[x ]\]", cell) for cell in first.texts
    )
    named = zip(table.columns, first.texts, strict=False)
    has_data |= any(_RESULT.search(name) and _IN_WORDS.fullmatch(cell) for name, cell in named)
    return bool(is_alike and is_near and (has_data or not table.rows or first.texts == table.head[0].texts))


def _with_header(table: Table) -> Table:
    top, *others = table.rows
    names, second = top.texts, others[0].texts if others else []
    is_ruled = bool(re.match(r"\n[ |:]*--", table.text[top.span.end : top.span.end + 20]))
    # Results are set out by the day on which they were taken.
    is_by_day = bool(second) and all(map(_DATE.match, names[1:])) and not any(map(_DATE.match, second))
    are_names = sum(map(bool, names)) > 1 and not any(_FIGURE.match(name) or _NO_NAME.search(name) for name in names)
    # Two columns are as often labels with their values as a table with headings.
    is_series = len(names) == 2 and are_names and _is_series(names[1], [row.texts for row in others[:_SAMPLE]])
    if is_series or (len(names) > 2 and (is_ruled or is_by_day or (are_names and not table.has_labels))):
        is_wide = any(a and b in (a, "") for a, b in pairwise(names))
        # The line under a wide heading names its parts, and one with no first cell gives the units.
        is_lower = len(second) == len(names) and (is_wide or (names[0] and not second[0]))
        count = 2 if is_lower and not any(map(_FIGURE.match, second)) else 1
        table.head, table.rows = table.rows[:count], table.rows[count:]
        table.has_labels = False
    return table


def _is_series(name: str, rows: Sequence[Sequence[str]]) -> bool:
    """Figures under one name: each has a date in place of a label, or the name gives the unit of all."""
    if not rows or not all(len(row) == 2 and re.match(r"\W*\d", row[1]) for row in rows):
        return False
    are_dated = all(any(one.span == Span(0, len(day)) for one in dates(day, False)) for day, _ in rows)
    unit = re.search(r"\(([^()]+)\)$", name)
    return are_dated or bool(unit and len(rows) > 1 and is_unit(unit[1]))
