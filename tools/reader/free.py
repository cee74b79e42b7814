"""Free answers, as far as a model that only copies can give them."""

import re
from dataclasses import replace

from quoth.documents.sentences import BULLET, sentence_of
from quoth.documents.spans import Span
from quoth.documents.structure import structure
from quoth.documents.windows import Passage, merged
from quoth.tools.findings import Finding
from quoth.tools.questions import wants_arithmetic, wants_count, wants_explanation
from quoth.tools.reader.query import Query

_STEPS = re.compile(rf"(?:\s*\n[ \t]*{BULLET}.*(?:\n[ \t]+\S.*)*)+")
_MOST_SENTENCES = 3


def as_free(query: Query, spans: Finding) -> Finding:
    """Turn what the reader found as spans into one free answer."""
    if not spans.values or spans.is_computed:
        return spans
    if not (wants_count(query.question) or wants_arithmetic(query.question)):
        document, span = spans.quoted[0]
        field = structure(query.texts[document]).field_at(span.start)
        is_explained = wants_explanation(query.question) and not (field and field.ticks)
        return _explained(query, spans) if is_explained else replace(spans, values=(", ".join(spans.values),))
    place, *others = spans.quoted
    also = (f"The text also gives: {'; '.join(other.of(query.texts) for other in others)}.",) if others else ()
    return replace(spans, values=(place.of(query.texts),), quoted=(place,), warnings=(*spans.warnings, *also))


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


def _with_steps(text: str, sentence: Span) -> Span:
    """A sentence that opens a list, or is one step in it, with all of the steps."""
    for steps in _STEPS.finditer(text, max(sentence.start - 2000, 0), sentence.end + 2000):
        block = Span(*steps.span())
        if block.overlaps(sentence) or (block.start == sentence.end and sentence.of(text).endswith(":")):
            return Span(min(block.start, sentence.start), max(block.end, sentence.end)).stripped(text)
    return sentence
