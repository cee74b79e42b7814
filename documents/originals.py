"""The file behind a PDF's or an image's text, and its pages as a viewer shows them."""

import hashlib
import io
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from langchain_core.documents import Document

from quoth.documents.pages import ORIGINAL

# A letter page at 130 dots an inch, in which a form's small print can be read.
_PIXELS = 1_600_000
MEDIA_TYPE = "image/webp"


class Original(NamedTuple):
    """`format` is a module in `formats`."""

    format: str
    content: bytes

    @classmethod
    def of(cls, document: Document) -> "Original | None":
        """None for a file with no pages, and for one that has gone or changed since it was read."""
        match document.metadata.get(ORIGINAL), Path(str(document.metadata.get("source"))):
            case ["pdf" | "images" as format, sha256], file:
                try:
                    content = file.read_bytes() if file.is_file() else b""
                except OSError:
                    return None
                return cls(format, content) if hashlib.sha256(content).hexdigest() == sha256 else None
        return None

    def picture(self, page: int) -> bytes:
        """`page` counts from 1. Raises InputError if it is damaged or not there."""
        shown = import_module(f"quoth.documents.formats.{self.format}").shown
        shown(io.BytesIO(self.content), page - 1, _PIXELS).save(saved := io.BytesIO(), "WEBP", quality=60, method=1)
        return saved.getvalue()
