"""The folders that Quoth stores work in: private, with one writer at a time, and never half changed."""

import os
import re
import shutil
from collections.abc import Container, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from quoth.errors import InputError, UnwritableError, cause_of
from quoth.storage import write_whole


@contextmanager
def writing(place: object) -> Iterator[None]:
    """Report a full disk or a missing permission as the fault of `place`."""
    try:
        yield
    except OSError as error:
        raise UnwritableError(f"{place}: cannot be written to ({cause_of(error)}).") from error


def locked(lock: Path, if_taken: str) -> AbstractContextManager[object]:
    """Create the lock's folder for its user alone. The system releases the lock however its process ends."""
    lock.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        return FileLock(lock).acquire(blocking=False)
    except Timeout:
        raise InputError(if_taken) from None


def publish(manifest: Path, content: bytes, versions: Iterable[Path]) -> None:
    """Make the subfolders `versions` count: they reach the disk, and then one rename replaces the manifest."""
    for file in (file for version in versions for file in files_of(version)):
        with file.open("r+b") as stream:
            os.fsync(stream.fileno())
    write_whole(manifest, content)


def remove_versions(folder: Path, pattern: str, but: Container[str | None]) -> None:
    for old in folder.iterdir():
        if re.fullmatch(pattern, old.name) and old.name not in but:
            shutil.rmtree(old, ignore_errors=True)


def files_of(version: Path) -> list[Path]:
    return sorted(file for file in version.rglob("*") if file.is_file())
