"""What must change for an index to hold the files, folders and Documents that it was given."""

import hashlib
import json
import os
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from langchain_core.documents import Document
from pydantic import BaseModel, Field

from quoth.documents.files import as_document, check_encodable, load
from quoth.documents.folders import walk
from quoth.documents.pages import own_metadata, unread_parts
from quoth.errors import InputError
from quoth.retrievers.filters import is_under, plain
from quoth.retrievers.index.entries import Card, Entry
from quoth.retrievers.index.folder import Folder
from quoth.storage import digest, write_whole

_STAMPS = "stamps.json"
# Some file systems keep times to two seconds, so a file this fresh may change again under the same stamp.
_SETTLED_NS = 2_000_000_000


class Report(BaseModel):
    """What one `add` did. All but `passages` count documents, and `documents` and `passages` are the index's totals."""

    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    removed: int = 0
    skipped: list[str] = Field(default_factory=list)
    warnings: list[str] = Field(default_factory=list)
    documents: int = 0
    passages: int = 0


@dataclass
class Plan:
    gone: list[Card] = field(default_factory=list)
    # Each with the Document, or the file that is still to be read.
    wanted: list[tuple[Card, Document | Path]] = field(default_factory=list)
    report: Report = field(default_factory=Report)

    def entry(self, card: Card, given: Document | Path) -> Entry | None:
        """None for a file that cannot be read, which is reported."""
        try:
            document = load(given) if isinstance(given, Path) else given
        except InputError as error:
            self.report.skipped.append(str(error))
            return None
        self.report.warnings += unread_parts(document)
        return Entry.of(card, document)


def checked(items: Sequence[object]) -> list[Document | Path]:
    """Refuse bad input before anything is written. A str is text, never a path."""
    found = [Path(item) if isinstance(item, os.PathLike) else as_document(item, n) for n, item in enumerate(items, 1)]
    for item in found:
        if isinstance(item, Path) and not os.path.exists(item):  # noqa: PTH110 - Path.exists() raises on a long name
            raise InputError(f"{item}: no such file or folder.")
        if isinstance(item, Document):
            check_encodable(
                json.dumps([item.id, item.metadata], ensure_ascii=False, default=str, skipkeys=True), "metadata"
            )
    ids = Counter(item.id for item in found if isinstance(item, Document) and item.id)
    if twice := [id for id, count in ids.items() if count > 1]:
        raise InputError(f"two documents have the id {twice[0]!r}.")
    return found


