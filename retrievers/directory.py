"""The documents of a collection, by what they are called."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import Any

from quoth.retrievers.identity import Identity

_UNKNOWN = Identity()


class Directory:
    """The parts that share a `source`, such as a loader's pages, are one document, and it is known by that source."""

    def __init__(self, parts: Iterable[tuple[int, Mapping[str, Any], Identity | None]]) -> None:
        owned = defaultdict[str, dict[str, list[int]]](dict)
        known: dict[int, Identity] = {}
        for number, metadata, identity in parts:
            owned[str(metadata["source"])].setdefault(str(metadata.get("tenant", "")), []).append(number)
            known |= {number: identity} if identity else {}
        self.numbers = {
            f"{source} ({tenant})" if tenant and len(tenants) > 1 else source: numbers
            for source, tenants in owned.items()
            for tenant, numbers in tenants.items()
        }
        self.sources = {number: source for source, numbers in self.numbers.items() for number in numbers}
        self.identities: dict[str, Identity] = {}
        for number, identity in known.items():
            before = self.identities.get(source := self.sources[number])
            self.identities[source] = before.joined(identity) if before else identity

    def __getitem__(self, source: str) -> Identity:
        return self.identities.get(source, _UNKNOWN)

    @cached_property
    def by_word(self) -> dict[str, set[str]]:
        return self._by("words")

    @cached_property
    def by_kind(self) -> dict[str, set[str]]:
        return self._by("kinds")

    @cached_property
    def without_kind(self) -> set[str]:
        return self.numbers.keys() - {source for own in self.by_kind.values() for source in own}

    @cached_property
    def unknown(self) -> set[str]:
        """Those of no kind and no party."""
        return {source for source in self.without_kind if not self[source].parties}

    @cached_property
    def has_several_parties(self) -> bool:
        return len({frozenset(one.parties[0]) for one in self.identities.values() if one.parties}) > 1

    def is_personal(self, source: str) -> bool:
        """It is a file on one of several people."""
        return self.has_several_parties and all(
            not self[own].kinds and self[own].parties for own in self.record(source)
        )

    def parts(self, sources: Iterable[str]) -> list[int]:
        return sorted(number for source in sources for number in self.numbers[source])

    def record(self, source: str, among: Collection[str] | None = None) -> frozenset[str]:
        """It, and what is read with it: a contract's amendments, or the other files on one person."""
        parties = self[source].parties
        others = set.intersection(*(self.by_word.get(word, set()) for word in parties[0])) if parties else set()
        own = {other for other in others if self._belong_together(self[source], self[other])}
        return frozenset({source, *(other for other in own if among is None or other in among or self[source].kinds)})

    def _belong_together(self, one: Identity, other: Identity) -> bool:
        words, others = ({word for name in own.parties for word in name} for own in (one, other))
        return not (one.kinds and other.kinds) and bool(others) and (words <= others or others <= words)

    def _by(self, field: str) -> dict[str, set[str]]:
        found = defaultdict[str, set[str]](set)
        for source, identity in self.identities.items():
            for value in getattr(identity, field):
                found[value].add(source)
        return dict(found)
