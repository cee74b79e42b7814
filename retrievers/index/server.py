"""An index that several machines share through a Chroma server.

The server holds the documents as well as their vectors, so that each machine can build its own lexical side.
"""

import secrets
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

import chromadb
import httpx
from chromadb.errors import ChromaError, NotFoundError

from quoth.config import Settings
from quoth.errors import InputError, QuothError, UnavailableError, cause_of, without_passwords
from quoth.retrievers.index.entries import Entry
from quoth.retrievers.index.folder import LOCKED, SERVER_FORMAT, State, check_format
from quoth.retrievers.index.vectors import BATCH, Collection, chroma_settings, new_collection, pages

# In seconds. A lock that has not been renewed for this long belongs to a writer that died.
LEASE = 120
_DOCUMENTS_AT_ONCE, _BYTES_AT_ONCE = 200, 4_000_000


class Server:
    def __init__(self, settings: Settings) -> None:
        self._url, self._timeout = str(settings.chroma_url).rstrip("/"), settings.timeout
        self._name = settings.chroma_collection
        self.place = f"{without_passwords(self._url)} (collection {self._name})"

    @contextmanager
    def talking(self) -> Iterator[None]:
        try:
            yield
        except QuothError:
            raise
        except Exception as error:  # the client raises its own errors, httpx's and plain ones
            raise UnavailableError(f"the Chroma server at {self.place} failed: {cause_of(error)}") from error

    def state(self) -> State | None:
        """None if the server has no such index yet."""
        with self.talking(), suppress(NotFoundError):
            found = self._collection("documents").metadata or {}
            check_format(found.get("format", 0), self.place, SERVER_FORMAT)
            return State(**found)
        return None

    def create(self, state: State) -> State:
        state = state.model_copy(update={"vectors": self.new_vectors(), "revision": secrets.token_hex(8)})
        with self.talking():
            self._client.create_collection(f"{self._name}.documents", None, None, state.model_dump(), None)
        return state

    def announce(self, state: State) -> State:
        """Readers compare the revision at each search."""
        state = state.model_copy(update={"revision": secrets.token_hex(8)})
        with self.talking():
            self._collection("documents").modify(metadata=state.model_dump())
        return state

    def ledger(self) -> bytes:
        with self.talking(), suppress(NotFoundError):
            return b"".join(one["json"].encode() for one in self._collection("ledger").get(["ledger"])["metadatas"])
        return b""

    def keep_ledger(self, content: bytes) -> None:
        with self.talking():
            own = self._client.get_or_create_collection(f"{self._name}.ledger", embedding_function=None)
            own.upsert(ids=["ledger"], embeddings=[[0.0]], metadatas=[{"json": content.decode()}])

    def new_vectors(self) -> str:
        with self.talking():
            return str(new_collection(self._client, f"{self._name}.vectors.{secrets.token_hex(4)}").name)

    def vectors(self, name: str) -> Collection:
        with self.talking():
            return Collection(self._client.get_collection(name, embedding_function=None), self.talking)

    def drop_vectors(self, but: str) -> None:
        with self.talking():
            for name in [collection.name for collection in self._client.list_collections()]:
                if name.startswith(f"{self._name}.vectors.") and name != but:
                    self._client.delete_collection(name)

    def keys(self) -> dict[str, str]:
        """Each document's key, by its slot."""
        with self.talking():
            found = list(pages(self._collection("documents"), ["documents"]))
        return {slot: key for page in found for slot, key in zip(page["ids"], page["documents"], strict=True)}

    def entries(self, slots: Sequence[str]) -> Iterator[list[Entry]]:
        for start in range(0, len(slots), _DOCUMENTS_AT_ONCE):
            with self.talking():
                page = self._collection("documents").get(
                    slots[start : start + _DOCUMENTS_AT_ONCE], include=["metadatas"]
                )
                found = [Entry.model_validate_json(record["entry"]) for record in page["metadatas"]]
            yield found

    def store(self, entries: Sequence[Entry], gone: Sequence[str]) -> None:
        batches: list[list[tuple[Entry, str]]] = []
        size = 0
        for entry in entries:
            written = entry.model_dump_json()
            if not batches or size + len(written) > _BYTES_AT_ONCE or len(batches[-1]) == BATCH:
                batches, size = [*batches, []], 0
            batches[-1].append((entry, written))
            size += len(written)
        with self.talking():
            documents = self._collection("documents")
            Collection(documents, self.talking).drop(gone)
            for batch in batches:
                # Chroma wants a vector with each record, and would index a record's `document` for full text.
                documents.upsert(
                    ids=[entry.card.slot for entry, _ in batch],
                    embeddings=[[float(int(entry.card.key[:6], 16))] for entry, _ in batch],
                    documents=[entry.card.key for entry, _ in batch],
                    metadatas=[{"entry": written} for _, written in batch],
                )

    @contextmanager
    def writing(self, holder: str) -> Iterator["Lease"]:
        """The lock is a collection, since only one client can create it. A holder may take back its own."""
        name = f"{self._name}.lock"
        with self.talking():
            with suppress(NotFoundError):
                found = self._collection("lock").metadata
                if found["holder"] == holder or time.time() - found["renewed"] > LEASE:
                    self._client.delete_collection(name)
            try:
                lock = self._client.create_collection(
                    name, None, None, {"holder": holder, "renewed": time.time()}, None
                )
            except ChromaError as error:
                if "already exists" not in str(error):
                    raise
                ends = f"If it was killed, its lock ends within {LEASE} seconds."
                raise InputError(f"{self.place}: {LOCKED} {ends}") from None
        lease = Lease(self, lock, holder)
        try:
            yield lease
        finally:
            lease.ended.set()
            with suppress(QuothError), self.talking():
                lease.renew()
                self._client.delete_collection(name)

    def _collection(self, part: str) -> Any:
        return self._client.get_collection(f"{self._name}.{part}", embedding_function=None)

    @cached_property
    def _client(self) -> Any:
        # Chroma's client has no timeout of its own, and connects as soon as it is made.
        httpx.get(f"{self._url}/api/v2/heartbeat", timeout=self._timeout).raise_for_status()
        client: Any = chromadb.HttpClient(self._url, settings=chroma_settings())
        client._server._session.timeout = httpx.Timeout(self._timeout)
        return client


class Lease:
    def __init__(self, server: Server, lock: Any, holder: str) -> None:
        self._server, self._lock, self._holder = server, lock, holder
        self.ended = threading.Event()
        threading.Thread(target=self._keep, daemon=True).start()

    def renew(self) -> None:
        """Raises if another writer has taken the lock."""
        with self._server.talking():
            try:
                self._lock.count()
                self._lock.modify(metadata={"holder": self._holder, "renewed": time.time()})
            except NotFoundError:
                raise InputError(f"{self._server.place}: another writer has taken the lock; run this again.") from None

    def _keep(self) -> None:
        while not self.ended.wait(LEASE / 6):
            with suppress(QuothError):
                self.renew()
