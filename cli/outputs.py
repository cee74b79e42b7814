"""The files that a command writes beside its standard output."""

import os
import tempfile
from collections import deque
from collections.abc import Iterable, Sequence
from pathlib import Path

from quoth.errors import InputError
from quoth.folders import writing
from quoth.storage import write_whole

_IN_MEMORY = 1_000_000


def check_writable(targets: Sequence[Path | None], inputs: Sequence[Path]) -> None:
    """Refuse now what would otherwise fail, or overwrite a record, after all the work is done."""
    wanted = [target for target in targets if target]
    for target in wanted:
        if target.is_dir():
            raise InputError(f"{target}: is a folder; give the name of a file.")
        if not os.access(target.parent, os.W_OK) or not target.parent.is_dir():
            raise InputError(f"{target}: its folder does not exist or cannot be written to.")
        for given in inputs:
            if target.resolve().is_relative_to(given.resolve()):
                harm = "be read as part of the record" if given.is_dir() else "overwrite an input"
                raise InputError(f"{target}: this would {harm}; write it elsewhere.")
    if len({target.resolve() for target in wanted}) < len(wanted):
        raise InputError(f"{wanted[0]}: is given for two outputs.")


def check_folder(folder: Path | None, inputs: Sequence[Path]) -> None:
    if folder and any(given.is_dir() and folder.resolve().is_relative_to(given.resolve()) for given in inputs):
        raise InputError(f"{folder}: this would be read as part of a record; write it elsewhere.")


def clear(targets: Sequence[Path | None]) -> None:
    """As the work begins, so that an earlier run's file cannot pass for that of one that was stopped."""
    for target in (target for target in targets if target and target.is_file() and not target.is_symlink()):
        with writing(target):
            target.unlink()


def write(target: Path | None, text: str | Iterable[str]) -> None:
    """The file appears whole or not at all. It holds the record's words, so only its owner may read it.

    Parts are written as they come, and are gone through even if there is no target.
    """
    parts = (part.encode(errors="backslashreplace") for part in ([text] if isinstance(text, str) else text))
    if not target:
        deque(parts, maxlen=0)
        return
    with writing(target):
        # It has no name, so a kill leaves nothing of it.
        spool = tempfile.SpooledTemporaryFile(_IN_MEMORY, dir=str(target.parent))  # noqa: SIM115
    with spool:
        for part in parts:
            with writing(target):
                spool.write(part)
        with writing(target):
            spool.seek(0)
            if target.exists() and not target.is_file():
                target.write_bytes(spool.read())
            else:
                write_whole(target, spool, 0o600)
