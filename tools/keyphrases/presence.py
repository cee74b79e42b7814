"""Present and absent keyphrases."""

from collections.abc import Iterable, Sequence
from typing import Literal

from quoth.documents.windows import Passage
from quoth.retrievers.terms import terms
from quoth.tools.findings import Finding
from quoth.tools.grounding import Grounds

Half = Literal["present", "absent"]
_OPENING = 2000


def key(phrase: str) -> str:
    """The same for "neural network" and "Neural networks"."""
    return f" {' '.join(terms(phrase))} "


def opening(texts: Sequence[str]) -> str:
    """What stands in for the question when examples or passages are searched for."""
    return " ".join(text[: _OPENING // len(texts) + 1] for text in texts)


def half_of(phrases: Iterable[str], text: str, half: Half) -> list[str]:
    """As the literature has it, a phrase is present if its stems stand side by side in the text."""
    stems = key(text)
    return [phrase for phrase in phrases if (key(phrase) in stems) == (half == "present")]


def ranked(phrases: Sequence[str], passages: Sequence[Passage], texts: Sequence[str]) -> Finding:
    """Each phrase once: first those that can be quoted, in the text's own wording, and then the others."""
    grounds = Grounds("", passages, texts)
    quoted: dict[str, Passage] = {}
    others: dict[str, str] = {}
    for phrase in phrases:
        if place := grounds.first(phrase):
            quoted.setdefault(key(phrase), place)
        elif key(phrase).strip():
            others.setdefault(key(phrase), phrase)
    values = [place.of(texts) for place in quoted.values()] + [others[own] for own in others if own not in quoted]
    return Finding(tuple(values), reason=None if values else "absent", quoted=tuple(quoted.values()))
