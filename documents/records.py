"""The files and texts that make up one record."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from langchain_core.documents import Document

from quoth.documents.files import as_document
from quoth.documents.folders import load_all
from quoth.documents.pages import source_of
from quoth.errors import InputError
from quoth.reviews import AuditedFile

Source = str | os.PathLike[str] | Document


@dataclass(frozen=True)
class Record:
    name: str
    documents: tuple[Document, ...]
    files: tuple[AuditedFile, ...]

    @classmethod
    def of(cls, given: "Source | Sequence[Source] | Record", name: str | None = None) -> "Record":
        """Load texts, files, folders and Documents. A str is text, never a path."""
        if isinstance(given, Record):
            return given
        documents: list[Document] = []
        files, names = [], []
        for number, item in enumerate(listed(given), 1):
            for document in expanded(item, number):
                source = source_of(document, len(documents))
                files.append(AuditedFile(source=source, sha256=_hash(document, isinstance(item, os.PathLike))))
                documents.append(document)
            names.append(os.fspath(item) if isinstance(item, os.PathLike) else files[-1].source)
        return cls(name or ", ".join(names), tuple(documents), tuple(files))


def listed(given: object) -> Sequence[object]:
    items = given if isinstance(given, list | tuple) else [given]
    if not items:
        raise InputError("there is no document to read; give `document` or `documents`.")
    return items


def expanded(item: object, number: int) -> list[Document]:
    """The `number`th item of `documents`, of which a folder gives several."""
    return load_all(item) if isinstance(item, os.PathLike) else [as_document(item, number)]


def _hash(document: Document, was_loaded: bool) -> str:
    # A pipe cannot be read again.
    if was_loaded and (file := Path(document.metadata["source"])).is_file():
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    return hashlib.sha256(document.page_content.encode()).hexdigest()
