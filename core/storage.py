"""The cache folder: private to its user, versioned, and written atomically."""

import hashlib
import json
import logging
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from quoth.errors import ConfigError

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
            f"{cache_dir}: cannot be used as the cache folder ({error.strerror}); set QUOTH_CACHE_DIR."
        ) from error
    return cache_dir / name


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def write_whole(file: Path, content: bytes) -> None:
    """The file appears whole or not at all. For a folder that has one writer at a time."""
    draft = file.with_name(f".{file.name}.partial")
    with draft.open("wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
    draft.replace(file)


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

    def get(self, key: str) -> Any:
        try:
            entry = json.loads((self._folder / f"{key}.json").read_bytes())
            return entry["value"] if entry["format"] == FORMAT else None
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def put(self, key: str, value: object) -> None:
        try:
            self._folder.mkdir(mode=0o700, exist_ok=True)  # `clear` may have run since the start
            handle, draft = tempfile.mkstemp(dir=self._folder, suffix=".partial")
            with os.fdopen(handle, "w", encoding="utf-8") as file:
                json.dump({"format": FORMAT, "value": value}, file)
            Path(draft).replace(self._folder / f"{key}.json")
        except OSError as error:
            logger.warning("Could not write to the cache in %s: %s", self._folder, error.strerror)
