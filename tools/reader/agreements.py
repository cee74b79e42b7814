"""Answer from an agreement's own structure: the parties that its opening names, and the terms that it defines."""

import re
from collections.abc import Iterator, Sequence

from quoth.documents.spans import Span
from quoth.documents.structure import Definition, structure
from quoth.documents.windows import Passage
from quoth.retrievers.terms import content_terms
from quoth.tools.findings import Finding
from quoth.tools.quantities.values import Conventions, value_at
from quoth.tools.reader.query import Query

# Words that add nothing where the subject is the agreement itself.
_OF_THE_AGREEMENT = content_terms("agreement contract nda lease document non disclosure confidentiality")
_OF_PARTIES = content_terms("party names legal full contracting entered involved signed bound companies people two")
_OF_A_VALUE = content_terms("date day period take become come go start long length duration")
_STEM = 6


def from_agreement(query: Query, passages: Sequence[Passage]) -> Finding | None:
    if query.type != "spans":
        return None
    documents = sorted({passage.document for passage in passages})
    asked = content_terms(query.question) - _OF_THE_AGREEMENT
    if not query.value_type and re.search(r"(?i)\b(?:parties|each party)\b", query.question) and asked <= _OF_PARTIES:
        found = _parties(query, documents)
    else:
        found = _defined(query, documents, asked) if query.value_type not in (None, "text") else None
    return found if found and all(place.is_within(passages) for place in found.quoted) else None


def _parties(query: Query, documents: Sequence[int]) -> Finding | None:
    """The reader would give their short names, such as "the Company". Of several agreements, it is left to choose."""
    named = [(number, parties) for number in documents if (parties := structure(query.texts[number]).parties).names]
    if len(named) != 1:
        return None
    [(number, parties)] = named
    places = tuple(Passage(number, name) for name in parties.names)
    finding = Finding(tuple(place.of(query.texts) for place in places), quoted=places)
    return finding if parties.are_listed else finding.doubted("The text has no list of its parties, so check these.")


def _defined(query: Query, documents: Sequence[int], asked: set[str]) -> Finding | None:
    wanted = {term[:_STEM] for term in asked - _OF_A_VALUE}
    found = [
        Passage(number, span)
        for number in documents
        for one in structure(query.texts[number]).definitions
        if wanted and wanted == {term[:_STEM] for term in content_terms(one.term.of(query.texts[number])) - _OF_A_VALUE}
        for span in _value(query, query.texts[number], one)
    ]
    return Finding(tuple(place.of(query.texts) for place in found), quoted=tuple(found)) if found else None


def _value(query: Query, text: str, definition: Definition) -> Iterator[Span]:
    """The one that ends at the brackets, or that begins after "means"."""
    assert query.value_type
    start, end = definition.meaning
    edge = Span(end - 3, end) if definition.meaning < definition.mark else Span(start, start + 5)
    if value := value_at(query.value_type, text, edge, Conventions()):
        yield value.span
