"""Carry out a plan: read, embed and store its documents, and publish now and then."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import chain
from typing import TYPE_CHECKING, Any, Protocol

from quoth.errors import UnavailableError
from quoth.progress import counted
from quoth.retrievers.index.entries import Card, Entry
from quoth.retrievers.index.folder import State
from quoth.retrievers.index.models import Models
from quoth.retrievers.index.plans import Plan

if TYPE_CHECKING:
    from quoth.models.vectors import Vectors

BATCH_PASSAGES = 256
# A kill loses the work since the last publication.
SECONDS_BETWEEN_COMMITS = 60.0


class Target(Protocol):
    def begin(self) -> None: ...

    def put(self, entries: Sequence[Entry], vectors: "Vectors") -> None: ...

    def drop(self, cards: Sequence[Card]) -> None: ...

    def commit(self, **state: Any) -> object: ...

    def close(self) -> None: ...


class Writing:
    """`known` holds the plan's cards by slot, and afterwards what has become of them."""

    def __init__(self, plan: Plan, models: Models, state: State, *, stays_unfinished: bool) -> None:
        self._plan, self._models, self._state, self._stays_unfinished = plan, models, state, stays_unfinished
        self.known, self.has_published = {card.slot: card for card in plan.cards}, False

    def update(self, open_target: Callable[[], Target], *, must: bool) -> None:
        """With nothing to change, the target is not even opened, unless it `must` be."""
        changes = self._changes()
        first = next(changes, None)
        if first is None and not must and self._state.unfinished == self._stays_unfinished:
            return
        with closing(open_target()) as target:
            target.begin()
            published = time.monotonic()
            for number, (old, entries) in enumerate(chain([first], changes) if first else ()):
                try:
                    vectors = self._embedded(entries)
                except UnavailableError:
                    # What a provider has been paid for is kept.
                    if number:
                        self._commit(target, unfinished=True)
                    raise
                target.drop(old)
                if vectors is not None:
                    target.put(entries, vectors)
                if time.monotonic() - published > SECONDS_BETWEEN_COMMITS:
                    self._commit(target, unfinished=True)
                    published = time.monotonic()
            self._commit(target, unfinished=self._stays_unfinished)

    def rebuild(self, target: Target, stored: Callable[[str], Entry]) -> None:
        """Embed everything into an empty target. Readers keep the old index until it is done."""
        before: Mapping[str, Card] = dict(self.known)
        self._state = State(embeddings=self._models.embedder.name)
        with closing(target):
            target.begin()
            for old, entries in self._changes():
                target.drop(old)
                if (vectors := self._embedded(entries)) is not None:
                    target.put(entries, vectors)
            kept = [card for slot, card in self.known.items() if before.get(slot) is card]
            for entries in _batches(stored(card.key) for card in counted(kept, len(kept), "Embedding again")):
                if (vectors := self._embedded(entries)) is not None:
                    target.put(entries, vectors)
            self._commit(target, unfinished=self._stays_unfinished)

    def _changes(self) -> Iterator[tuple[list[Card], list[Entry]]]:
        """Batches of the cards to drop and the entries to store."""
        plan, report = self._plan, self._plan.report
        old = [self.known.pop(card.slot) for card in plan.gone]
        report.removed += len(old)

        def read() -> Iterator[Entry]:
            wanted = counted(plan.wanted, len(plan.wanted), "Indexing") if len(plan.wanted) > 1 else plan.wanted
            for card, given in wanted:
                # A file that has changed and cannot be read is forgotten: its old text would give old answers.
                if former := self.known.pop(card.slot, None):
                    old.append(former)
                if entry := plan.entry(card, given):
                    self.known[card.slot] = entry.card
                    report.replaced += bool(former)
                    report.added += not former
                    yield entry
                else:
                    report.removed += bool(former)

        for entries in chain(_batches(read()), [[]]):
            if old or entries:
                yield list(old), entries
                old.clear()

    def _embedded(self, entries: Sequence[Entry]) -> "Vectors | None":
        if not entries:
            return None
        embedder = self._models.embedder
        vectors = embedder.passages([text for entry in entries for text in entry.searched()])
        self._models.check(self._state, vectors.shape[1])
        self._state = self._state.model_copy(update={"embeddings": embedder.name, "dimensions": vectors.shape[1]})
        return vectors

    def _commit(self, target: Target, *, unfinished: bool) -> None:
        target.commit(embeddings=self._state.embeddings, dimensions=self._state.dimensions, unfinished=unfinished)
        self.has_published = True


def _batches(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    batch: list[Entry] = []
    passages = 0
    for entry in entries:
        batch.append(entry)
        if (passages := passages + entry.card.passages) >= BATCH_PASSAGES:
            yield batch
            batch, passages = [], 0
    if batch:
        yield batch
