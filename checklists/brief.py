"""What a checklist tells a model about a question, beyond its words."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from quoth.documents.dates import Period


@dataclass(frozen=True)
class Part:
    """A statement that by itself makes the answer yes, unless the words around it bear out `unless`."""

    text: str
    terms: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()


@dataclass(frozen=True)
class Brief:
    role: str | None = None
    definitions: Mapping[str, str] = field(default_factory=dict)
    abbreviations: Mapping[str, str] = field(default_factory=dict)
    terms: tuple[str, ...] = ()
    statement: str | None = None
    unless: tuple[str, ...] = ()
    opposites: tuple[str, ...] = ()
    parts: tuple[Part, ...] = ()
    silence_means_no: bool = False
    look_back: Period | None = None

    def defined_in(self, text: str) -> dict[str, str]:
        """The definitions of the terms that `text` uses, in the singular or the plural."""
        return {term: meaning for term, meaning in self.definitions.items() if term_pattern(term).search(text)}

    def widened(self, terms: Sequence[str]) -> list[str]:
        """`terms`, and the abbreviations that stand for any of them."""
        patterns = [term_pattern(term) for term in terms]
        known = self.abbreviations.items()
        return [*terms, *(short for short, meaning in known if any(pattern.search(meaning) for pattern in patterns))]


def term_pattern(term: str) -> re.Pattern[str]:
    words = r"[\s-]+".join(map(re.escape, term.removesuffix("s").split()))
    return re.compile(rf"\b(?:(?:an?|any) )?{words}(?:e?s)?\b", re.IGNORECASE)
