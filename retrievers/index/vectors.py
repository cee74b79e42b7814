"""The passages' vectors in Chroma: a collection on a server, or a private copy of one segment's."""

import json
import os
import pickle
import shutil
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import chromadb
from chromadb.config import Settings as ChromaSettings
from chromadb.errors import InternalError

from quoth.folders import files_of
from quoth.scratch import Scratch

if TYPE_CHECKING:
    from quoth.models.vectors import Vectors

_FOLDER, _NAME = "chroma", "passages"
# Chroma refuses more than 5,461 records in one request.
BATCH = 2000


def new_collection(client: Any, name: str) -> Any:
    # With Chroma's default of 100, a passage takes nearly three times as long to add to 50,000 as to 5,000.
    # The wider search makes up for the rougher graph: it finds 99.9% of the five nearest, as the defaults do.
    graph = {"space": "cosine", "ef_construction": 32, "ef_search": 400}
    return client.create_collection(name, embedding_function=None, configuration={"hnsw": graph})


def chroma_settings() -> ChromaSettings:
    """Chroma would read .env and CHROMA_* variables, which could send an index elsewhere."""
    options: dict[str, Any] = {"_env_file": None, "chroma_api_impl": "chromadb.api.rust.RustBindingsAPI"}
    return ChromaSettings(**options, anonymized_telemetry=False, chroma_server_host=None, chroma_server_http_port=None)


class Collection:
    """`guard` turns Chroma's errors into those of the place where it runs."""

    def __init__(self, collection: Any, guard: Callable[[], AbstractContextManager[None]]) -> None:
        self._collection, self._guard = collection, guard

    def put(self, ids: Sequence[str], vectors: "Vectors") -> None:
        with self._guard():
            for start in range(0, len(ids), BATCH):
                self._collection.upsert(list(ids[start : start + BATCH]), vectors[start : start + BATCH])

    def drop(self, ids: Sequence[str]) -> None:
        with self._guard():
            for start in range(0, len(ids), BATCH):
                self._collection.delete(list(ids[start : start + BATCH]))

    def nearest(self, vector: "Vectors", count: int, among: list[str] | None) -> list[tuple[str, float]]:
        """Ids with their cosines, best first."""
        with self._guard():
            found = self._collection.query(vector[None], n_results=count, ids=among, include=["distances"])
        return [(id, 1 - distance) for id, distance in zip(found["ids"][0], found["distances"][0], strict=True)]

    def ids(self) -> set[str]:
        with self._guard():
            return {id for page in pages(self._collection, []) for id in page["ids"]}


@contextmanager
def _on_disk() -> Iterator[None]:
    """Chroma reports a full disk as an error of its own."""
    try:
        yield
    except InternalError as error:
        raise OSError(f"Chroma failed in the cache folder, which may be full: {error}") from error


class LocalCollection(Collection):
    """Chroma's embedded client writes to its folder even to read, and two processes cannot share one.

    So each works on a copy of its own, which holds vectors and no text.
    """

    @_on_disk()
    def __init__(self, segment: Path | None, cache_dir: Path) -> None:
        scratch = Scratch(cache_dir)
        self._folder, clients = scratch.path / _FOLDER, list[Any]()
        self.close = weakref.finalize(self, _discard, clients, scratch, os.getpid())
        if segment:
            _copy(segment / _FOLDER, self._folder)
        clients.append(client := chromadb.PersistentClient(self._folder, chroma_settings()))
        own = client.get_collection(_NAME, embedding_function=None) if segment else new_collection(client, _NAME)
        self._clients = clients
        super().__init__(own, _on_disk)

    @_on_disk()
    def absorb(self, other: "LocalCollection") -> None:
        for page in pages(other._collection, ["embeddings"]):
            self.put(page["ids"], page["embeddings"])

    @_on_disk()
    def save(self, segment: Path) -> None:
        """It cannot be used afterwards."""
        self._clients.pop().close()
        _copy(self._folder, segment / _FOLDER)
        self.close()


def pages(collection: Any, include: list[str]) -> Iterator[Any]:
    offset = 0
    while (page := collection.get(include=include, limit=5 * BATCH, offset=offset))["ids"]:
        yield page
        offset += len(page["ids"])


def _discard(clients: list[Any], scratch: Scratch, owner: int) -> None:
    for client in clients if os.getpid() == owner else ():
        client.close()
    scratch.close()


def _copy(source: Path, target: Path) -> None:
    """Chroma keeps its id map as a pickle. An index is passed around, so there the map is JSON."""
    for file in files_of(source):
        copy = target / file.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if file.suffix == ".json":
            fields = json.loads(file.read_bytes())
            restored = {name: dict(value) if isinstance(value, list) else value for name, value in fields.items()}
            copy.with_suffix(".pickle").write_bytes(pickle.dumps(restored, protocol=3))
        elif file.suffix == ".pickle":
            with file.open("rb") as stream:
                fields = _PlainData(stream).load()
            paired = {name: list(value.items()) if isinstance(value, dict) else value for name, value in fields.items()}
            copy.with_suffix(".json").write_text(json.dumps(paired))
        else:
            shutil.copyfile(file, copy)


class _PlainData(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        raise pickle.UnpicklingError(f"{module}.{name} is not plain data")
