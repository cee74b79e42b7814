"""The next state of an index, while it is being written. Only the segments that change are written again."""

import shutil
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from quoth.progress import counted
from quoth.retrievers.index import catalog, lexical
from quoth.retrievers.index.catalog import Catalog
from quoth.retrievers.index.entries import Card, Entry
from quoth.retrievers.index.folder import Folder, Manifest, Segment, checksums
from quoth.retrievers.index.models import Models
from quoth.retrievers.index.vectors import LocalCollection

if TYPE_CHECKING:
    from quoth.models.vectors import Vectors

# In passages. A run adds to the last segment if that is small, and begins another when one is full.
SMALL, FULL = 300, 25_000
_TOKEN_BATCH = 64


class _Part:
    """One segment, which is copied when it is first changed. Without a `cache_dir` it has no vectors."""

    def __init__(self, folder: Folder, base: Segment | None, cache_dir: Path | None) -> None:
        self._folder, self.base, self._cache_dir = folder, base, cache_dir
        self.draft: Path | None = None
        self.catalog = Catalog([folder.path / base.name] if base else [])
        self.passages, self.has_remains = self.catalog.count("passages"), bool(base and base.has_remains)

    def changed(self) -> Catalog:
        if not self.draft:
            self.draft = self._folder.new_segment()
            if self.base:
                shutil.copyfile(self._folder.path / self.base.name / catalog.FILE, self.draft / catalog.FILE)
            self.catalog.close()
            self.catalog = Catalog([self.draft], is_draft=True)
        return self.catalog

    @cached_property
    def vectors(self) -> LocalCollection | None:
        base = self._folder.path / self.base.name if self.base else None
        return LocalCollection(base, self._cache_dir) if self._cache_dir else None

    def drop(self, cards: Sequence[Card]) -> None:
        self.changed().drop(card.key for card in cards)
        self.passages, self.has_remains = self.passages - sum(card.passages for card in cards), True
        if self.vectors:
            self.vectors.drop([id for card in cards for id in card.ids])

    def absorb(self, other: "_Part") -> None:
        other.changed().close()
        assert other.draft
        self.changed().absorb(other.draft)
        if self.vectors and other.vectors:
            self.vectors.absorb(other.vectors)
        self.passages += other.passages
        other.close()

    def erase_remains(self) -> None:
        """Chroma only marks a vector as deleted. To erase it, the others are moved to a new collection."""
        self.changed().erase_dropped()
        if old := self.vectors:
            assert self._cache_dir
            self.vectors = LocalCollection(None, self._cache_dir)
            self.vectors.absorb(old)
            old.close()
        self.has_remains = False

    def written(self) -> Segment:
        if not self.draft:
            assert self.base
            return self.base
        lexical.write(self.catalog.terms(), self.draft)
        self.catalog.close()
        if self.vectors:
            self.vectors.save(self.draft)
        return Segment(name=self.draft.name, checksums=checksums(self.draft), has_remains=self.has_remains)

    def close(self) -> None:
        self.catalog.close()
        if vectors := vars(self).get("vectors"):
            vectors.close()
        if self.draft:
            shutil.rmtree(self.draft, ignore_errors=True)


class Draft:
    """Begins as the current index, or empty if `anew`. The copy of a server has no vectors."""

    def __init__(self, folder: Folder, manifest: Manifest, models: Models, *, anew: bool = False) -> None:
        self._folder, self._manifest, self._models = folder, manifest, models
        self._cache_dir = None if manifest.vectors else models.settings.cache_dir
        self._colbert = models.colbert_to_store(None if anew else manifest.colbert)
        self._parts = [_Part(folder, segment, self._cache_dir) for segment in ([] if anew else manifest.segments)]
        self._is_filling = False
        # The slots of the documents that were dropped and not replaced.
        self._removed: set[str] = set()
        folder.tidy(manifest)

    def begin(self) -> None:
        self._manifest = self._folder.publish(self._manifest.model_copy(update={"unfinished": True}))

    def put(self, entries: Sequence[Entry], vectors: "Vectors | None") -> None:
        if not self._parts or self._parts[-1].passages >= (FULL if self._is_filling else SMALL):
            self._parts.append(_Part(self._folder, None, self._cache_dir))
        last, self._is_filling = self._parts[-1], True
        for entry in entries:
            last.changed().put(entry)
            last.passages += entry.card.passages
            self._removed.discard(entry.card.slot)
        if last.vectors and vectors is not None:
            last.vectors.put([id for entry in entries for id in entry.card.ids], vectors)
        self._encode_tokens(last, [(one.card.key, number) for one in entries for number in range(one.card.passages)])

    def drop(self, cards: Sequence[Card]) -> None:
        self._removed.update(card.slot for card in cards)
        for part in self._parts:
            if own := [card for card in cards if part.catalog.holds(card.key)]:
                part.drop(own)

    def commit(self, **state: Any) -> Manifest:
        """Publish. Further changes go into yet other segments."""
        self._merge()
        for part in self._parts:
            if part.catalog.is_outdated or self._colbert != self._manifest.colbert:
                self._encode_tokens(part, part.changed().without_tokens())
            if self._removed and part.has_remains:
                part.erase_remains()
        segments, drafts = [part.written() for part in self._parts], [part.draft for part in self._parts if part.draft]
        manifest = self._manifest.model_copy(update=state | {"colbert": self._colbert, "segments": segments})
        for part in self._parts:
            part.draft = None
        self._manifest = self._folder.publish(manifest, drafts)
        self.close()
        self._parts, self._removed = [_Part(self._folder, segment, self._cache_dir) for segment in segments], set()
        return self._manifest

    def close(self) -> None:
        for part in self._parts:
            part.close()

    def _merge(self) -> None:
        """Each segment that is not full stays at least twice the size of the next, so there are few to search."""
        kept: list[_Part] = []
        for part in self._parts:
            if not part.catalog.count("cards"):
                part.close()
                continue
            kept.append(part)
            while len(kept) > 1 and kept[-2].passages <= min(2 * kept[-1].passages, FULL - kept[-1].passages):
                smaller, larger = sorted([kept.pop(), kept.pop()], key=lambda one: one.passages)
                larger.absorb(smaller)
                kept.append(larger)
        self._parts = kept

    def _encode_tokens(self, part: _Part, places: Sequence[tuple[str, int]]) -> None:
        starts = range(0, len(places) if self._colbert else 0, _TOKEN_BATCH)
        for start in counted(starts, len(starts), "Encoding for ColBERT") if len(starts) > 8 else starts:
            part.catalog.put_tokens(places[start : start + _TOKEN_BATCH], self._models.colbert().packed)