class Planner:
    """`labels` is the metadata given with the items. With None, a file keeps what it or its folder was given."""

    def __init__(self, folder: Folder, cards: Sequence[Card], labels: dict[str, Any] | None, is_shared: bool) -> None:
        self._folder, self._labels, self._is_shared = folder, labels, is_shared
        self._known = {card.slot: card for card in cards}
        self._files = [card for card in cards if card.kind == "file"]
        self._labelled = {card.labelled: card.labels for card in self._files if card.labelled}
        self._stamps: dict[str, list[Any]] = {}
        with suppress(OSError, ValueError, TypeError):
            self._stamps = dict(json.loads((folder.path / _STAMPS).read_bytes()))
        self._seen: set[str] = set()
        self._plan = Plan()

    def plan(self, items: Sequence[Document | Path]) -> Plan:
        before, gone = dict(self._stamps), dict[str, Card]()
        for path in (item for item in items if isinstance(item, Path)):
            gone |= {card.slot: card for card in self._path(path)}
        gone |= {card.slot: card for card in self._documents([item for item in items if isinstance(item, Document)])}
        self._plan.gone = [card for slot, card in gone.items() if slot not in self._seen]
        for card in self._plan.gone:
            self._stamps.pop(card.name, None)
        self._warn_of_twins()
        if self._stamps != before:
            write_whole(self._folder.path / _STAMPS, json.dumps(self._stamps).encode())
        return self._plan

    def _warn_of_twins(self) -> None:
        """As when a project is copied with its index. Two folders that were each given as "docs" look the same."""
        left = self._seen | {card.slot for card in self._plan.gone}
        others = {card.source: card.name for card in self._files if card.slot not in left}
        twins = [str(given) for _, given in self._plan.wanted if isinstance(given, Path) and str(given) in others]
        if twins:
            self._plan.report.warnings.append(
                f"{len(twins)} of these files are also in the index from another folder, as {twins[0]} is from "
                f"{others[twins[0]]}. If those are out of date, forget them with `quoth index FOLDER --remove`."
            )

    def _want(self, card: Card, given: Document | Path) -> None:
        if card.slot in self._seen:
            return
        self._seen.add(card.slot)
        old = self._known.get(card.slot)
        if old and (old.fingerprint, digest(old.labels)) == (card.fingerprint, digest(card.labels)):
            self._plan.report.unchanged += 1
        else:
            self._plan.wanted.append((card, given))
            for name in sorted(old.labels.keys() - card.labels.keys()) if old else ():
                warning = f"Some documents lost their {name!r}, because new metadata replaces all of the old."
                self._plan.report.warnings += [warning] * (warning not in self._plan.report.warnings)

    def _path(self, path: Path) -> list[Card]:
        """Want the files at `path`, and return the cards that it accounts for."""
        closed: list[OSError] = []
        top = absolute(path)
        for file in sorted(walk(path, closed.append, self._folder.path)) if path.is_dir() else [path]:
            try:
                check_encodable(str(file), f"{ascii(str(file))[1:-1]}: the name")
                name = str(top / file.relative_to(path))
                labelled, labels = self._labels_of(name, top)
                card = Card(
                    name=name, kind="file", fingerprint=self._hash(file, name), labels=labels, labelled=labelled
                )
                self._want(card, file)
            except InputError as error:
                self._plan.report.skipped.append(str(error))
            except OSError as error:
                self._plan.report.skipped.append(f"{file}: {(error.strerror or str(error)).lower()}.")
        self._plan.report.skipped += [f"{error.filename}: {str(error.strerror).lower()}." for error in closed]
        # What a folder holds is not known to be gone while the folder cannot be listed.
        kept = [str(top / Path(error.filename).relative_to(path)) for error in closed]
        under = [card for card in self._files if _is_within(card.name, str(top)) or self._has_moved(card, path)]
        return [card for card in under if not any(_is_within(card.name, folder) for folder in kept)]

    def _has_moved(self, card: Card, path: Path) -> bool:
        """As when a project is moved with its index. On a server, the file may be another machine's."""
        return not self._is_shared and is_under(card.source, str(path)) and not os.path.lexists(card.name)

    def _labels_of(self, name: str, top: Path) -> tuple[str | None, dict[str, Any]]:
        if self._labels is not None:
            return str(top), self._labels
        if old := self._known.get(Card(name=name, kind="file", fingerprint="").slot):
            return old.labelled, old.labels
        nearest = next((str(place) for place in Path(name).parents if str(place) in self._labelled), None)
        return nearest, self._labelled[nearest] if nearest else {}

    def _hash(self, file: Path, name: str) -> str:
        found = file.stat()
        # Reading a pipe would wait for ever.
        if not file.is_file():
            raise InputError(f"{file}: not an ordinary file.")
        stamp = [found.st_size, found.st_mtime_ns, found.st_ctime_ns]
        if self._stamps.get(name, [])[:3] == stamp:
            return str(self._stamps[name][3])
        with file.open("rb") as stream:
            fingerprint = hashlib.file_digest(stream, "sha256").hexdigest()
        if time.time_ns() - found.st_ctime_ns > _SETTLED_NS:
            self._stamps[name] = [*stamp, fingerprint]
        return fingerprint

    def _documents(self, documents: Sequence[Document]) -> Iterator[Card]:
        """Those with one source and the same metadata are the parts of one thing, and replace its former parts."""
        labels, parts = self._labels or {}, Counter[str]()
        for document in documents:
            fingerprint = digest(document.page_content, plain(document.metadata))
            group = digest(plain(own_metadata(document) | labels))
            if document.id:
                self._want(Card(name=document.id, kind="id", fingerprint=fingerprint, labels=labels), document)
                continue
            name = f"{group}/{parts[group]}" if document.metadata.get("source") else digest(fingerprint, labels)
            parts[group] += bool(document.metadata.get("source"))
            self._want(Card(name=name, kind="text", fingerprint=fingerprint, labels=labels), document)
        return (card for card in self._known.values() if card.kind == "text" and parts[card.name.partition("/")[0]])


def named(cards: Sequence[Card], item: object) -> list[Card]:
    """The documents that `remove` means: by id or source, or all at or under a path."""
    if isinstance(item, Document):
        if item.id or not item.metadata.get("source"):
            fingerprint = digest(item.page_content, plain(item.metadata))
            return [
                c for c in cards if ((c.kind, c.name) == ("id", item.id) if item.id else c.fingerprint == fingerprint)
            ]
        group = digest(plain(own_metadata(item)))
        return [card for card in cards if card.kind == "text" and card.name.startswith(group)]
    if isinstance(item, os.PathLike):
        top = str(absolute(Path(item)))
        return [c for c in cards if (_is_within(c.name, top) if c.kind == "file" else c.source == os.fspath(item))]
    if not isinstance(item, str):
        raise InputError(f"expected a source, an id, a Path or a Document, not {type(item).__name__}.")
    return [card for card in cards if item == card.source or (card.kind != "text" and item == card.name)]


def absolute(path: Path) -> Path:
    """Links are not followed: one that is pointed at each new release still names the same documents."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def _is_within(name: str, top: str) -> bool:
    return name == top or name.startswith(top.rstrip(os.sep) + os.sep)
