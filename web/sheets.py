"""A record's text as it is shown: in sheets, with its tables as tables and its ticks as ticks."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from langchain_core.documents import Document

from quoth.documents.pages import page_starts
from quoth.documents.spans import Span
from quoth.documents.structure import Structure
from quoth.documents.structure.ticks import BOX

# In characters: about the most of a text with no pages that is laid out at once.
_LONGEST = 20_000
_BETWEEN_ROWS = re.compile(r"\n(?:[ \t|:=+_*-]+\n)?")


class Sheet(NamedTuple):
    """A page, or a part of a text that has none."""

    document: int
    page: int | None
    span: Span


class Block(NamedTuple):
    """Running text, or else a table, of which the first `head` rows name the columns."""

    span: Span
    rows: list[list[Span]]
    head: int = 0


class Layout(NamedTuple):
    """Its offsets count from the start of its sheet."""

    text: str
    blocks: list[Block]
    ticks: list[tuple[Span, bool]]

    @classmethod
    def of(cls, text: str) -> "Layout":
        found = Structure(text)
        blocks, ticks = list(_blocks(found)), {tick.box: tick.is_ticked for tick in found.ticks}
        cells = (BOX.fullmatch(text, *cell) for block in blocks for row in block.rows for cell in row)
        ticks |= {Span(*box.span()): bool(box["ticked"]) for box in cells if box}
        return cls(text, blocks, sorted(ticks.items()))


def sheets_of(documents: Sequence[Document]) -> list[Sheet]:
    found = []
    for number, document in enumerate(documents):
        text = document.page_content
        pages = page_starts(document.metadata, len(text))
        spans = map(Span._make, pairwise([*(pages or _starts(text)), len(text)]))
        found += [Sheet(number, page if pages else None, span) for page, span in enumerate(spans, 1)]
    return found


def _starts(text: str) -> Iterator[int]:
    yield (start := 0)
    while 0 < (start := text.find("\n", start + _LONGEST) + 1) < len(text):
        yield start


def _blocks(layout: Structure) -> Iterator[Block]:
    tables: list[Block] = []
    for row in filter(lambda row: row.cells, layout.rows):
        is_next = bool(tables and _BETWEEN_ROWS.fullmatch(layout.text, tables[-1].span.end, row.span.start))
        # A form's rows differ in their cells, and share no columns.
        is_next = is_next and len(row.cells) == len(tables[-1].rows[0])
        span, rows, head = tables.pop() if is_next else Block(row.span, [])
        rows.append(row.cells)
        tables.append(Block(Span(span.start, row.span.end), rows, head + (row in row.table.head)))
    start = 0
    for table in tables:
        yield from (Block(Span(start, table.span.start), []), table)
        # A table ends its own line.
        start = min(table.span.end + 1, len(layout.text))
    yield Block(Span(start, len(layout.text)), [])
