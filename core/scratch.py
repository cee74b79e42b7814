"""Working copies of users' data. They stay in the private cache folder, and the next user of it clears up a kill."""

import os
import secrets
import shutil
import weakref
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from quoth.storage import private_folder

_FOLDER = "scratch"


class Scratch:
    """A folder that lasts until it is closed or dropped. A lock beside it shows that its process is alive."""

    def __init__(self, cache_dir: Path) -> None:
        sweep(cache_dir)
        self.path = private_folder(cache_dir, _FOLDER).absolute() / secrets.token_hex(8)
        (lock := _lock(self.path)).acquire()
        self.close = weakref.finalize(self, _remove, self.path, lock, os.getpid())
        self.path.mkdir(mode=0o700)


def sweep(cache_dir: Path) -> None:
    """Remove the folders of processes that died."""
    for folder in (cache_dir / _FOLDER).glob("*/"):
        with suppress(Timeout):
            (lock := _lock(folder)).acquire(blocking=False)
            _remove(folder, lock, os.getpid())


def _lock(folder: Path) -> BaseFileLock:
    return FileLock(folder.with_suffix(".lock"), thread_local=False)


def _remove(folder: Path, lock: BaseFileLock, owner: int) -> None:
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)
        lock.release()
        Path(lock.lock_file).unlink(missing_ok=True)
