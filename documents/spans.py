"""Stretches of a text, as offsets."""

from typing import NamedTuple


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end

    def shifted(self, by: int) -> "Span":
        return Span(self.start + by, self.end + by)

    def stripped(self, text: str, characters: str | None = None) -> "Span":
        """This span without the white space, or the given characters, at its ends."""
        inner = self.of(text).lstrip(characters)
        start = self.end - len(inner)
        return Span(start, start + len(inner.rstrip(characters)))
