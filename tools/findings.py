"""An outcome in terms of offsets, which the reader and the chat strategies both produce."""

from dataclasses import dataclass

from quoth.answers import Reason
from quoth.documents.windows import Passage


@dataclass(frozen=True)
class Finding:
    """Values, or else the reason why there are none."""

    values: tuple[str, ...] = ()
    reason: Reason | None = None
    quoted: tuple[Passage, ...] = ()
    retrieved: tuple[Passage, ...] = ()
    confidence: float | None = None
    warnings: tuple[str, ...] = ()
