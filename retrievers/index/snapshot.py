"""One state of an index, open for search, and the part of it that a filter allows."""

import threading
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from quoth.retrievers.directory import Directory
from quoth.retrievers.filters import Filter
from quoth.retrievers.identity import Identity
from quoth.retrievers.index.catalog import Catalog
from quoth.retrievers.index.entries import Stored
from quoth.retrievers.index.folder import Folder, Manifest
from quoth.retrievers.index.lexical import Lexical, Postings
from quoth.retrievers.index.vectors import Collection, LocalCollection
from quoth.retrievers.terms import stem

if TYPE_CHECKING:
    from quoth.models.vectors import Vectors

_FILTERS_KEPT = 32


@dataclass
class Allowed:
    """The documents that may be searched, by number, and their passages. `ids` is None if that is all of them."""

    documents: NDArray[np.intp]
    rows: NDArray[np.intp]
    ids: list[str] | None
    characters: int
    directory: Directory | None = None


class _OpenSegment:
    """Everything is opened at once, so that a writer may then remove the files. It outlasts changes to the others."""

    def __init__(self, place: Path, cache_dir: Path | None) -> None:
        self._catalog = Catalog([place])
        sizes = self._catalog.sizes()
        self.keys = [key for key, _, _ in sizes]
        self.sizes = np.array([own for _, *own in sizes], dtype=np.int64).reshape(-1, 2)
        self.postings = Postings(place) if sizes else None
        self.vectors = LocalCollection(place, cache_dir) if cache_dir and sizes else None

    @cached_property
    def metadata(self) -> list[dict[str, Any]]:
        return self._catalog.metadata()

    @cached_property
    def identities(self) -> dict[str, Identity]:
        return self._catalog.identities()


class Snapshot:
    """The vectors are `shared` on a server, or else are copied to `cache_dir`. With neither, none are needed."""

    def __init__(
        self,
        folder: Folder,
        manifest: Manifest,
        before: "Snapshot | None" = None,
        shared: Collection | None = None,
        cache_dir: Path | None = None,
    ) -> None:
        self.manifest, self._shared, opened = manifest, shared, before._segments if before else {}
        with folder.reading(manifest.segments):
            places = folder.places(manifest)
            self._segments: dict[str, _OpenSegment] = {
                place.name: opened.get(place.name) or _OpenSegment(place, cache_dir) for place in places
            }
            self.catalog = Catalog(places)
        segments = self._segments.values()
        self.lexical = Lexical([segment.postings for segment in segments if segment.postings])
        self.keys = [key for segment in segments for key in segment.keys]
        self.numbers = {key: number for number, key in enumerate(self.keys)}
        self._passages, self._characters = np.vstack([np.zeros((0, 2), np.int64), *(s.sizes for s in segments)]).T
        self._starts = np.concatenate([[0], np.cumsum(self._passages)])
        everything = np.arange(len(self.keys)), np.arange(self._starts[-1])
        self._everything = Allowed(*everything, None, int(self._characters.sum()))
        self._allowed: OrderedDict[Filter, Allowed] = OrderedDict()
        self._filtering = threading.Lock()

    def allowed(self, filter: Filter | None) -> Allowed:
        if filter is None:
            return self._everything
        with self._filtering:
            if filter not in self._allowed:
                self._allowed[filter] = self.only(n for n, own in enumerate(self._metadata) if filter.matches(own))
                if len(self._allowed) > _FILTERS_KEPT:
                    self._allowed.popitem(last=False)
            self._allowed.move_to_end(filter)
            return self._allowed[filter]

    def only(self, numbers: Iterable[int]) -> Allowed:
        chosen = np.zeros(len(self.keys), dtype=bool)
        chosen[list(numbers)] = True
        if chosen.all():
            return self._everything
        documents, rows = np.flatnonzero(chosen), np.flatnonzero(np.repeat(chosen, self._passages))
        ids = [f"{self.keys[n]}:{passage}" for n in documents.tolist() for passage in range(self._passages[n])]
        return Allowed(documents, rows, ids, int(self._characters[chosen].sum()))

    def characters(self, numbers: list[int]) -> int:
        return int(self._characters[numbers].sum())

    def directory(self, allowed: Allowed) -> Directory:
        """It knows nothing of the documents that are not allowed."""
        if allowed.directory is None:
            identities = {key: own for segment in self._segments.values() for key, own in segment.identities.items()}
            allowed.directory = Directory(
                (number, self._metadata[number], identities.get(self.keys[number]))
                for number in allowed.documents.tolist()
            )
        return allowed.directory

    def texts_with(self, allowed: Allowed, words: Iterable[str]) -> Iterator[tuple[int, str]]:
        """The passages that hold some form of each word, with the numbers of their documents."""
        rows = allowed.rows
        for word in words:
            rows = rows[self.lexical.sum([stem(word)])[rows] > 0]
        return (
            (self.numbers[key], self.catalog.passage(key, number).searched) for key, number in map(self.place, rows)
        )

    def nearest(self, vector: "Vectors", count: int, allowed: Allowed) -> list[tuple[str, float]]:
        """Ids with their cosines, best first."""
        if self._shared:
            return self._shared.nearest(vector, count, allowed.ids)
        segments, found = self._segments.values(), []
        ends = np.searchsorted(allowed.rows, np.cumsum([0, *(segment.sizes[:, 0].sum() for segment in segments)]))
        for segment, (start, end) in zip(segments, pairwise(ends), strict=True):
            if segment.vectors and start < end:
                found += segment.vectors.nearest(vector, count, allowed.ids and allowed.ids[start:end])
        return sorted(found, key=lambda pair: -pair[1])[:count]

    def place(self, row: int) -> tuple[str, int]:
        """The key of a passage's document, and the passage's number in it."""
        document = int(np.searchsorted(self._starts, row, side="right")) - 1
        return self.keys[document], int(row - self._starts[document])

    def id(self, row: int) -> str:
        return "{}:{}".format(*self.place(row))

    def passage(self, id: str) -> Stored:
        key, _, number = id.partition(":")
        return self.catalog.passage(key, int(number))

    @cached_property
    def _metadata(self) -> list[dict[str, Any]]:
        return [own for segment in self._segments.values() for own in segment.metadata]


@dataclass(frozen=True)
class SearchScope:
    """What one search may see. All its retrievers share it, so none can see more or newer text than another."""

    snapshot: Snapshot
    allowed: Allowed
