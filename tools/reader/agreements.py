"""Answer from an agreement's own structure: its parties, who signed for them, its law, its term and what it defines."""

import re
from collections.abc import Iterator, Sequence

import regex

from quoth.documents.dates import dates
from quoth.documents.sentences import sentence_of
from quoth.documents.spans import Span
from quoth.documents.structure import Definition, structure
from quoth.documents.windows import Passage
from quoth.retrievers.terms import content_terms
from quoth.tools.findings import Finding
from quoth.tools.quantities.figures import figures
from quoth.tools.quantities.values import Conventions, value_at
from quoth.tools.reader.query import Query

# Words that add nothing where the subject is the agreement itself.
_OF_THE_AGREEMENT = content_terms(
    "agreement contract nda lease license licence document non disclosure confidentiality"
)
_OF_PARTIES = content_terms("party names legal full contracting entered involved signed bound companies people two")
_OF_A_VALUE = content_terms("date day period take become come go start long length duration")
_STEM = 6
_SIGNER = re.compile(
    r"^\W*who (?:signed|signs|executed|(?:is|was) the signatory)\b.*?\b(?:for|on behalf of) (.+)", re.I
)
_OF_ITS_LAW = content_terms("whats law govern apply applicable state country jurisdiction")
_PLACE = r"(?P<place>(?:(?:State|Commonwealth|Province)\s+of\s+)?[A-Z][a-z]+(?:\s(?:(?:and|of)\s)?[A-Z][a-z]+)*)"
_LAW = regex.compile(
    rf"(?<!\bnot\s+(?:be\s+)?)\bgoverned\b[^.;]{{0,100}}?\blaws?\s+of\s+(?:the\s+)?{_PLACE}"
    rf"|\blaws?\s+of\s+(?:the\s+)?{_PLACE}\s+(?:shall\s+|will\s+)?governs?\b"
)
_OF_ITS_END = content_terms(
    "expire expiry expiration end last run out long term duration valid effect force remain date"
)
_ENDS = re.compile(r"\b(?:expir|run out|end\b|last\b|how long|duration|term\b)", re.IGNORECASE)
_TERM = re.compile(r"(?:term|duration|expir\w+)(?: (?:of|and) .*)?", re.IGNORECASE)
_COUNTED_FROM = re.compile(r"\)? (?:from|after|following) [^.,;(]{1,60}(?=[.,;]|\s\()")


def from_agreement(query: Query, passages: Sequence[Passage]) -> Finding | None:
    if query.type != "spans":
        return None
    documents = sorted({passage.document for passage in passages})
    asked = content_terms(query.question) - _OF_THE_AGREEMENT
    if not query.value_type and re.search(r"(?i)\b(?:parties|each party)\b", query.question) and asked <= _OF_PARTIES:
        found = _parties(query, documents)
    elif signer := _SIGNER.match(query.question):
        found = _signer(query, documents, content_terms(signer[1]) - _OF_THE_AGREEMENT)
    elif not query.value_type and "law" in asked and asked <= _OF_ITS_LAW and len(asked) > 1:
        found = _law(query, documents)
    elif not query.value_type and asked <= _OF_ITS_END and _ENDS.search(query.question):
        found = _term(query, documents)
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


def _signer(query: Query, documents: Sequence[int], party: set[str]) -> Finding | None:
    found = [
        Passage(number, one.name)
        for number in documents
        for layout in [structure(query.texts[number])]
        for one in layout.signatures
        if party and party <= content_terms(f"{one.party.of(layout.text)} {layout.short_name(one.party)}")
    ]
    return Finding((found[0].of(query.texts),), quoted=tuple(found)) if len(found) == 1 else None


def _law(query: Query, documents: Sequence[int]) -> Finding | None:
    found = [Passage(n, Span(*one.span("place"))) for n in documents for one in _LAW.finditer(query.texts[n])]
    is_one = len({" ".join(place.of(query.texts).casefold().split()) for place in found}) == 1
    return Finding((found[0].of(query.texts),), quoted=(found[0],)) if is_one else None


def _term(query: Query, documents: Sequence[int]) -> Finding | None:
    """The one period or date in the first sentence of the clause that is headed "Term", with what it runs from."""
    found = []
    for number in documents:
        text = query.texts[number]
        for clause in (one for one in structure(text).clauses if _TERM.fullmatch(one.heading)):
            body = text.index(clause.heading, clause.span.start) + len(clause.heading) + 2
            first = sentence_of(Span(body, body + 1), text)
            found += [
                Passage(number, day)
                for day in (one.span.shifted(first.start) for one in dates(first.of(text), False) if one.year)
                if re.search(r"(?:(?:expires?|ends?|terminates?) on|until|through)\s$", text[first.start : day.start])
            ]
            for period in (one.span.shifted(first.start) for one in figures(first.of(text)) if one.written):
                rest = _COUNTED_FROM.match(text, period.end)
                found.append(Passage(number, Span(period.start, rest.end() if rest else period.end)))
            if re.search(r"\b(?:unless|notice|earlier|later|renew\w*|surviv\w+)\b", first.of(text)):
                return None
    return Finding((found[0].of(query.texts),), quoted=tuple(found)) if len(found) == 1 else None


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
