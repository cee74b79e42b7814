"""The operands that belong together by the layout: a table's column or row, a list, or figures after one word."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from quoth.documents.dates import dates
from quoth.documents.structure import Row, Table, structure
from quoth.retrievers.terms import FUNCTION_WORDS
from quoth.tools.arithmetic.operands import Operand, tokens

# A row that sums up the others, or says what they should be.
SUMMARY = re.compile(
    r"\W*(?:\w+ )?(?:(?:sub)?totals?|overall|average|reference|normal|range|limits?|targets?|goals?)\b", re.I
)
_RESULT = re.compile(r"\b(?:results?|values?)\b", re.IGNORECASE)
_LINKS = FUNCTION_WORDS | {"now", "today", "measured", "rose", "fell", "up", "down", "score", "level", "reading"}


class Series(NamedTuple):
    """`label` has the words that they share. One that `is_of_dates` has readings of one thing at several times."""

    kind: str
    label: str
    members: tuple[Operand, ...]
    is_of_dates: bool = False


def series_of(operands: Sequence[Operand], texts: Sequence[str], asked: str = "") -> list[Series]:
    """A table's columns come whole, and also as far as their rows hold words that are `asked` for."""
    cells, loose = defaultdict[Table, list[tuple[Row, int, Operand]]](list), []
    for one in operands:
        row = structure(texts[one.place.document]).row_at(one.place.span.start)
        if not row or not row.is_named:
            loose += [] if row else [one]
        elif not SUMMARY.match(row.texts[0]):
            # A whole row has no column.
            places = [place for place, cell in enumerate(row.cells) if cell.holds(one.place.span)]
            cells[row.table].append((row, places[0] if places else -1, one))
    found = [one for table, own in cells.items() for one in _of_table(table, own, {*tokens(asked)})]
    return [*found, *_of_prose(loose, texts)]


def readings_with(figure: Operand, series: Sequence[Series]) -> Sequence[Operand]:
    return next((one.members for one in series if one.is_of_dates and figure in one.members), [figure])


def _of_table(table: Table, cells: Sequence[tuple[Row, int, Operand]], asked: set[str]) -> Iterator[Series]:
    columns, rows = defaultdict[int, list[tuple[Row, Operand]]](list), defaultdict[Row, list[Operand]](list)
    for row, place, one in cells:
        columns[place].append((row, one))
        rows[row] += [one] if place >= 0 and not SUMMARY.match(table.columns[place]) else []
    for place, own in columns.items():
        name = table.columns[place] if place >= 0 else ""
        words = {row: {*tokens(" ".join(_labels(row)))} for row, _ in own}
        is_dated = all(dates(row.span.of(table.text), False) for row in words)
        yield Series("column", name, tuple(one for _, one in own), is_dated and not _RESULT.search(name))
        # In a table of results, a test is known by its row.
        for label in {" ".join(_labels(row)[:1]) for row in words} if is_dated and _RESULT.search(name) else ():
            yield Series("rows", label, tuple(one for row, one in own if " ".join(_labels(row)[:1]) == label), True)
        for shared in {frozenset(asked & terms - FUNCTION_WORDS) for terms in words.values()} - {frozenset()}:
            kept = tuple(one for row, one in own if shared <= words[row])
            yield from [Series("rows", f"{name} {' '.join(sorted(shared))}", kept)] * (len(kept) < len(own))
    is_dated = sum(bool(dates(name, False)) for name in table.columns) > 1
    yield from (Series("row", " ".join(_labels(row)), tuple(own), is_dated) for row, own in rows.items() if own[1:])


def _labels(row: Row) -> list[str]:
    return [cell for cell in row.texts if re.search(r"[^\W\d]", cell) and not dates(cell, False)]


def _of_prose(operands: Sequence[Operand], texts: Sequence[str]) -> Iterator[Series]:
    found = defaultdict[tuple[str, str], list[Operand]](list)
    for one in operands:
        said = [word for word in re.findall(r"\w+(?:-\w+)*", one.before.lower())[-3:] if word not in _LINKS]
        if said and not said[-1].isdigit() and not one.before.endswith("/"):
            found["word", f"{said[-1]} {one.measure or ''}"].append(one)
        if one.measure:
            found["unit", one.measure].append(one)
        section = structure(texts[one.place.document]).section_at(one.place.span.start)
        if section and not section.heading.holds(one.place.span) and not SUMMARY.match(one.before or one.after):
            found["section", section.title].append(one)
    yield from (Series(kind, label, tuple(own), kind == "word") for (kind, label), own in found.items() if own[1:])
