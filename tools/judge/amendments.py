"""A later sentence that takes back an earlier one. It contradicts nothing in so many words, so T5 misses it."""

import re
from collections.abc import Callable

from quoth.retrievers.record import RecordIndex
from quoth.retrievers.terms import content_terms

_TAKES_BACK = re.compile(
    r"\b(?:(?:is|are|has been|have been) (?:hereby )?(?:deleted|amended|struck|rescinded|revoked|retracted)"
    r"|(?:withdrew|revoked|rescinded|retracted) (?:the|her|his|its|their)"
    r"|hereby (?:replaced|withdrawn)|(?:entered|recorded|documented|charted) in error)\b"
)
# Words that any two clauses share.
_COMMON = content_terms("agreement party section clause patient information no not hereby")


def amendments(index: RecordIndex, unit: int, allowed: Callable[[int], bool]) -> list[int]:
    """The sentences after `unit` that delete or amend something that it names."""
    if not any(map(_TAKES_BACK.search, index.texts)):
        return []
    named = content_terms(index.units[unit].of(index.texts)) - _COMMON
    later = ((other, index.units[other].of(index.texts)) for other in range(unit + 1, len(index.units)))
    return [
        other for other, text in later if _TAKES_BACK.search(text) and named & content_terms(text) and allowed(other)
    ]
