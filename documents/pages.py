"""A file's text as pages, and the page on which an offset lies."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from langchain_core.documents import Document

from quoth.errors import InputError

ORIGINAL = "original_file"
OWN_KEYS = ("page_starts", "unread", "scanned_pages", "word_boxes", ORIGINAL)
MAX_PAGES = 10_000


class Page(NamedTuple):
    text: str
    scanned: bool = False
    # Why the page, or a part of it, could not be read.
    fault: str | None = None
    # What parts it from the page before. A sentence or a table that goes on has no blank line in it.
    gap: str = "\n\n"
    # As `quoth.documents.boxes` packs them.
    word_boxes: str = ""


class Contents(NamedTuple):
    """What a reader makes of a file: its text, or else its pages, and what it could not read."""

    text: str = ""
    faults: Sequence[str] = ()
    pages: Sequence[Page] = ()
    # If its pages can be shown: its format, and the SHA-256 of its bytes.
    original: Sequence[str] = ()


def page_at(document: Document, offset: int) -> int | None:
    """The page, from 1, on which `offset` lies. None if the document has no valid `page_starts`."""
    return pages_at(document, [offset])[0]


def pages_at(document: Document, offsets: Iterable[int]) -> list[int | None]:
    starts = page_starts(document.metadata, len(document.page_content))
    return [bisect_right(starts, offset) or None for offset in offsets]


def page_starts(metadata: Mapping[str, Any], length: float = math.inf) -> Sequence[int]:
    """Empty if the metadata has none that are valid for a text of this length."""
    starts = metadata.get("page_starts")
    if not isinstance(starts, list | tuple) or not all(type(start) is int for start in starts):
        return []
    return starts if starts and starts[0] == 0 and all(a <= b for a, b in pairwise([*starts, length])) else []


def check_page_count(count: int) -> None:
    if count > MAX_PAGES:
        raise InputError(f"more than the limit of {MAX_PAGES:,} pages.")


def bound(pages: Sequence[Page], source: str) -> Document:
    """One Document of `pages`. An empty page starts where the next text does."""
    texts: list[str] = []
    starts: list[int] = []
    length = 0
    for number, page in enumerate(pages, 1):
        if page.text:
            texts += [page.gap if texts else "", page.text]
            starts += [length + len(texts[-2])] * (number - len(starts))
            length = starts[-1] + len(page.text)
    lists: dict[str, list[Any]] = {
        "unread": [f"{source}, page {number}: {page.fault}." for number, page in enumerate(pages, 1) if page.fault],
        "scanned_pages": [number for number, page in enumerate(pages, 1) if page.scanned and page.text],
        "word_boxes": [page.word_boxes for page in pages],
    }
    metadata: dict[str, Any] = {"source": source, "page_starts": starts + [length] * (len(pages) - len(starts))}
    return Document("".join(texts), metadata=metadata | {key: found for key, found in lists.items() if any(found)})


def unread_parts(document: Document) -> list[str]:
    """What could not be read of the file. A user's own metadata may use the same key for something else."""
    parts = document.metadata.get("unread")
    return parts if isinstance(parts, list) and all(isinstance(part, str) for part in parts) else []


def is_partly_read(document: Document, page: int | None) -> bool:
    return any(f", page {page}: " in part for part in unread_parts(document))


def is_scanned(document: Document, page: int | None) -> bool:
    scanned = document.metadata.get("scanned_pages")
    return isinstance(scanned, list) and page in scanned


def own_metadata(document: Document) -> dict[str, Any]:
    """The metadata without the page map, which would be repeated in every piece of evidence."""
    return {key: value for key, value in document.metadata.items() if not (key in OWN_KEYS and type(value) is list)}


def source_of(document: Document, position: int) -> str:
    return str(document.metadata.get("source") or document.id or f"document {position + 1}")


def with_source(document: Document, position: int) -> Document:
    """So that it keeps its name when it is parted from the others."""
    return document.model_copy(update={"metadata": document.metadata | {"source": source_of(document, position)}})
