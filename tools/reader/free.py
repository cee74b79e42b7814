"""Free answers, as far as a model that only copies can give them: it neither counts nor explains."""

import re
from dataclasses import replace

import regex

from quoth.documents.sentences import BULLET, sentence_of
from quoth.documents.spans import Span
from quoth.documents.windows import Passage, merged
from quoth.tools.findings import Finding
from quoth.tools.questions import wants_arithmetic, wants_count, wants_explanation
from quoth.tools.reader.enumerations import MONTH
from quoth.tools.reader.kinds import NUMBER, UNIT
from quoth.tools.reader.query import Query

_STEPS = re.compile(rf"(?:\s*\n[ \t]*{BULLET}.*(?:\n[ \t]+\S.*)*)+")
_IN_DATE = regex.compile(rf"\d{{1,2}}(?:st|nd|rd|th)? {MONTH}|(?<={MONTH} (?:\d{{1,2}}, )?)\d|\d+[/:]\d")
_WORKED_OUT = re.compile(
    r"\b(?:total\w*|sum|altogether|in all|combined|average\w*|difference|more|less|fewer|\w+er than)\b",
    re.IGNORECASE,
)
_MOST_SENTENCES = 3
_CANNOT_COUNT = (
    "The embedded reader gives numbers that the text states, and does not count or calculate. A chat model can."
)


def as_free(query: Query, spans: Finding) -> Finding:
    """Turn what the reader found as spans into one free answer."""
    counts = wants_count(query.question) or wants_arithmetic(query.question)
    if not spans.values:
        # "It does not say" would be wrong of a number that could be worked out.
        return Finding(reason="unsure", retrieved=spans.retrieved, warnings=(_CANNOT_COUNT,)) if counts else spans
    place = spans.quoted[0]
    text = query.texts[place.document]
    if counts and not _is_stated(query.question, text, place.span):
        return Finding(reason="unsure", retrieved=spans.quoted, warnings=(_CANNOT_COUNT,))
    if wants_explanation(query.question) and not counts:
        return _explained(query, spans)
    if counts and len(spans.values) > 1:
        others = "; ".join(other.of(query.texts) for other in spans.quoted[1:])
        return replace(
            spans,
            values=(place.of(query.texts),),
            quoted=(place,),
            warnings=(f"The text also gives: {others}.",),
        )
    return replace(spans, values=(", ".join(spans.values),))


def _explained(query: Query, spans: Finding) -> Finding:
    """The sentences that hold the spans. The spans' confidence is of their exact wording, so it does not apply."""
    is_how = re.search(r"\bhow\b(?! come)", query.question, re.IGNORECASE)
    found = []
    for document, span in spans.quoted[:_MOST_SENTENCES]:
        text = query.texts[document]
        sentence = sentence_of(span, text)
        has_steps = is_how or sentence.of(text).endswith(":")
        found.append(Passage(document, _with_steps(text, sentence) if has_steps else sentence))
    value = " ".join(word for passage in merged(found, query.texts) for word in passage.of(query.texts).split())
    return replace(spans, values=(value,), quoted=tuple(dict.fromkeys(found)), confidence=None)


def _is_stated(question: str, text: str, span: Span) -> bool:
    """Whether the text gives this number for what is asked, rather than holding the same digits by chance."""
    number = re.compile(NUMBER, re.IGNORECASE).search(text, *span)
    if not number or _IN_DATE.match(text, number.start()):
        return False
    if wants_arithmetic(question):
        return bool(_WORKED_OUT.search(sentence_of(span, text).of(text)))
    unit = re.compile(rf"[\d.,]*[ -]?{UNIT}", re.IGNORECASE).match(text, number.end())
    return not unit or bool(
        re.search(rf"\b(?:{UNIT}|\w*(?:gram|lit[er]{{2}}|met[er]{{2}}|pound|percent))", question, re.I)
    )


def _with_steps(text: str, sentence: Span) -> Span:
    """A sentence that opens a list, or is one step in it, with all of the steps."""
    for steps in _STEPS.finditer(text, max(sentence.start - 2000, 0), sentence.end + 2000):
        block = Span(*steps.span())
        if block.overlaps(sentence) or (block.start == sentence.end and sentence.of(text).endswith(":")):
            return Span(min(block.start, sentence.start), max(block.end, sentence.end)).stripped(text)
    return sentence
