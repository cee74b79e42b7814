"""Open an index as it now is, for reading or for writing, whether it is local or on a server."""

import socket
import sqlite3
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from quoth.config import Settings
from quoth.errors import (
    ConfigError,
    DamagedIndexError,
    InputError,
    NoIndexError,
    QuothError,
    UnavailableError,
    cause_of,
)
from quoth.retrievers.filters import Filter
from quoth.retrievers.index import catalog
from quoth.retrievers.index.catalog import Catalog
from quoth.retrievers.index.entries import Card
from quoth.retrievers.index.folder import LEDGER, Folder, Manifest, State
from quoth.retrievers.index.ledger import Ledger
from quoth.retrievers.index.models import Models

# Chroma and bm25s take a second to import, which a run with nothing to do does not pay.
if TYPE_CHECKING:
    from quoth.retrievers.index.server import Server
    from quoth.retrievers.index.snapshot import SearchScope, Snapshot
    from quoth.retrievers.index.writing import Target

T = TypeVar("T")
_ATTEMPTS = 8


class Opened(NamedTuple):
    manifest: Manifest
    catalog: Catalog
    target: "Callable[[], Target]"


class Store:
    def __init__(self, settings: Settings, models: Models, folder: Folder) -> None:
        self._settings, self._models, self.folder = settings, models, folder
        self._snapshot: Snapshot | None = None
        self._opening, self._kept = threading.Lock(), b""

    def within(self, filter: Filter | None, search: "Callable[[SearchScope], T]") -> T:
        """Run `search` on the index as it now is. It is run again if a writer overtakes it."""
        from quoth.retrievers.index.snapshot import SearchScope

        for _ in range(_ATTEMPTS):
            manifest = self._current()
            try:
                snapshot = self._open(manifest)
                return search(SearchScope(snapshot, snapshot.allowed(filter)))
            except (DamagedIndexError, UnavailableError, OSError, sqlite3.Error) as error:
                if self._current(verify=True) == manifest and not (self._server and type(error) is DamagedIndexError):
                    if isinstance(error, QuothError):
                        raise
                    raise InputError(f"{self.folder.name}: the index cannot be read ({cause_of(error)}).") from error
        raise UnavailableError(f"{self.folder.name}: the index changed during each of {_ATTEMPTS} searches.")

    @contextmanager
    def writing(self, *, create: bool, anew: bool) -> Iterator[Opened]:
        """With `anew` the target is empty, and so is the catalog of an index that is too damaged to read."""
        if not create and not (anew and (self._server or self.folder.path.exists())):
            self._current()
        with self._on_disk(), self.folder.writing(), ExitStack() as stack:
            opened = self._on_server(stack, anew) if self._server else self._in_folder(create, anew)
            stack.callback(opened.catalog.close)
            yield opened

    def cards(self) -> list[Card]:
        manifest = self._current()
        self.folder.check(manifest.segments, catalog.FILE)
        with closing(Catalog(self.folder.places(manifest))) as found:
            return found.cards()

    def ledger(self, *, anew: bool) -> Ledger:
        """For the writer. One that is damaged is begun again only with the index."""
        try:
            self._kept = self._server.ledger() if self._server else self.folder.ledger()
            return Ledger.model_validate_json(self._kept or "{}")
        except ValueError:
            if anew:
                return Ledger()
            raise self.folder.damaged(f"{LEDGER} cannot be read") from None

    def keep(self, ledger: Ledger) -> None:
        if (written := ledger.model_dump_json(exclude_defaults=True).encode()) != (self._kept or b"{}"):
            (self._server or self.folder).keep_ledger(written)
            self._kept = written

    def catch_up(self) -> None:
        """A writer copies its own changes from the server, so that the next search need not."""
        if self._server:
            self._current()

    def _in_folder(self, create: bool, anew: bool) -> Opened:
        try:
            manifest = self._manifest()
            if manifest:
                self.folder.check(manifest.segments, catalog.FILE if anew else None)
        except DamagedIndexError:
            if not (anew and create):
                raise
            manifest = None
        if not manifest and not create:
            raise self._missing()
        found = manifest or self.folder.publish(Manifest(embeddings=self._models.embedder.name, unfinished=True))
        # A writer that was killed may have left a draft, or a segment with text that is now forgotten.
        if manifest:
            self.folder.tidy(manifest)

        def target() -> "Target":
            from quoth.retrievers.index.draft import Draft

            return Draft(self.folder, found, self._models, anew=anew)

        return Opened(found, Catalog(self.folder.places(found)), target)

    def _on_server(self, stack: ExitStack, anew: bool) -> Opened:
        from quoth.retrievers.index import sharing

        server = self._server
        assert server
        self._copy()
        holder = f"{socket.gethostname()} {uuid.getnode()} {self.folder.path.stat().st_ino} {self.folder.path}"
        lease = stack.enter_context(server.writing(holder))
        state = server.state() or server.create(State(embeddings=self._models.embedder.name, unfinished=True))
        if state.unfinished and not anew:
            copied = sharing.pull(server, state := server.announce(state), self.folder, self._models)
            state = sharing.recover(server, Catalog(self.folder.places(copied)).cards(), state)
        manifest = sharing.pull(server, state, self.folder, self._models, anew=anew)
        found = Catalog(self.folder.places(manifest))
        return Opened(manifest, found, lambda: sharing.Upload(server, lease, state, anew=anew))

    def _current(self, *, verify: bool = False) -> Manifest:
        if not (server := self._server):
            if manifest := self._manifest():
                return manifest
            raise self._missing()
        from quoth.retrievers.index import sharing

        copy, state = self._copy(), server.state()
        if not state:
            raise NoIndexError(f"{server.place}: the server has no such index; build it with `quoth index`.")
        if copy and copy.revision == state.revision and not verify and not self._lacks_tokens(copy):
            return copy
        with self._on_disk():
            return sharing.pull(server, state, self.folder, self._models)

    @contextmanager
    def _on_disk(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"{self.folder.name}: the index cannot be written ({cause_of(error)}).") from error

    def _copy(self) -> Manifest | None:
        try:
            return self._manifest()
        except DamagedIndexError:
            return None

    def _manifest(self) -> Manifest | None:
        manifest = self.folder.manifest()
        if manifest and manifest.vectors and not self._server:
            raise ConfigError(f"{self.folder.name}: the index is kept on a Chroma server; set chroma_url.")
        if manifest and not manifest.vectors and self._server:
            raise ConfigError(f"{self.folder.name}: a local index; with chroma_url, give a folder of its own.")
        return manifest

    def _open(self, manifest: Manifest) -> "Snapshot":
        from quoth.retrievers.index.snapshot import Snapshot

        with self._opening:
            if not self._snapshot or self._snapshot.manifest != manifest:
                is_dense = self._settings.retriever in ("ensemble", "dense")
                if is_dense:
                    self._models.check(manifest)
                if manifest.segments and self._lacks_tokens(manifest):
                    raise ConfigError(
                        f"{self.folder.name}: the index has no ColBERT vectors; "
                        f"add them with `quoth index --index {self.folder.name} --retriever colbert`."
                    )
                shared = self._server.vectors(manifest.vectors) if self._server and is_dense else None
                cache_dir = self._settings.cache_dir if is_dense and not shared else None
                self._snapshot = Snapshot(self.folder, manifest, self._snapshot, shared, cache_dir)
            return self._snapshot

    def _lacks_tokens(self, manifest: Manifest) -> bool:
        return self._settings.retriever == "colbert" and self._models.lacks_tokens(manifest.colbert)

    def _missing(self) -> NoIndexError:
        name = self.folder.name
        return NoIndexError(f"{name}: there is no index here; build one with `quoth index PATH --index {name}`.")

    @cached_property
    def _server(self) -> "Server | None":
        if not self._settings.chroma_url:
            return None
        from quoth.retrievers.index.server import Server

        return Server(self._settings)
