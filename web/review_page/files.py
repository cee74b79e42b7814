"""A stored record's documents. Those of a run are read from the disk when they are first wanted, and then kept."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from langchain_core.documents import Document

from quoth.documents import Record
from quoth.documents.originals import Original
from quoth.errors import InputError
from quoth.web.review_page.store import Originals, ReviewStore
from quoth.web.review_page.stored_review import StoredReview


def documents_of(store: ReviewStore, id: str) -> list[Document]:
    if documents := store.documents(id):
        return documents
    stored = store.get(id)
    if not stored.audit.files:
        return []
    record = Record.of([Path(stored.folder or "", file.source) for file in stored.audit.files])
    _require_unchanged(stored, record)
    originals = originals_of(record.documents)
    for document, file in zip(record.documents, stored.audit.files, strict=True):
        document.metadata["source"] = file.source
    store.add_text(id, record.documents, originals)
    return list(record.documents)


class Recent:
    """The page asks for a long record a few sheets at a time, so the last few stay parsed."""

    def __init__(self, store: ReviewStore) -> None:
        self._store, self._parsed = store, lru_cache(maxsize=4)(lambda id: documents_of(store, id))
        self.forget = self._parsed.cache_clear

    def documents(self, id: str) -> Sequence[Document]:
        # It raises for one that has been deleted, or given to another filter.
        self._store.pictured(id)
        return self._parsed(id)


def originals_of(documents: Sequence[Document]) -> Originals:
    return {number: found for number, document in enumerate(documents) if (found := Original.of(document))}


def _require_unchanged(stored: StoredReview, record: Record) -> None:
    for was, now in zip(stored.audit.files, record.files, strict=False):
        if was.sha256 != now.sha256:
            raise InputError(f"{was.source}: it has changed since the run; run that again.")
    for piece in (piece for answer in stored.answers.values() for piece in answer.evidence):
        if record.documents[piece.document].page_content[piece.start : piece.end] != piece.text:
            raise InputError(f"{piece.source}: this version of Quoth reads it otherwise than the run did.")
