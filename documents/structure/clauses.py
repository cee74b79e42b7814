"""A text as its clauses: numbered ones, sections under a heading, and otherwise paragraphs."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from quoth.documents.spans import Span, between
from quoth.documents.structure.items import Item
from quoth.documents.structure.sections import Section

_HEADING = re.compile(r"[\s*]*(?P<words>[^\W\d][^.:\n]{1,80}?)[ *]*(?:[.:]|\n\s*\n|\n[-=*\s]*\n|\n(?=\s*[A-Z(\d])|$)")
_LONGEST_HEADING = 10
_PARAGRAPH = re.compile(r"\n\s*\n|(?<=[.!?”\")])\n(?<=.{140}\n)")
# What follows the last clause is no part of it.
_END = re.compile(
    r"\bACCEPTED AND AGREED\b|^.{1,120}\n\s*By:"
    r"|^\W*(?:(?i:in witness whereof|end of terms|signed (?:by|for)|accepted and agreed)|Exhibit [A-Z]\b)",
    re.MULTILINE,
)


class Clause(NamedTuple):
    """`number` and `heading` may be empty. `points` are the items that are listed directly under it."""

    number: str
    heading: str
    span: Span
    points: tuple[Span, ...] = ()


def clauses_of(text: str, items: Sequence[Item], sections: Sequence[Section]) -> list[Clause]:
    """In the text's order. A clause comes before those that it holds."""
    found = [_numbered(text, item, items) for item in items if "(" not in item.number]
    for section in sections:
        is_free = not any(clause.span.holds(section.heading) for clause in found)
        if (
            is_free
            and section.own.end > section.heading.end
            and not any(one.span.overlaps(section.own) for one in found)
        ):
            found.append(Clause("", section.title, section.own, _points(section.own, items)))
    outer = sorted(one.span for one in found if "." not in one.number or not _is_inner(one, found))
    for rest in between(Span(0, len(text)), outer):
        ends = [rest.start, *(gap.end() for gap in _PARAGRAPH.finditer(text, *rest)), rest.end]
        paragraphs = (Span(start, end).stripped(text) for start, end in pairwise(ends))
        found += [Clause("", "", span, _points(span, items)) for span in paragraphs if span.start < span.end]
    return sorted(found, key=lambda clause: (clause.span.start, -clause.span.end))


def _numbered(text: str, item: Item, items: Sequence[Item]) -> Clause:
    heading = _HEADING.match(text, item.label.end, item.span.end)
    words = heading["words"] if heading and len(heading["words"].split()) <= _LONGEST_HEADING else ""
    end = _END.search(text, item.label.end, item.span.end)
    span = Span(item.label.start, end.start() if end else item.span.end).stripped(text)
    own = re.compile(rf"{re.escape(item.number)}\(\w+\)")
    points = (one.span.stripped(text) for one in items if span.holds(one.label) and own.fullmatch(one.number))
    return Clause(item.number, words, span, tuple(points))


def _points(span: Span, items: Sequence[Item]) -> tuple[Span, ...]:
    own = (one for one in items if span.holds(one.label) and one.number.count("(") == 1)
    return tuple(Span(one.label.start, min(one.span.end, span.end)) for one in own)


def _is_inner(clause: Clause, others: Sequence[Clause]) -> bool:
    return any(other.span != clause.span and other.span.holds(clause.span) for other in others)
