"""The tables of the review page's SQLite file, and the way to them from each earlier format."""

import json
import sqlite3
from pathlib import Path

from quoth.errors import UnavailableError
from quoth.reviews import Correction
from quoth.web.review_page.stored_review import StoredReview
from quoth.web.trail import wordings

_APPLICATION = int.from_bytes(b"Quot")
_OF_RECORD = "REFERENCES records ON DELETE CASCADE"
# What each format added.
_STEPS = (
    (
        "CREATE TABLE records (id TEXT PRIMARY KEY, state TEXT NOT NULL)",
        f"CREATE TABLE texts (record TEXT PRIMARY KEY {_OF_RECORD}, documents TEXT NOT NULL)",
        f"CREATE TABLE corrections (number INTEGER PRIMARY KEY, record TEXT NOT NULL {_OF_RECORD},"
        " question TEXT NOT NULL, time TEXT NOT NULL, change TEXT NOT NULL)",
        "CREATE INDEX corrections_by_record ON corrections (record)",
        f"PRAGMA application_id = {_APPLICATION}",
    ),
    (
        f"CREATE TABLE originals (record TEXT NOT NULL {_OF_RECORD}, document INTEGER NOT NULL,"
        " format TEXT NOT NULL, content BLOB NOT NULL, PRIMARY KEY (record, document))",
        # It follows from the others, and lets a long queue be sorted without opening each record.
        f"CREATE TABLE summaries (record TEXT PRIMARY KEY {_OF_RECORD}, number INTEGER NOT NULL, filter TEXT,"
        " name TEXT NOT NULL, checklist TEXT NOT NULL, decision TEXT, to_check INTEGER NOT NULL,"
        " waiting INTEGER NOT NULL, blocking TEXT NOT NULL)",
    ),
)
FORMAT = len(_STEPS)


def prepare(db: sqlite3.Connection, file: Path) -> None:
    """In a transaction of its own, so that a file has one format or the other whatever stops it."""
    if _format(db, file) == FORMAT:
        return
    db.execute("BEGIN IMMEDIATE")
    for step in _STEPS[_format(db, file) :]:
        for statement in step:
            db.execute(statement)
    for (id,) in db.execute("SELECT id FROM records").fetchall():
        summarise(db, read(db, id))
    db.execute(f"PRAGMA user_version = {FORMAT}")
    db.execute("COMMIT")


def read(db: sqlite3.Connection, id: str) -> StoredReview:
    stored = StoredReview.model_validate_json(db.execute("SELECT state FROM records WHERE id = ?", (id,)).fetchone()[0])
    changes = db.execute("SELECT change FROM corrections WHERE record = ? ORDER BY number", (id,))
    stored.audit.corrections = [Correction.model_validate_json(change) for (change,) in changes]
    return stored


def write(db: sqlite3.Connection, stored: StoredReview) -> None:
    """All but its corrections."""
    state = stored.model_dump_json(exclude={"audit": {"corrections"}})
    db.execute("INSERT INTO records VALUES (?1, ?2) ON CONFLICT (id) DO UPDATE SET state = ?2", (stored.id, state))
    summarise(db, stored)


def summarise(db: sqlite3.Connection, stored: StoredReview) -> None:
    review = stored.review()
    blocking = json.dumps(list(map(wordings(review).__getitem__, stored.blocking(review))))
    counts = len(review.needs_review), len(review.waiting)
    db.execute(
        "REPLACE INTO summaries SELECT id, rowid, ?, ?, ?, ?, ?, ?, ? FROM records WHERE id = ?",
        (stored.filter, stored.name, review.checklist, review.decision, *counts, blocking, stored.id),
    )


def _format(db: sqlite3.Connection, file: Path) -> int:
    query = "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    application, version, tables = db.execute(query).fetchone()
    if tables and application != _APPLICATION:
        raise UnavailableError(f"{file}: is another program's database; set corrections to a new file.")
    if version > FORMAT:
        raise UnavailableError(f"{file}: has format {version}, from a newer Quoth; upgrade to open it.")
    return int(version) if tables else 0
