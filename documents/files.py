"""Turn a file, or whatever `documents` may hold, into a LangChain Document."""

import hashlib
import io
import os
import re
from functools import partial
from importlib import import_module
from pathlib import Path, PurePath
from typing import IO

from langchain_core.documents import Document

from quoth.documents.blocks import MAX_DOCUMENT_SIZE, check_size
from quoth.documents.pages import ORIGINAL, Contents, bound
from quoth.errors import InputError, at
from quoth.rows import read_text

# Raise it when a file would be read differently, so that an index reads its files again.
READING = 2
MAX_MARKUP_BYTES = 100_000_000
MAX_BINARY_BYTES = 2_000_000_000
# The modules in `formats`. A file with any other suffix is text.
_FORMATS = {
    suffix: format
    for format, suffixes in {
        "pdf": ".pdf",
        "word": ".docx .docm .dotx",
        "excel": ".xlsx .xlsm .xltx",
        "rtf": ".rtf",
        "mail": ".eml",
        "html": ".html .htm .xhtml",
        "images": ".png .jpg .jpeg .tif .tiff .bmp .gif .webp",
    }.items()
    for suffix in suffixes.split()
}
# Some of these are valid UTF-8 and still not their own text.
_REFUSED = ".doc .odt .ods .odp .xls .ppt .pptx .pages .msg .mht .mhtml .heic .zip".split()
_STARTS = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:(?P<pdf>%PDF-\d)|(?P<rtf>\{\\rtf\d))")
_DEEPEST_ATTACHMENT = 10


def load(path: str | os.PathLike[str]) -> Document:
    """Read a file as a person sees it. Offsets in evidence refer to the `page_content` of the result."""
    file = Path(path)
    try:
        contents = _contents(file)
    except OSError as error:
        raise InputError(f"{file}: {(error.strerror or str(error)).lower()}.") from error
    document = (
        bound(contents.pages, str(file)) if contents.pages else Document(contents.text, metadata={"source": str(file)})
    )
    if contents.original:
        document.metadata[ORIGINAL] = contents.original
    if contents.faults:
        document.metadata.setdefault("unread", []).extend(f"{file}: {fault}." for fault in contents.faults)
    with at(str(file)):
        if not document.page_content.strip():
            causes = document.metadata.get("unread")
            raise InputError(f"no text could be read. {causes[0]}" if causes else "the file has no text.")
        check_size(len(document.page_content))
    return document


def is_plain_text(file: Path) -> bool:
    """Whether it is read as it stands."""
    try:
        with file.open("rb") as stream:
            return not _format(stream, file.name) and load(file).page_content == read_text(file)
    except (OSError, InputError):
        return False


def _contents(file: Path) -> Contents:
    # A pipe can be read only once, so it is not looked into.
    if file.is_file():
        with file.open("rb") as stream, at(str(file)):
            if format := _format(stream, file.name):
                if not (contents := _read(stream, file.name, format)).pages or format not in ("pdf", "images"):
                    return contents
                stream.seek(0)
                return contents._replace(original=[format, hashlib.file_digest(stream, "sha256").hexdigest()])
    text = read_text(file, max_bytes=MAX_DOCUMENT_SIZE)
    with at(str(file)):
        return _as_shown(text, file.name)


def _format(stream: IO[bytes], name: str) -> str | None:
    suffix, start = PurePath(name).suffix, _STARTS.match(stream.read(1024))
    if not start and suffix.lower() in _REFUSED:
        raise InputError(f"{suffix} files cannot be read; save it as PDF, DOCX, XLSX or plain text in UTF-8.")
    return start.lastgroup if start else _FORMATS.get(suffix.lower())


def _read(stream: IO[bytes], name: str, format: str, depth: int = 0) -> Contents:
    size, limit = (
        stream.seek(0, os.SEEK_END),
        MAX_MARKUP_BYTES if format in ("html", "rtf", "mail") else MAX_BINARY_BYTES,
    )
    if not 0 < size <= limit:
        raise InputError(f"larger than the limit of {limit // 1_000_000:,} MB." if size else "the file is empty.")
    stream.seek(0)
    read = import_module(f"quoth.documents.formats.{format}").read
    contents: Contents = read(stream, partial(_attachment, depth=depth + 1) if format == "mail" else name)
    return contents


def _attachment(stream: IO[bytes], name: str, depth: int) -> Contents:
    if depth > _DEEPEST_ATTACHMENT:
        raise InputError("attachments are nested too deeply.")
    if format := _format(stream, name):
        return _read(stream, name, format, depth)
    stream.seek(0)
    try:
        return _as_shown(io.TextIOWrapper(stream, "utf-8-sig").read(), name)
    except ValueError as error:
        raise InputError("it is not UTF-8 text, nor of a kind that can be read.") from error


def _as_shown(text: str, name: str) -> Contents:
    from quoth.documents.formats import delimited
    from quoth.documents.formats.text import markdown, plain

    readers = {".csv": delimited.as_table, ".tsv": delimited.as_table, ".md": markdown, ".markdown": markdown}
    return Contents(readers.get(PurePath(name).suffix.lower(), plain)(text))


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
