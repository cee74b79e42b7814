"""An answer as short text with numbered sources, for a chat or for a model that called a tool."""

import re
from typing import NamedTuple

from quoth.answers import Answer, Intent
from quoth.chains.job import Job, build_answer
from quoth.documents.sentences import sentence_of
from quoth.documents.spans import Span
from quoth.documents.structure import structure
from quoth.wording import WHY_NOT, outcome, own_warnings, short_names, unsure_because

_MOST_SOURCES, _AROUND, _LONGEST = 3, 160, 600
# "Her number is ..." cannot be checked without the sentence that says whose it is.
_POINTS_BACK = re.compile(r"^(?:It|Its|This|That|These|Those)\b|\b(?i:he|she|his|her|they|their)\b")
_INVITATION = "I am here for any question about the documents."
NO_QUESTION: dict[Intent, str] = {
    "greeting": _INVITATION,
    "thanks": f"You are welcome. {_INVITATION}",
    "farewell": "Goodbye.",
    "handoff": "That is a request for a person, and I can only answer questions about the documents.",
    "off_topic": "That does not seem to be about the documents, and I can only answer from them.",
}


class Cited(NamedTuple):
    answer: Answer
    text: str


def cite(job: Job) -> Cited:
    answer, sources = build_answer(job), list[str]()
    if answer.reason == "off_topic":
        return Cited(answer, NO_QUESTION[answer.intent])
    parts = list(zip(job.parts, answer.by_document, strict=True)) if not answer.error else []
    shown = [
        (own, part) for own, part in parts if job.is_every or {*map(id, part.evidence)} & {*map(id, answer.evidence)}
    ]
    if job.is_which and parts:
        shown = [(own, part) for own, part in parts if part.values == ["yes"] or part.reason == "unsure"]
    if shown and (job.is_every or len(shown) > 1):
        names = short_names(str(part.source) for _, part in parts)
        lead = ["The documents differ:"] * ("conflict" in answer.flags and not job.is_every)
        lines = [*lead, *(f"{names[str(part.source)]}: {_said(own, part, sources)}" for own, part in shown)]
        notes = [one for one in answer.warnings if one in job.finding.warnings or one in job.warnings]
    else:
        own, part = shown[0] if shown and answer.values else (job, answer)
        where = f" in {short_names([part.source])[part.source]}" if part.source else ""
        lines, notes = [_said(own, part, sources, where)], own_warnings(answer, ())
    listed = [f"[{number}] {source}" for number, source in enumerate(sources, 1)]
    return Cited(answer, "\n\n".join([*lines, *listed, *(f"Note: {note}" for note in notes)]))


def _said(job: Job, answer: Answer, sources: list[str], where: str = "") -> str:
    """It adds the sources that it marks to `sources`."""
    if answer.status == "failed":
        return f"The question could not be answered, which says nothing about the documents. {answer.error}"
    own = [] if job.parts else _sources(job, answer)
    marks = [f"[{number}]" for number in range(len(sources) + 1, len(sources) + len(own) + 1)]
    sources += own
    if answer.reason:
        return f"Not found{where}: {WHY_NOT[answer.reason]}."
    if job.finding.is_itemised:
        points = [f"{' '.join(value.split())} {mark}" for value, mark in zip(answer.values, marks, strict=False)]
        said = "".join(f"\n- {point}" for point in points) if points[1:] else points[0]
    else:
        said = f"{' '.join(outcome(answer).split())} {''.join(marks)}".strip()
    if unsure_because(answer):
        return f"Not sure, so check the source. It may be: {said}"
    if answer.strategy == "reader" and answer.confidence is None and answer.type == "free":
        return f"This is the closest passage, and it may not answer the question: {said}"
    return said.lstrip()


def _sources(job: Job, answer: Answer) -> list[str]:
    """The passages that are merely closest to a question with no answer would be taken for one, and are left out."""
    if not answer.values and "conflict" not in answer.flags:
        return []
    names, found = short_names(piece.source for piece in answer.evidence), []
    for place, piece in zip([*job.finding.quoted, *job.finding.retrieved], answer.evidence, strict=True):
        where = " ".join(names[piece.source].split()) + (f", page {piece.page}" if piece.page else "")
        is_said = job.finding.is_itemised and piece.text in answer.values
        text = job.request.texts[place.document]
        quote = _number(place.span, text) if is_said else f': "{_in_context(place.span, text)}"'
        found.append((where + quote, piece.origin))
    if job.finding.is_itemised:
        return [source for source, _ in found]
    quoted = [source for source, origin in found if origin == "quoted"]
    return list(dict.fromkeys(quoted or [source for source, _ in found]))[:_MOST_SOURCES]


def _number(span: Span, text: str) -> str:
    """Where a point stands that is quoted whole."""
    own = [item.number for item in structure(text).items if item.span.holds(span)]
    return f", clause {own[-1]}" if own else f", line {text.count(chr(10), 0, span.start) + 1}"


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
