"""What becomes of a finding where T5 has no pieces for the letters that it was shown."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import regex

from quoth.documents.spans import Span
from quoth.documents.windows import Passage
from quoth.tools.findings import Finding
from quoth.tools.reader.enumerations import separators
from quoth.tools.reader.query import Query
from quoth.tools.reader.spans import DOUBTFUL

Respell = Callable[[str], str]

# Of the letters of a text, and of one item of a list.
_MOST_UNKNOWN, _MOST_UNKNOWN_IN_ITEM = 0.2, 0.5
_WORD = r"(?=\p{L}*[^\P{L}A-Za-z])\p{L}[\p{L}\p{M}]*+"
_NOT_ASCII = regex.compile(rf"\b{_WORD}(?: {_WORD})*")
_LONGEST_GAP = 20


def if_legible(finding: Finding, query: Query, passages: Sequence[Passage], respell: Respell) -> Finding:
    """`finding`, doubted or withdrawn if T5 could not read much of the text. An item of a list is not left out."""
    shown = [query.question, *(passage.of(query.texts) for passage in passages)]
    if any(_unknown_share(text, respell) > _MOST_UNKNOWN for text in shown):
        warning = "The reader knows the Latin alphabet only, and could not read all of this. A chat model can."
        if query.options or not finding.values:
            return Finding(reason="unsure", warnings=(warning,))
        return replace(finding, confidence=None, warnings=(*finding.warnings, warning))
    found = {place.of(query.texts): place for place in _left_out(finding, query)}
    unread = {item: place for item, place in found.items() if _unknown_share(item, respell) > _MOST_UNKNOWN_IN_ITEM}
    if not unread:
        return finding
    warning = f"Given because it stands in the same list, although the reader cannot read it: {'; '.join(unread)}."
    quoted = (*finding.quoted, *unread.values())
    return replace(
        finding,
        values=tuple(place.of(query.texts) for place in sorted(quoted)),
        quoted=quoted,
        confidence=finding.confidence and min(finding.confidence, DOUBTFUL),
        warnings=(*finding.warnings, warning),
    )


def _unknown_share(text: str, respell: Respell) -> float:
    if text.isascii() or not (letters := sum(map(str.isalpha, text))):
        return 0
    return 1 - sum(map(str.isalpha, respell(text))) / letters


def _left_out(finding: Finding, query: Query) -> Iterator[Passage]:
    """The words with other letters than ASCII's that stand next to a value in a list, and are in no value."""
    for number in sorted({place.document for place in finding.quoted}) if query.type == "spans" else ():
        text, values = query.texts[number], [place.span for place in finding.quoted if place.document == number]
        for item in (Span(*match.span()) for match in _NOT_ASCII.finditer(text)):
            if not any(map(item.overlaps, values)) and any(_are_listed(text, item, value) for value in values):
                yield Passage(number, item)


def _are_listed(text: str, one: Span, other: Span) -> bool:
    gap = Span(min(one.end, other.end), max(one.start, other.start))
    return gap.end - gap.start <= _LONGEST_GAP and any(found == gap for _, found in separators(text, gap))
