"""An answer as short text with numbered sources, for a chat or for a model that called a tool."""

import re
from typing import NamedTuple

from quoth.answers import Answer
from quoth.chains.job import Job, build_answer
from quoth.documents.sentences import sentence_of
from quoth.documents.spans import Span
from quoth.wording import WHY_NOT, outcome, own_warnings, short_names, unsure_because

_MOST_SOURCES, _AROUND, _LONGEST = 3, 160, 600
# "Her number is ..." cannot be checked without the sentence that says whose it is.
_POINTS_BACK = re.compile(r"^(?:It|Its|This|That|These|Those)\b|\b(?i:he|she|his|her|they|their)\b")


class Cited(NamedTuple):
    answer: Answer
    text: str


def cite(job: Job) -> Cited:
    answer = build_answer(job)
    sources = _sources(job, answer)
    if answer.status == "failed":
        opening = f"The question could not be answered, which says nothing about the documents. {answer.error}"
    elif answer.reason:
        opening = f"Not found: {WHY_NOT[answer.reason]}."
    else:
        marks = "".join(f"[{number}]" for number in range(1, len(sources) + 1))
        opening = f"{' '.join(outcome(answer).split())} {marks}".strip()
        if unsure_because(answer):
            opening = f"Not sure, so check the source. It may be: {opening}"
        elif answer.strategy == "reader" and answer.confidence is None and answer.type == "free":
            opening = f"This is the closest passage, and it may not answer the question: {opening}"
    notes = [f"Note: {warning}" for warning in own_warnings(answer, ())]
    listed = [f"[{number}] {source}" for number, source in enumerate(sources, 1)]
    return Cited(answer, "\n\n".join([opening, *listed, *notes]))


def _sources(job: Job, answer: Answer) -> list[str]:
    """The passages that are merely closest to a question with no answer would be taken for one, and are left out."""
    if not answer.values and "conflict" not in answer.flags:
        return []
    names, found = short_names(piece.source for piece in answer.evidence), {}
    for place, piece in zip([*job.finding.quoted, *job.finding.retrieved], answer.evidence, strict=True):
        where = " ".join(names[piece.source].split()) + (f", page {piece.page}" if piece.page else "")
        found[f'{where}: "{_in_context(place.span, job.request.texts[place.document])}"'] = piece.origin
    quoted = [source for source, origin in found.items() if origin == "quoted"]
    return (quoted or list(found))[:_MOST_SOURCES]


def _in_context(span: Span, text: str) -> str:
    start, end = sentence = sentence_of(span, text)
    if _POINTS_BACK.search(sentence.of(text)) and (last := len(text[:start].rstrip())):
        start = sentence_of(Span(last - 1, last), text).start
    before, after = text[start : span.start], text[span.end : end]
    if len(before) > _AROUND:
        before = f"… {before[-_AROUND:].partition(' ')[2]}"
    if len(after) > _AROUND:
        after = f"{after[:_AROUND].rpartition(' ')[0]} …"
    words = " ".join(f"{before}{span.of(text)}{after}".split())
    return words if len(words) <= _LONGEST else f"{words[:_LONGEST].rpartition(' ')[0] or words[:_LONGEST]} …"
