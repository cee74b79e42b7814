"""Keep a server and this machine's copy of its documents in step.

A writer adds vectors, then documents, then announces a revision, and only then removes old vectors. So whatever a
reader has copied has its vectors on the server until that reader can see that it is behind.
"""

from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any

from quoth.errors import DamagedIndexError
from quoth.progress import counted
from quoth.retrievers.index.catalog import Catalog
from quoth.retrievers.index.draft import Draft
from quoth.retrievers.index.entries import Card, Entry
from quoth.retrievers.index.folder import Folder, Manifest, State
from quoth.retrievers.index.models import Models
from quoth.retrievers.index.server import Lease, Server

if TYPE_CHECKING:
    from quoth.models.vectors import Vectors

_MANY = 1000


def pull(server: Server, state: State, folder: Folder, models: Models, *, anew: bool = False) -> Manifest:
    """Bring the copy in `folder` up to `state`. A damaged copy is fetched again."""
    with folder.drafting():
        try:
            known = folder.manifest()
            if known:
                folder.check(known.segments)
        except DamagedIndexError:
            known = None
        manifest = known if known and not anew else Manifest(**state.model_dump())
        is_enough = not models.lacks_tokens(manifest.colbert)
        if manifest is known and manifest.revision == state.revision and is_enough:
            return manifest
        with closing(Catalog(folder.places(manifest))) as catalog:
            cards = catalog.cards()
        keys, held = server.keys(), {card.key for card in cards}
        gone = [card for card in cards if keys.get(card.slot) != card.key]
        wanted = [slot for slot, key in keys.items() if key not in held]
        if not gone and not wanted and is_enough:
            return folder.publish(manifest.model_copy(update=state.model_dump()))
        with closing(Draft(folder, manifest, models)) as draft:
            draft.drop(gone)
            entries = (entry for batch in server.entries(wanted) for entry in batch)
            for entry in counted(entries, len(wanted), "Copying from the server") if len(wanted) > _MANY else entries:
                draft.put([entry], None)
            return draft.commit(**state.model_dump())


def recover(server: Server, cards: Sequence[Card], state: State) -> State:
    """After a writer died: remove vectors that have no document, and documents that lack a vector."""
    vectors = server.vectors(state.vectors)
    ids = vectors.ids()
    whole = {card.slot: card for card in cards if ids.issuperset(card.ids)}
    server.store([], [card.slot for card in cards if card.slot not in whole])
    state = server.announce(state)
    vectors.drop(sorted(ids.difference(id for card in whole.values() for id in card.ids)))
    server.drop_vectors(but=state.vectors)
    return state


class Upload:
    """Does on a server what a Draft does in a folder."""

    def __init__(self, server: Server, lease: Lease, state: State, *, anew: bool) -> None:
        self._server, self._lease, self._state, self._anew = server, lease, state, anew
        self._name = server.new_vectors() if anew else state.vectors
        self._vectors = server.vectors(self._name)
        self._entries: list[Entry] = []
        self._dropped: list[Card] = []

    def begin(self) -> None:
        self._state = self._server.announce(self._state.model_copy(update={"unfinished": True}))

    def put(self, entries: Sequence[Entry], vectors: "Vectors") -> None:
        self._vectors.put([id for entry in entries for id in entry.card.ids], vectors)
        self._entries += entries

    def drop(self, cards: Sequence[Card]) -> None:
        self._dropped += cards

    def commit(self, **state: Any) -> None:
        self._lease.renew()
        slots, keys = {entry.card.slot for entry in self._entries}, {entry.card.key for entry in self._entries}
        self._server.store(self._entries, [card.slot for card in self._dropped if card.slot not in slots])
        final = self._state.model_copy(update=state | {"vectors": self._name})
        self._server.announce(final.model_copy(update={"unfinished": True}))
        if self._anew:
            self._server.drop_vectors(but=self._name)
        else:
            self._vectors.drop([id for card in self._dropped if card.key not in keys for id in card.ids])
        self._state, self._entries, self._dropped = self._server.announce(final), [], []

    def close(self) -> None:
        """Nothing is held open."""
