"""Turn a file, or whatever `documents` may hold, into a LangChain Document."""

import os
import re
from pathlib import Path

from langchain_core.documents import Document

from quoth.documents.pages import bound
from quoth.errors import InputError, at
from quoth.rows import read_text

MAX_DOCUMENT_SIZE = 20_000_000
MAX_HTML_BYTES = 100_000_000
MAX_BINARY_BYTES = 2_000_000_000
_KINDS = {
    suffix: kind
    for kind, suffixes in {
        "pdf": ".pdf",
        "docx": ".docx .docm .dotx",
        "html": ".html .htm .xhtml",
        "image": ".png .jpg .jpeg .tif .tiff .bmp .gif .webp",
    }.items()
    for suffix in suffixes.split()
}
# Some of these are valid UTF-8 and still not their own text.
_REFUSED = ".doc .rtf .odt .ods .odp .xls .xlsx .ppt .pptx .pages .msg .mht .mhtml .heic .zip".split()
_PDF_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-\d")


def load(path: str | os.PathLike[str]) -> Document:
    """Read a text, PDF, DOCX, HTML or image file. Offsets in evidence refer to the `page_content` of the result."""
    file = Path(path)
    try:
        kind = _kind(file)
        if kind == "text":
            return Document(read_text(file, max_bytes=MAX_DOCUMENT_SIZE), metadata={"source": str(file)})
        document, faults = _read_html(file) if kind == "html" else _read_binary(file, kind)
    except OSError as error:
        raise InputError(f"{file}: {(error.strerror or str(error)).lower()}.") from error
    if faults:
        document.metadata.setdefault("unread", []).extend(f"{file}: {fault}." for fault in faults)
    if not document.page_content:
        causes = document.metadata.get("unread")
        raise InputError(f"{file}: no text could be read. {causes[0]}" if causes else f"{file}: the file has no text.")
    if len(document.page_content) > MAX_DOCUMENT_SIZE:
        raise InputError(f"{file}: its text is longer than the limit of {MAX_DOCUMENT_SIZE:,} characters.")
    return document


def _kind(file: Path) -> str:
    suffix = file.suffix.lower()
    # A pipe can be read only once, so it is not looked into.
    if not file.is_file():
        return "text"
    with file.open("rb") as stream:
        if _PDF_START.match(stream.read(1024)):
            return "pdf"
    if suffix in _REFUSED:
        raise InputError(f"{file}: {file.suffix} files cannot be read; save it as PDF, DOCX or plain text in UTF-8.")
    return _KINDS.get(suffix, "text")


# Each reader is imported where it is used, so that a file pays only for its own libraries.
def _read_html(file: Path) -> tuple[Document, list[str]]:
    from quoth.documents.html import read_html

    markup = read_text(file, max_bytes=MAX_HTML_BYTES)
    with at(str(file)):
        text, faults = read_html(markup)
    return Document(text, metadata={"source": str(file)}), faults


def _read_binary(file: Path, kind: str) -> tuple[Document, list[str]]:
    with at(str(file)):
        size = file.stat().st_size
        if size == 0:
            raise InputError("the file is empty.")
        if size > MAX_BINARY_BYTES:
            raise InputError(f"larger than the limit of {MAX_BINARY_BYTES // 1_000_000:,} MB.")
        if kind == "docx":
            from quoth.documents.word import read_docx

            text, faults = read_docx(file)
            return Document(text, metadata={"source": str(file)}), faults
        if kind == "pdf":
            from quoth.documents.pdf import read_pdf

            pages, faults = read_pdf(file)
            return bound(pages, str(file)), faults
        from quoth.documents.images import read_image

        return bound(read_image(file, file.name), str(file)), []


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
