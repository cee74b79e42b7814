"""Doubt a finding where T5 has no pieces for the letters that it was shown."""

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
    """`finding`, doubted or withdrawn if T5 could not read much of the text, or an item in the list that it gave."""
    shown = [query.question, *(passage.of(query.texts) for passage in passages)]
    if any(_unknown_share(text, respell) > _MOST_UNKNOWN for text in shown):
        warning = "The reader knows the Latin alphabet only, and could not read all of this. A chat model can."
        if query.options or not finding.values:
            return Finding(reason="unsure", warnings=(warning,))
        return replace(finding, confidence=None, warnings=(*finding.warnings, warning))
    unread = [item for item in _left_out(finding, query) if _unknown_share(item, respell) > _MOST_UNKNOWN_IN_ITEM]
    if not unread:
        return finding
    warning = f"The same list has what the reader cannot read, and may belong: {'; '.join(dict.fromkeys(unread))}."
    confidence = finding.confidence and min(finding.confidence, DOUBTFUL)
    return replace(finding, confidence=confidence, warnings=(*finding.warnings, warning))


def _unknown_share(text: str, respell: Respell) -> float:
    if text.isascii() or not (letters := sum(map(str.isalpha, text))):
        return 0
    return 1 - sum(map(str.isalpha, respell(text))) / letters


def _left_out(finding: Finding, query: Query) -> Iterator[str]:
    """The words with other letters than ASCII's that stand next to a value in a list, and are in no value."""
    for number in sorted({place.document for place in finding.quoted}) if query.type == "spans" else ():
        text, values = query.texts[number], [place.span for place in finding.quoted if place.document == number]
        for item in (Span(*match.span()) for match in _NOT_ASCII.finditer(text)):
            if not any(map(item.overlaps, values)) and any(_are_listed(text, item, value) for value in values):
                yield item.of(text)


def _are_listed(text: str, one: Span, other: Span) -> bool:
    gap = Span(min(one.end, other.end), max(one.start, other.start))
    return gap.end - gap.start <= _LONGEST_GAP and any(found == gap for _, found in separators(text, gap))
