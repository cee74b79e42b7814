"""The cache folder: private to its user, versioned, and written atomically."""

import hashlib
import json
import logging
import os
import secrets
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from quoth.errors import ConfigError, cause_of

FORMAT = 1
# The folders of the cache whose content comes from users' text.
REPLIES, FEEDBACK = "replies", "feedback"

logger = logging.getLogger("quoth")


def private_folder(cache_dir: Path, name: str) -> Path:
    """Create the folder `name` of the cache, readable by this user alone."""
    try:
        for folder in (cache_dir, cache_dir / name):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ConfigError(
            f"{cache_dir}: cannot be used as the cache folder ({cause_of(error)}); set QUOTH_CACHE_DIR."
        ) from error
    return cache_dir / name


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def write_whole(file: Path, content: bytes | Iterable[bytes], mode: int = 0o666) -> None:
    """The file appears whole or not at all. For a folder that has one writer at a time."""
    draft = file.with_name(f".{file.name}.partial")
    try:
        # A killed writer's draft is not reused: in a shared folder it could be a link, or open to others.
        draft.unlink(missing_ok=True)
        with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as stream:
            stream.writelines([content] if isinstance(content, bytes) else content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def append_whole(file: Path, content: bytes) -> None:
    """What fits of `content` on a full disk is taken off again, lest a later line be joined to it."""
    size = file.stat().st_size
    try:
        with file.open("ab") as stream:
            stream.write(content)
    except OSError:
        os.truncate(file, size)
        raise


def clear(cache_dir: Path) -> int:
    """Remove cached replies and feedback, keep the models, and return the number of entries removed."""
    folders = [cache_dir / name for name in (REPLIES, FEEDBACK) if (cache_dir / name).is_dir()]
    count = sum(1 for folder in folders for _ in folder.glob("*.json"))
    for folder in folders:
        shutil.rmtree(folder)
    return count


class Store:
    """JSON values by digest, a file each, so that threads and processes need no lock.

    Every entry can be computed again, so a damaged one is a miss and a failed write is only logged.
    """

    def __init__(self, cache_dir: Path, name: str) -> None:
        self._folder = private_folder(cache_dir, name)
        self._said: set[str] = set()

    def get(self, key: str) -> Any:
        try:
            entry = json.loads((self._folder / f"{key}.json").read_bytes())
            if entry["format"] > FORMAT:
                self._warn(f"The cache in {self._folder} has entries of a newer Quoth, which are computed again.")
            return entry["value"] if entry["format"] == FORMAT else None
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def put(self, key: str, value: object) -> None:
        draft = self._folder / f"{secrets.token_hex(8)}.partial"
        try:
            self._folder.mkdir(mode=0o700, exist_ok=True)  # `clear` may have run since the start
            draft.touch(mode=0o600)
            draft.write_text(json.dumps({"format": FORMAT, "value": value}))
            draft.replace(self._folder / f"{key}.json")
        except OSError as error:
            self._warn(f"Could not write to the cache in {self._folder}: {error.strerror}")
            with suppress(OSError):
                draft.unlink()

    def _warn(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            logger.warning("%s", message)
