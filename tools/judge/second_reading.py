"""The judge's larger T5 reads a named document's best passages where the reader is unsure.

Such a question is often in everyday words and the text in legal ones. No confidence is fitted, so it is left doubtful.
"""

from collections.abc import Sequence

from quoth.answers import Usage
from quoth.documents.windows import Passage
from quoth.models.t5 import T5
from quoth.prompts import Prompt
from quoth.tools.findings import Finding
from quoth.tools.questions import expected_number, wants_explanation
from quoth.tools.quotes import locate
from quoth.tools.reader import Query
from quoth.tools.reader.extractors import usage_of

# Log probabilities: of an answer that is taken, less some for each word, and of a reply that overrules the reader.
_LIKELY, _PER_WORD, _SURE = -0.9, 0.06, -0.4
_DOUBTFUL = 0.6
_SECOND = "The reader was unsure, and this is a second model's answer."


def is_due(query: Query, finding: Finding) -> bool:
    if not query.is_addressed or not query.is_inferred or finding.is_computed or wants_explanation(query.question):
        return False
    if not finding.values:
        return finding.reason != "absent" or not finding.warnings
    return (
        expected_number(query.question) != "several"
        and finding.confidence is not None
        and finding.confidence < _DOUBTFUL
    )


def read_again(
    query: Query, passages: Sequence[Passage], first: Finding, model: T5, prompt: Prompt
) -> tuple[Finding, Usage]:
    """The `passages` are read together. One by one, it finds more answers that are none."""
    shown = "\n".join(" ".join(query.view(passage).split()) for passage in passages)
    asked = prompt.fill("user", document=shown, question=query.question)
    [[(text, chance)]] = model.generate([asked], 1)
    usage = usage_of(model, [asked], [text])
    if text == "unanswerable":
        return Finding(reason="unsure", retrieved=first.quoted[:1]) if first.values and chance > _SURE else first, usage
    places = (
        Passage(document, found.shifted(span.start))
        for document, span in passages
        if text.strip() and (found := locate(text, span.of(query.texts[document])))
    )
    place = next(places, None) if chance > _LIKELY - _PER_WORD * len(text.split()) else None
    if not place or first.quoted == (place,):
        return first, usage
    is_same = any(own.document == place.document and own.span.overlaps(place.span) for own in first.quoted)
    if first.values and not is_same and chance < _SURE:
        return first, usage
    return Finding((place.of(query.texts),), quoted=(place,)).doubted(_SECOND), usage
