"""A data set's file, plain or in gzip, with messages that say where it is broken."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from quoth.errors import InputError, at
from quoth.rows import MAX_FILE_BYTES, parse_json, read_text


def text_of(file: Path) -> str:
    if file.suffix.lower() != ".gz":
        return read_text(file)
    try:
        with gzip.open(file, "rt", encoding="utf-8-sig") as stream:
            text = stream.read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise InputError(f"{file}: {getattr(error, 'strerror', None) or 'not UTF-8 text in gzip'}.") from error
    if len(text) > MAX_FILE_BYTES:
        raise InputError(f"{file}: larger than the limit of {MAX_FILE_BYTES // 1_000_000} MB.")
    return text


def json_of(file: Path, name: str) -> Any:
    text = text_of(file)
    with at(f"{file}: not a {name} file"):
        return parse_json(text)


@contextmanager
def shaped(place: str, expected: str) -> Iterator[None]:
    """Whatever goes wrong while a part of a file is taken apart means that it has another shape."""
    with at(place):
        try:
            yield
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            fault = f"`{error.args[0]}` is missing or unknown; " if isinstance(error, KeyError) else ""
            raise InputError(f"{fault}expected {expected}.") from error


def numbered(items: Any) -> Iterator[tuple[int, Any]]:
    """For use inside `shaped`."""
    if not isinstance(items, list):
        raise TypeError
    return enumerate(items, 1)


def texts(items: Any) -> list[str]:
    """For use inside `shaped`."""
    if not all(isinstance(item, str) for _, item in numbered(items)):
        raise TypeError
    return list(items)
