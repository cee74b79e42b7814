"""The document's wording of a label that is given as data, such as 2014-05-20, or in a tidier spelling."""

import re
from collections.abc import Iterator

from quoth.answers import ValueType
from quoth.documents.dates import dates
from quoth.documents.sentences import sentences
from quoth.documents.spans import Span
from quoth.retrievers.terms import content_terms
from quoth.tools.quantities.figures import figures
from quoth.tools.quantities.values import Conventions, value_at

_KINDS: tuple[ValueType, ...] = ("date", "duration", "number")


def wording_of(label: str, document: str, question: str) -> str | None:
    """Of several, that whose sentence has most of the question's terms."""
    asked = content_terms(question)
    found = [
        (len(asked & content_terms(sentence.of(document))), span.of(document))
        for sentence in sentences(document)
        for span in _equal(label, document, sentence)
    ]
    if found:
        return max(found, key=lambda pair: pair[0])[1]
    words = ("(?:and|&)" if word.lower() == "and" else re.escape(word) for word in re.findall(r"\w+", label))
    pattern = r"[\s,.]*".join(words)
    return (
        match[0] if re.search(r"[^\W\d]", label) and (match := re.search(rf"\b{pattern}\b", document, re.I)) else None
    )


def _equal(label: str, document: str, sentence: Span) -> Iterator[Span]:
    whole = Span(0, len(label))
    for kind in _KINDS:
        if (wanted := value_at(kind, label, whole, Conventions())) and wanted.span == whole and not wanted.doubt:
            text = sentence.of(document).replace("\n", " ")
            for place in (
                (one.span for one in dates(text, False)) if kind == "date" else (o.span for o in figures(text))
            ):
                readings = (
                    value_at(kind, document, place.shifted(sentence.start), Conventions((order,)))
                    for order in (False, True)
                )
                yield from [one.span for one in readings if one and _is_equal(one.data, wanted.data)][:1]
            return


def _is_equal(found: object, wanted: object) -> bool:
    """A label may leave the unit out."""
    return found == wanted or (isinstance(found, dict) and found | {"unit": None} == wanted)
