"""The folder of `--out`: `batch.json` says what is being run, and each result is a file that is written as it ends."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from quoth import Quoth
from quoth.checklists import Checklist
from quoth.documents.folders import walk
from quoth.errors import InputError
from quoth.evals.manifest import Manifest
from quoth.folders import locked, writing
from quoth.scratch import Scratch
from quoth.storage import digest, write_whole

FORMAT = 1
_MANIFEST, _ASKED, _LOCK = "batch.json", "records.json", ".lock"


class Batch(BaseModel):
    format: int = FORMAT
    command: str
    # The YAML of the checklist or schema, and the folder to which the records' paths are relative.
    checklist: str | None
    folder: str
    setup: Manifest


class Task(NamedTuple):
    """`name` tells it from the others, and `fingerprint` from itself before its files changed."""

    name: str
    fingerprint: str

    @classmethod
    def of(cls, name: str, paths: Iterable[Path]) -> "Task":
        return cls(name, digest([own for path in paths for own in _hashes(path)]))


class Results:
    """It holds nothing in memory, however many there are."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def get(self, task: Task) -> Any:
        """None if it is still to be done. So is one whose file is damaged."""
        try:
            stored = json.loads(self._file(task).read_bytes())
            return stored["result"] if stored["fingerprint"] == task.fingerprint else None
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None

    def put(self, task: Task, result: Any) -> None:
        with writing(self.folder):
            (file := self._file(task)).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_whole(file, json.dumps(task._asdict() | {"result": result}).encode(), 0o600)

    def expect(self, names: Sequence[str]) -> None:
        with writing(self.folder):
            write_whole(self.folder / _ASKED, json.dumps(names).encode(), 0o600)

    def missing(self) -> list[str]:
        """Of the records that the last command was given."""
        names = json.loads(file.read_bytes()) if (file := self.folder / _ASKED).exists() else []
        return [name for name in names if not self._file(Task(name, "")).exists()]

    def in_order(self, *, reverse: bool) -> Iterator[tuple[Task, Any]]:
        """By their names. A damaged one is left out."""
        tasks = []
        for file in self.folder.glob("results/*/*.json"):
            with suppress(ValueError, KeyError, TypeError):
                stored = json.loads(file.read_bytes())
                tasks.append(Task(stored["name"], stored["fingerprint"]))
        return ((task, found) for task in sorted(tasks, reverse=reverse) if (found := self.get(task)))

    def _file(self, task: Task) -> Path:
        key = digest(task.name)[:32]
        return self.folder / "results" / key[:2] / f"{key}.json"


# It answers the records or rows at some places, and keeps their results.
Keep = Callable[[Results, Sequence[int]], None]


@contextmanager
def opened(
    folder: Path | None,
    command: str,
    qa: Quoth,
    ray: str | None,
    checklist: Checklist | None = None,
    *,
    uses_index: bool = False,
) -> Iterator[Results | None]:
    """Refuses a folder that was begun with another checklist, other settings or other models."""
    if not folder:
        scratch = Scratch(qa.settings.cache_dir) if ray else None
        yield Results(scratch.path) if scratch else None
        return
    corpus = qa.index.fingerprint() if uses_index else None
    setup = Manifest.made_with(qa, dataset=command, checklist=checklist and checklist.name, corpus=corpus)
    now = Batch(command=command, checklist=checklist and checklist.text, folder=str(Path.cwd()), setup=setup)
    with writing(folder):
        if (
            folder.exists()
            and not (folder / _MANIFEST).exists()
            and any(one.name[0] != "." for one in folder.iterdir())
        ):
            raise InputError(f"{folder}: holds other files and is no run of this kind; give a new or empty folder.")
        lock = locked(folder / _LOCK, f"{folder}: another command is writing this run.")
    with lock:
        if (folder / _MANIFEST).exists():
            _check(folder, now)
        else:
            with writing(folder):
                write_whole(folder / _MANIFEST, now.model_dump_json(indent=2).encode(), 0o600)
        yield Results(folder)


def batch_in(folder: Path) -> Batch:
    try:
        found = Batch.model_validate_json((folder / _MANIFEST).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{folder}: it is no folder that --out has written.") from None
    except ValidationError:
        raise InputError(f"{folder / _MANIFEST}: it is damaged, or of a newer Quoth; give a new folder.") from None
    if found.format > FORMAT:
        raise InputError(f"{folder}: it has format {found.format}, and this version of Quoth reads {FORMAT}.")
    return found


def _check(folder: Path, now: Batch) -> None:
    was = batch_in(folder)
    changes = (
        [f"it was begun by `quoth {was.command}`"] if was.command != now.command else [*was.setup.changes(now.setup)]
    )
    if changes := changes or ["the checklist changed"] * (was.checklist != now.checklist):
        raise InputError(f"{folder}: holds another run: {'; '.join(changes)}. Undo that, or give a new folder.")


def _hashes(path: Path) -> Iterator[tuple[str, str]]:
    """What cannot be read counts by its error, so that it is read once it can be. A pipe is never the same."""
    faults: list[OSError] = []
    for file in sorted(walk(path, faults.append)) if os.path.isdir(path) else [path]:  # noqa: PTH112 (Path may raise)
        try:
            if file.exists() and not file.is_file():
                yield str(file), os.urandom(8).hex()
                continue
            with file.open("rb") as stream:
                yield str(file), hashlib.file_digest(stream, "sha256").hexdigest()
        except OSError as error:
            faults.append(error)
    yield from sorted((str(error.filename), str(error.errno)) for error in faults)
