"""The SQLite file that holds the records under review, their text, their pages and their corrections."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from langchain_core.documents import Document
from pydantic import TypeAdapter

from quoth.documents.originals import Original
from quoth.errors import UnavailableError, cause_of
from quoth.retrievers.filters import Filter
from quoth.web.review_page import tables
from quoth.web.review_page.stored_review import NotFoundError, StoredReview

# By the number of their document.
Originals = Mapping[int, Original]
# In the id of a run's record, it parts the record from the version of its files.
VERSION = "-"
_OUTDATED = " (outdated: its files have changed)"
_DOCUMENTS = TypeAdapter(list[tuple[str, dict[str, Any]]])
_OWN = "WITH own AS (SELECT * FROM summaries WHERE :filter IS NULL OR filter = :filter)"


class ReviewStore:
    """Safe between threads and processes. A call that returns is on the disk. The first record creates the file.

    With a `filter`, it holds only the records that were stored under that filter.
    """

    def __init__(self, file: Path, filter: Filter | None = None) -> None:
        self.file, self.filter = file, filter.spelling if filter else None

    def add(self, stored: StoredReview, documents: Sequence[Document], originals: Originals | None = None) -> None:
        with self._transaction("IMMEDIATE", creates=True) as db:
            stored.filter = self.filter
            tables.write(db, stored)
            _keep(db, stored.id, documents, originals or {})

    def add_new(self, reviews: Iterable[StoredReview]) -> int:
        """Without their text. One that is there already stays as people left it. Gives how many were new.

        An earlier version gives way, unless people have worked on it. Then its name says that it is outdated.
        """
        with self._transaction("IMMEDIATE", creates=True) as db:
            count = 0
            for stored in reviews:
                pattern = f"{stored.id.partition(VERSION)[0]}{VERSION}*"
                ids = [id for (id,) in db.execute("SELECT id FROM records WHERE id GLOB ?", (pattern,))]
                if stored.id not in ids:
                    for id in ids:
                        _outdate(db, tables.read(db, id))
                    stored.filter, count = self.filter, count + 1
                    tables.write(db, stored)
        return count

    def add_text(self, id: str, documents: Sequence[Document], originals: Originals) -> None:
        with self._transaction("IMMEDIATE", record=id) as db:
            _keep(db, id, documents, originals)

    def get(self, id: str) -> StoredReview:
        with self._transaction(record=id) as db:
            return tables.read(db, id)

    def newest(self, limit: int = -1) -> list[StoredReview]:
        return self.listed("SELECT record FROM own ORDER BY number DESC LIMIT :limit", limit=limit)

    def corrected(self) -> list[StoredReview]:
        """The one with the latest correction first."""
        return self.listed(
            "SELECT record FROM corrections AS c JOIN own USING (record) GROUP BY record ORDER BY max(c.number) DESC"
        )

    def listed(self, query: str, **values: object) -> list[StoredReview]:
        """Those whose ids `query` selects. To it, the table `own` has the summaries that the filter allows."""
        with self._transaction() as db:
            ids = db.execute(f"{_OWN} {query}", values | {"filter": self.filter}).fetchall()
            return [tables.read(db, id) for (id,) in ids]

    def rows(self, query: str, **values: object) -> list[Any]:
        with self._transaction() as db:
            return db.execute(f"{_OWN} {query}", values | {"filter": self.filter}).fetchall()

    def documents(self, id: str) -> list[Document]:
        """Empty for a run's record that has not been opened."""
        with self._transaction(record=id) as db:
            row = db.execute("SELECT documents FROM texts WHERE record = ?", (id,)).fetchone()
        return [
            Document(text, metadata=metadata) for text, metadata in _DOCUMENTS.validate_json(row[0] if row else "[]")
        ]

    def pictured(self, id: str) -> list[int]:
        """The documents whose files are kept."""
        with self._transaction(record=id) as db:
            return [number for (number,) in db.execute("SELECT document FROM originals WHERE record = ?", (id,))]

    def original(self, id: str, document: int) -> Original:
        with self._transaction(record=id) as db:
            query = "SELECT format, content FROM originals WHERE record = ? AND document = ?"
            if not (row := db.execute(query, (id, document)).fetchone()):
                raise NotFoundError("that file's pages are not stored.")
            return Original(*row)

    @contextmanager
    def changing(self, id: str) -> Iterator[StoredReview]:
        """Corrections are only ever added to."""
        with self._transaction("IMMEDIATE", record=id) as db:
            stored = tables.read(db, id)
            known = len(stored.audit.corrections)
            yield stored
            tables.write(db, stored)
            db.executemany(
                "INSERT INTO corrections VALUES (NULL, ?, ?, ?, ?)",
                [(id, c.question, c.time.isoformat(), c.model_dump_json()) for c in stored.audit.corrections[known:]],
            )

    def delete(self, id: str) -> None:
        """With its text, its pages and its corrections, whose bytes in the file are overwritten."""
        with self._transaction("IMMEDIATE", record=id) as db:
            db.execute("DELETE FROM records WHERE id = ?", (id,))

    @contextmanager
    def _transaction(
        self, kind: str = "DEFERRED", *, creates: bool = False, record: str | None = None
    ) -> Iterator[sqlite3.Connection]:
        """`record` is the id of the one that it is about. Another filter's is as if it were not there."""
        try:
            if creates:
                self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self.file.touch(mode=0o600)
            # Until the first record is stored, an empty database in memory answers.
            place = self.file if creates or (self.file.exists() and self.file.stat().st_size) else ":memory:"
            with closing(sqlite3.connect(place, timeout=30, isolation_level=None)) as db:
                # No write-ahead log: it would keep a deleted record's text.
                db.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA synchronous = EXTRA")
                tables.prepare(db, self.file)
                db.execute(f"BEGIN {kind}")
                own = f"{_OWN} SELECT 1 FROM own WHERE record = :id", {"filter": self.filter, "id": record}
                if record is not None and not db.execute(*own).fetchone():
                    raise NotFoundError("there is no such record; it may have been deleted.")
                yield db
                db.execute("COMMIT")
        except (sqlite3.Error, OSError) as error:
            raise UnavailableError(f"{self.file}: cannot be used for corrections ({cause_of(error)}).") from error


def _outdate(db: sqlite3.Connection, stored: StoredReview) -> None:
    if stored.audit.corrections or stored.audit.edits:
        stored.name = stored.name.removesuffix(_OUTDATED) + _OUTDATED
        tables.write(db, stored)
    else:
        db.execute("DELETE FROM records WHERE id = ?", (stored.id,))


def _keep(db: sqlite3.Connection, id: str, documents: Sequence[Document], originals: Originals) -> None:
    texts = _DOCUMENTS.dump_json([(one.page_content, one.metadata) for one in documents]).decode()
    db.execute("REPLACE INTO texts VALUES (?, ?)", (id, texts))
    db.executemany("REPLACE INTO originals VALUES (?, ?, ?, ?)", [(id, n, *one) for n, one in originals.items()])
