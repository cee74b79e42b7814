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

# Log probabilities: of an answer that is taken, and of a refusal that overrules the reader.
_LIKELY, _SURELY_NONE = -1.0, -0.3
_EVEN = 0.5
_SECOND = "The reader was unsure, and this is a second model's answer."


def is_due(query: Query, finding: Finding) -> bool:
    if not query.is_addressed or not query.is_inferred or finding.is_computed or wants_explanation(query.question):
        return False
    if not finding.values:
        return finding.reason != "absent" or not finding.warnings
    return (
        expected_number(query.question) != "several" and finding.confidence is not None and finding.confidence < _EVEN
    )


def read_again(
    query: Query, passages: Sequence[Passage], first: Finding, model: T5, prompt: Prompt
) -> tuple[Finding, Usage]:
    shown = "\n".join(" ".join(query.view(passage).split()) for passage in passages)
    asked = prompt.fill("user", document=shown, question=query.question)
    [[said]] = model.generate([asked], 1)
    usage = usage_of(model, [asked], [said.text])
    if said.text.strip().lower() == "unanswerable":
        is_overruled = first.values and said.log_probability > _SURELY_NONE
        return Finding(reason="unsure", retrieved=first.quoted[:1]) if is_overruled else first, usage
    places = (
        Passage(passage.document, span.shifted(passage.span.start))
        for passage in passages
        if said.text.strip() and (span := locate(said.text, passage.of(query.texts)))
    )
    place = next(places, None) if said.log_probability > _LIKELY else None
    if not place or first.quoted == (place,):
        return first, usage
    if first.values and not any(
        own.document == place.document and own.span.overlaps(place.span) for own in first.quoted
    ):
        return first, usage
    return Finding((place.of(query.texts),), quoted=(place,)).doubted(_SECOND), usage
