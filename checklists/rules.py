"""Decision rules in Kleene's three-valued logic, with None for unknown."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

# The answers that may be relied on, by question id. Any other is unknown.
Known = Mapping[str, str]


@dataclass(frozen=True)
class Is:
    id: str
    values: tuple[str, ...] = ("yes",)

    def holds(self, known: Known) -> bool | None:
        return known[self.id] in self.values if self.id in known else None

    def ids(self) -> Iterator[str]:
        yield self.id

    def __str__(self) -> str:
        return f"{self.id} is {' or '.join(self.values)}"


@dataclass(frozen=True)
class Not:
    rule: "Rule"

    def holds(self, known: Known) -> bool | None:
        inner = self.rule.holds(known)
        return None if inner is None else not inner

    def ids(self) -> Iterator[str]:
        return self.rule.ids()

    def __str__(self) -> str:
        return f"not ({self.rule})"


@dataclass(frozen=True)
class AtLeast:
    """Also `any`, which is at least one, and `all`, which is at least every one."""

    count: int
    rules: tuple["Rule", ...]

    def holds(self, known: Known) -> bool | None:
        results = [rule.holds(known) for rule in self.rules]
        if results.count(True) >= self.count:
            return True
        return None if len(results) - results.count(False) >= self.count else False

    def ids(self) -> Iterator[str]:
        return (id for rule in self.rules for id in rule.ids())

    def __str__(self) -> str:
        parts = [f"({rule})" if isinstance(rule, AtLeast) else str(rule) for rule in self.rules]
        if self.count in (1, len(parts)):
            return (" or " if self.count == 1 else " and ").join(parts)
        return f"at least {self.count} of: {'; '.join(parts)}"


Rule = Is | Not | AtLeast
