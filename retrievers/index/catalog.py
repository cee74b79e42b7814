"""The documents and passages of some segments, in SQLite."""

import json
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from langchain_core.documents import Document

from quoth.documents.pages import pages_at
from quoth.documents.spans import Span
from quoth.retrievers import identity
from quoth.retrievers.identity import Identity, identity_of
from quoth.retrievers.index.entries import Card, Entry, Stored
from quoth.retrievers.terms import search_terms

FILE = "catalog.sqlite3"
# A draft that is interrupted is thrown away, so it needs no journal. Forgotten text is overwritten.
# Keys are hashes, so writes are scattered and need a large cache.
_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA secure_delete = ON;
PRAGMA cache_size = -200000;
CREATE TABLE IF NOT EXISTS cards (key TEXT PRIMARY KEY, slot TEXT UNIQUE, card TEXT, title TEXT, metadata TEXT);
CREATE TABLE IF NOT EXISTS texts (key TEXT PRIMARY KEY, page_map TEXT, text TEXT);
CREATE TABLE IF NOT EXISTS passages (
    key TEXT, number INTEGER, start INTEGER, end INTEGER, page INTEGER, heading TEXT, text TEXT, terms TEXT,
    UNIQUE (key, number)
);
CREATE TABLE IF NOT EXISTS tokens (key TEXT, number INTEGER, vectors BLOB, UNIQUE (key, number));
CREATE TABLE IF NOT EXISTS identities (key TEXT PRIMARY KEY, identity TEXT);
CREATE INDEX IF NOT EXISTS names ON cards (json_extract(card, '$.kind'), json_extract(card, '$.name'));
"""
_TABLES = ("cards", "texts", "passages", "tokens", "identities")
_ALL_CARDS = "SELECT card FROM cards ORDER BY key"
_OF_KIND = "SELECT card FROM cards WHERE json_extract(card, '$.kind') = ?"
_PASSAGE = """
SELECT key, number, start, end, text, title, heading, page, metadata FROM passages JOIN cards USING (key)
WHERE key = ? AND number = ?
"""


class Catalog:
    """Safe to read from several threads. A draft has one folder, and only a draft can be written to."""

    def __init__(self, folders: Sequence[Path], *, is_draft: bool = False) -> None:
        mode = "mode=rwc" if is_draft else "immutable=1"
        addresses = [f"{(folder / FILE).absolute().as_uri()}?{mode}" for folder in folders]
        self._dbs = [sqlite3.connect(address, uri=True, check_same_thread=False) for address in addresses]
        self._lock = threading.Lock()
        if is_draft:
            self._db.executescript(_SCHEMA)
            if self.is_outdated:
                self._db.execute("DELETE FROM identities")
                self._put_identities(self.identities())
                self._db.execute(f"PRAGMA user_version = {identity.VERSION}")

    @property
    def is_outdated(self) -> bool:
        """It has no identities, or those of an earlier release. Nor can its cards be looked up by name."""
        return any(version != identity.VERSION for (version,) in self._rows("PRAGMA user_version"))

    def cards(self, kind: str | None = None) -> list[Card]:
        return _cards(self._rows(f"{_OF_KIND} ORDER BY key", kind) if kind else self._rows(_ALL_CARDS))

    def namesakes(self, cards: Iterable[Card]) -> list[Card]:
        """Those of the same name, and the other parts of a text of which one is given."""
        ranges = {
            (card.kind, *((group, f"{group}0") if card.kind == "text" else (card.name, card.name)))
            for card in cards
            for group in [card.name.partition("/")[0]]
        }
        query = f"{_OF_KIND} AND json_extract(card, '$.name') BETWEEN ? AND ?"
        return _cards(row for own in sorted(ranges) for row in self._rows(query, *own))

    def count(self, table: str) -> int:
        return sum(count for (count,) in self._rows(f"SELECT count(*) FROM {table}"))

    def holds(self, key: str) -> bool:
        return bool(self._rows("SELECT 1 FROM cards WHERE key = ?", key))

    def identities(self) -> dict[str, Identity]:
        """By key, without those that are empty."""
        if not self.is_outdated:
            rows = self._rows("SELECT key, identity FROM identities")
            return {key: Identity.restored(json.loads(fields)) for key, fields in rows}
        described = self._rows("SELECT key, metadata FROM cards")
        found = ((key, identity_of(self.text(key), json.loads(metadata))) for key, metadata in described)
        return {key: own for key, own in found if any(own)}

    def sizes(self) -> list[tuple[str, int, int]]:
        """Each document's key, passages and characters. Passages are numbered through them in this order."""
        return self._rows(
            "SELECT key, json_extract(card, '$.passages'), json_extract(card, '$.characters') FROM cards ORDER BY key"
        )

    def metadata(self) -> list[dict[str, Any]]:
        return [json.loads(found) for (found,) in self._rows("SELECT metadata FROM cards ORDER BY key")]

    def passage(self, key: str, number: int) -> Stored:
        [(key, number, start, end, *rest, metadata)] = self._rows(_PASSAGE, key, number)
        text, title, heading, page = rest
        return Stored(key, number, Span(start, end), text, title, heading, page, json.loads(metadata))

    def page_map(self, key: str) -> dict[str, Any]:
        return dict(json.loads(self._rows("SELECT page_map FROM texts WHERE key = ?", key)[0][0]))

    def text(self, key: str) -> str:
        return str(self._rows("SELECT text FROM texts WHERE key = ?", key)[0][0])

    def entry(self, key: str) -> Entry:
        [(card, title, page_map, text)] = self._rows(
            "SELECT card, title, page_map, text FROM cards JOIN texts USING (key) WHERE key = ?", key
        )
        found = self._rows("SELECT start, end, heading FROM passages WHERE key = ? ORDER BY number", key)
        card = Card.model_validate_json(card)
        return Entry(card=card, text=text, title=title, page_map=json.loads(page_map), cuts=found)

    def document(self, key: str) -> Document:
        entry = self.entry(key)
        return Document(entry.text, metadata=entry.card.metadata | entry.page_map)

    def terms(self) -> Iterator[list[str]]:
        for (terms,) in self._db.execute("SELECT terms FROM passages ORDER BY key, number"):
            yield terms.split("\t")

    def tokens(self, key: str, number: int) -> bytes | None:
        """ColBERT's vectors, if the index has them."""
        found = self._rows("SELECT vectors FROM tokens WHERE key = ? AND number = ?", key, number)
        return found[0][0] if found else None

    def put(self, entry: Entry) -> None:
        card, db = entry.card, self._db
        db.execute(
            "INSERT INTO cards VALUES (?, ?, ?, ?, ?)",
            (card.key, card.slot, card.model_dump_json(), entry.title, json.dumps(card.metadata)),
        )
        db.execute("INSERT INTO texts VALUES (?, ?, ?)", (card.key, json.dumps(entry.page_map), entry.text))
        pages = pages_at(Document(entry.text, metadata=entry.page_map), [start for start, _, _ in entry.cuts])
        rows = [
            (card.key, number, start, end, page, heading, entry.text[start:end], "\t".join(search_terms(words)))
            for number, ((start, end, heading), page, words) in enumerate(
                zip(entry.cuts, pages, entry.searched(), strict=True)
            )
        ]
        db.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
        self._put_identities({card.key: identity_of(entry.text, card.metadata)})

    def absorb(self, folder: Path) -> None:
        """Take in all that another catalog holds."""
        self._db.commit()
        self._db.execute("ATTACH ? AS other", (f"{(folder / FILE).absolute().as_uri()}?immutable=1",))
        for table in _TABLES:
            self._db.execute(f"INSERT INTO main.{table} SELECT * FROM other.{table}")
        self._db.commit()
        self._db.execute("DETACH other")

    def drop(self, keys: Iterable[str]) -> None:
        for key in keys:
            for table in _TABLES:
                self._db.execute(f"DELETE FROM {table} WHERE key = ?", (key,))

    def erase_dropped(self) -> None:
        """A page that SQLite has rearranged may still hold a copy of a row that was overwritten elsewhere."""
        self._db.commit()
        self._db.execute("VACUUM")

    def without_tokens(self) -> list[tuple[str, int]]:
        return self._rows("SELECT key, number FROM passages EXCEPT SELECT key, number FROM tokens")

    def put_tokens(self, places: Sequence[tuple[str, int]], encode: Callable[[list[str]], list[bytes]]) -> None:
        vectors = encode([self.passage(*place).searched for place in places])
        rows = [(*place, found) for place, found in zip(places, vectors, strict=True)]
        self._db.executemany("INSERT INTO tokens VALUES (?, ?, ?)", rows)

    def close(self) -> None:
        for db in self._dbs:
            db.commit()
            db.close()
        self._dbs = []

    @property
    def _db(self) -> sqlite3.Connection:
        [only] = self._dbs
        return only

    def _put_identities(self, found: Mapping[str, Identity]) -> None:
        rows = [(key, json.dumps(own)) for key, own in found.items() if any(own)]
        self._db.executemany("INSERT INTO identities VALUES (?, ?)", rows)

    def _rows(self, query: str, *values: object) -> list[Any]:
        """Those of each segment in turn. A key is in only one."""
        with self._lock:
            return [row for db in self._dbs for row in db.execute(query, values).fetchall()]


def _cards(rows: Iterable[tuple[str]]) -> list[Card]:
    return [Card.model_validate_json(card) for (card,) in rows]
