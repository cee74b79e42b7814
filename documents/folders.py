"""A folder as one Document for each of its files."""

import errno
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from langchain_core.documents import Document

from quoth.documents.files import load
from quoth.errors import InputError
from quoth.progress import counted

MAX_FILES = 10_000
LEADS_OUT = "a link that leads out of its folder is not followed"
# Hidden files, Office's lock files, and what Windows and macOS hide without a dot.
_HIDDEN = re.compile(r"\.|~\$|(?:thumbs\.db|desktop\.ini|__macosx)\Z", re.IGNORECASE)
_CAUSES_SHOWN = 3
_MANY_FILES = 20


def load_all(path: str | os.PathLike[str], may_read: Callable[[Path], bool] = lambda file: True) -> list[Document]:
    """Read a file, or every file under a folder. Files that cannot be read are in the first one's `unread`."""
    folder = Path(path)
    if not os.path.isdir(folder):  # noqa: PTH112 - Path.is_dir() raises where it may not look
        return [load(folder)]
    documents: list[Document] = []
    unread: list[str] = []
    files = _listed(folder, unread)
    for file in counted(files, len(files), f"Reading {folder}") if len(files) >= _MANY_FILES else files:
        if not may_read(file):
            unread.append(f"{file}: a link to something that may not be read.")
            continue
        # Reading a pipe would wait for ever.
        if os.path.exists(file) and not file.is_file():  # noqa: PTH110
            unread.append(f"{file}: not an ordinary file.")
            continue
        try:
            documents.append(load(file))
        except InputError as error:
            unread.append(str(error))
    if not documents:
        more = f" And {len(unread) - _CAUSES_SHOWN} more." if len(unread) > _CAUSES_SHOWN else ""
        cause = f"no file in it can be read. {' '.join(unread[:_CAUSES_SHOWN])}{more}"
        raise InputError(f"{folder}: {cause if unread else 'the folder has no files, or only hidden ones.'}")
    if unread:
        documents[0].metadata.setdefault("unread", []).extend(unread)
    return documents


def _listed(folder: Path, unread: list[str]) -> list[Path]:
    def note(error: OSError) -> None:
        unread.append(f"{error.filename}: {(error.strerror or str(error)).lower()}.")

    files: list[Path] = []
    for file in walk(folder, note):
        files.append(file)
        if len(files) > MAX_FILES:
            raise InputError(f"{folder}: more than the limit of {MAX_FILES:,} files.")
    return sorted(files, key=lambda file: [_natural(part) for part in file.parts])


def walk(folder: Path, note: Callable[[OSError], None], *left_out: Path) -> Iterator[Path]:
    """The files under `folder` that are not hidden. `note` is told of each folder or link that is not read.

    A link that leads out may lead to another person's files. One to a folder inside adds nothing.
    """
    top, seen = folder.resolve(), {other.resolve() for other in left_out}

    def stays(path: Path) -> bool:
        if is_out := path.is_symlink() and leads_out(path, top):
            note(OSError(errno.EXDEV, LEADS_OUT, str(path)))
        return not is_out

    for parent, folders, files in os.walk(folder, onerror=note, followlinks=True):
        real = Path(parent).resolve()
        inside = real.relative_to(top).parts
        if real in seen or (inside != Path(parent).relative_to(folder).parts and not any(map(is_hidden, inside))):
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not is_hidden(name) and stays(Path(parent, name)))
        yield from filter(stays, (Path(parent, name) for name in files if not is_hidden(name)))


def leads_out(path: Path, folder: Path) -> bool:
    return not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def is_hidden(name: str) -> bool:
    return bool(_HIDDEN.match(name))


def _natural(name: str) -> tuple[list[str | int], str]:
    parts = re.split(r"(\d+)", re.sub(r"\.[a-z]+\Z", "", name.casefold()))
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name
