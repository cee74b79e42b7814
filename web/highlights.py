"""A document for the report: each sheet's text cut at its evidence, and the picture of each page that has some."""

import base64
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from langchain_core.documents import Document

from quoth.answers import Box, Evidence
from quoth.documents.originals import MEDIA_TYPE, Original
from quoth.documents.spans import Span
from quoth.errors import InputError
from quoth.web.sheets import Layout, Sheet, sheets_of


class Segment(NamedTuple):
    text: str
    # The ids of the evidence that covers this segment, and of that which begins with it.
    covered_by: list[str]
    begins: list[str]
    is_ticked: bool | None


class Highlighted:
    """`evidence` is by its id in the report. `original` may be given for a file that is not on the disk."""

    def __init__(self, document: Document, evidence: Mapping[str, Evidence], original: Original | None = None) -> None:
        self._document, self._evidence, self._given = document, evidence, original
        self._begun: set[str] = set()

    def sheets(self) -> Iterator[tuple[Sheet, Layout]]:
        text = self._document.page_content
        return ((sheet, Layout.of(sheet.span.of(text))) for sheet in sheets_of([self._document]))

    def segments(self, sheet: Sheet, layout: Layout, span: Span) -> Iterator[Segment]:
        """Evidence may overlap and cross pages, so the text is cut wherever any of it, or a tick, begins or ends."""
        shifted = {id: Span(one.start, one.end).shifted(-sheet.span.start) for id, one in self._evidence.items()}
        evidence = {id: own for id, own in shifted.items() if own.overlaps(span)}
        ticks = {box: is_ticked for box, is_ticked in layout.ticks if span.holds(box)}
        edges = (edge for own in (*evidence.values(), *ticks) for edge in own if span.start < edge < span.end)
        for part in map(Span._make, pairwise(sorted({*span, *edges}))):
            covering = [id for id, own in evidence.items() if own.holds(part)]
            yield Segment(part.of(layout.text), covering, sorted({*covering} - self._begun), ticks.get(part))
            self._begun.update(covering)

    def boxes(self, page: int | None) -> list[tuple[str, Box]]:
        return [(id, box) for id, one in self._evidence.items() for box in one.boxes if box.page == page]

    def picture(self, page: int) -> str | None:
        """As an address that holds it."""
        with suppress(InputError):
            if self._original:
                return f"data:{MEDIA_TYPE};base64,{base64.b64encode(self._original.picture(page)).decode()}"
        return None

    @cached_property
    def _original(self) -> Original | None:
        return self._given or Original.of(self._document)
