"""Turn a file, or whatever `documents` may hold, into a LangChain Document."""

import os
from pathlib import Path

from langchain_core.documents import Document

from quoth.errors import InputError
from quoth.rows import read_text

MAX_DOCUMENT_SIZE = 20_000_000
# A PDF or RTF file can be valid UTF-8 and still not be its own text.
_NOT_PLAIN = {
    ".pdf",
    ".rtf",
    ".doc",
    ".docx",
    ".odt",
    ".xls",
    ".xlsx",
    ".png",
    ".jpg",
    ".jpeg",
    ".tif",
    ".tiff",
}


def load(path: str | os.PathLike[str]) -> Document:
    """Read a UTF-8 text file. Offsets in evidence refer to the `page_content` of the result."""
    file = Path(path)
    if file.suffix.lower() in _NOT_PLAIN and file.exists():
        raise InputError(f"{file}: {file.suffix} files cannot be read; save it as plain text in UTF-8.")
    return Document(read_text(file, max_bytes=MAX_DOCUMENT_SIZE), metadata={"source": str(file)})


def as_document(given: object, number: int) -> Document:
    """Check the `number`th item of `documents`. A str is text, never a path."""
    if isinstance(given, os.PathLike):
        return load(given)
    document = Document(given) if isinstance(given, str) else given
    if not isinstance(document, Document):
        raise InputError(f"document {number} must be text, a Path or a Document, not {type(given).__name__}.")
    if len(document.page_content) > MAX_DOCUMENT_SIZE:
        raise InputError(f"document {number} is longer than the limit of {MAX_DOCUMENT_SIZE:,} characters.")
    if not document.page_content.strip():
        raise InputError(f"document {number} is empty.")
    check_encodable(document.page_content, f"document {number}")
    return document


def check_encodable(text: str, name: str) -> None:
    """Refuse half of a surrogate pair, which JSON can spell but no tokenizer or provider accepts."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"{name} holds a broken character at position {error.start}.") from None
