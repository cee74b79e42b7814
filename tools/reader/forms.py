"""What the structure does to the reader's values: it completes a list of ticks, and doubts another column's cell."""

import re
from dataclasses import replace

from quoth.documents.spans import Span
from quoth.documents.structure import Row, structure
from quoth.documents.windows import Passage
from quoth.retrievers.terms import content_terms
from quoth.tools import questions
from quoth.tools.findings import LEFT_BLANK, Finding
from quoth.tools.focus import Option
from quoth.tools.reader.query import Query
from quoth.tools.reader.spans import listed

_WHOLE_CLAUSE = re.compile(r"(?i)^what does \w+ \S+ (?:say|state|provide|read)\W*$")


def as_laid_out(finding: Finding, query: Query) -> Finding:
    if _WHOLE_CLAUSE.search(query.question) and len(clauses := _clauses(query)) == 1:
        return Finding((clauses[0].of(query.texts),), quoted=(clauses[0],))
    entries = [
        Passage(document, cell) for document in range(len(query.texts)) for cell in query.focus(document).entries
    ]
    entries = entries or _whole_column(finding, query)
    if entries and query.type == "spans" and set(entries) != set(finding.quoted):
        picked = Finding(tuple(place.of(query.texts) for place in entries), quoted=tuple(entries))
        return picked.doubted("These are the rows that are filled in under the column that the question names.")
    if not finding.values:
        return _as_named(finding, query)
    finding = _without_headings(finding, query) if query.type == "spans" and finding.quoted else finding
    if unlikely := [one for one in finding.quoted if any(map(one.span.overlaps, query.focus(one.document).unlikely))]:
        finding = finding.doubted(f"Not from the column that the question names: {listed(unlikely, query)}.")
    for document in sorted({place.document for place in finding.quoted}) if query.type == "spans" else ():
        for options in query.focus(document).lists:
            finding = _with_all(finding, query, document, options)
    return finding


def unless_blank(finding: Finding, query: Query) -> Finding:
    """A chat model fills in a blank field with its label, or with its hint."""
    if len(finding.quoted) != 1:
        return finding
    document, span = finding.quoted[0]
    layout = structure(query.texts[document])
    field = layout.field_at(span.start)
    if not layout.is_form or not field or field.values or field.ticks or not field.span.holds(span):
        return finding
    return Finding(reason="absent", retrieved=(Passage(document, field.span),), warnings=(LEFT_BLANK,))


def _without_headings(finding: Finding, query: Query) -> Finding:
    """After a form's last field, T5 may read on into the next heading."""
    first, *others = finding.quoted
    if not structure(query.texts[first.document]).field_at(first.span.start):
        return finding
    sections = (structure(query.texts[one.document]).section_at(one.span.start) for one in others)
    kept = [
        first,
        *(one for one, own in zip(others, sections, strict=True) if not own or own.title != one.of(query.texts)),
    ]
    return (
        replace(finding, values=tuple(one.of(query.texts) for one in sorted(kept)), quoted=tuple(kept))
        if len(kept) <= len(others)
        else finding
    )


def _whole_column(finding: Finding, query: Query) -> list[Passage]:
    """The cells of the column that the question asks for, if the reader has listed its header or other cells."""
    subject = content_terms(questions.focus(query.question))
    for document, span in finding.quoted:
        row = structure(query.texts[document]).row_at(span.start)
        names = row.table.columns if row else []
        places = [place for place, name in enumerate(names) if set() < content_terms(name) <= subject]
        if row and places and (row in row.table.head or _strays(finding, row, span, places[0])):
            cells = (one.cells[places[0]] for one in row.table.rows if one.is_named)
            return [
                Passage(document, cell)
                for cell in cells
                if cell.end > cell.start and not query.focus(document).bars(cell)
            ]
    return []


def _strays(finding: Finding, row: Row, span: Span, column: int) -> bool:
    """After a few of a column's cells, T5 goes on along the row."""
    own = [one.cells[column] for one in row.table.rows if one.is_named]
    return not any(map(span.overlaps, own)) and any(cell.holds(one.span) for one in finding.quoted for cell in own)


def _clauses(query: Query) -> list[Passage]:
    """The words of those that the question names, after their numbers."""
    return [
        Passage(document, Span(item.label.end, item.span.end).stripped(text))
        for document, text in enumerate(query.texts)
        for clause, _ in query.focus(document).clauses
        for item in structure(text).items
        if item.span == clause
    ]


def _as_named(finding: Finding, query: Query) -> Finding:
    """Where the question names a cell or a clause, the reader's doubt is seldom about the place."""
    foci = [query.focus(document) for document in range(len(query.texts))]
    cells = [Passage(document, cell) for document, focus in enumerate(foci) for cell in focus.cells]
    in_clause = [
        one for one in finding.retrieved if any(clause.holds(one.span) for clause, _ in foci[one.document].clauses)
    ]
    if query.type == "spans" and (found := cells if len(cells) == 1 else in_clause):
        named = Finding(tuple(place.of(query.texts) for place in found), quoted=tuple(found))
        return named.doubted("It stands where the question points, but may not be what was asked.")
    # What a clause speaks of may be defined elsewhere.
    return (
        replace(finding, reason="unsure")
        if finding.reason == "absent" and any(one.clauses for one in foci)
        else finding
    )


def _with_all(finding: Finding, query: Query, document: int, options: list[Option]) -> Finding:
    """If a value is an item of the list, each item is a value, unless the question singles that one out."""
    text = query.texts[document]
    labels = [_name(text, option.label) for option in options]
    own = [place.span for place in finding.quoted if place.document == document]
    picked = [
        label
        for label in labels
        if any(min(label.end, end) - max(label.start, start) > 0.6 * len(label.of(text)) for start, end in own)
    ]
    shared = [content_terms(query.question) & content_terms(label.of(text)) for label in labels]
    if not picked or any(terms != shared[0] for terms in shared):
        return finding
    others = [
        place for place in finding.quoted if place.document != document or not any(map(place.span.overlaps, labels))
    ]
    added = [Passage(document, label) for label in labels if not any(map(label.overlaps, own))]
    quoted = (*(Passage(document, label) for label in sorted(labels, key=lambda label: label not in picked)), *others)
    finding = replace(finding, values=tuple(place.of(query.texts) for place in sorted(quoted)), quoted=quoted)
    # Boxes in a list answer one question. Lines that say yes may each be about something else.
    return (
        finding.doubted(f"Listed because the form says the same of it: {listed(added, query)}.")
        if added and not options[0].is_tick
        else finding
    )


def _name(text: str, label: Span) -> Span:
    """Without the instructions in brackets after it."""
    return Span(label.start, label.start + len(re.split(r" \((?=.{25})|[.?:]\Z", label.of(text), maxsplit=1)[0]))
