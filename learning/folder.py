"""Write a learned folder. The work is done in a subfolder, and one rename of the manifest makes it count."""

import json
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from quoth.errors import InputError, cause_of
from quoth.folders import files_of, locked, publish, remove_versions
from quoth.models.learned import FORMAT, MANIFEST, UNFINISHED, Manifest
from quoth.storage import write_whole

_LOCK, _PLAN = ".lock", "plan.json"


class Folder:
    def __init__(self, path: Path) -> None:
        self.path, self.work = path, path / UNFINISHED
        self.checkpoint, self.model = self.work / "checkpoint.safetensors", self.work / "model"

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Refuses a folder that holds something else, and locks against a second writer."""
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            names = {entry.name for entry in self.path.iterdir() if not entry.name.startswith(".")}
            if names and not names & {MANIFEST, UNFINISHED}:
                raise InputError(f"{self.path}: holds other files; give --out a new or a learned folder.")
            if self._manifest().get("format", FORMAT) > FORMAT:
                raise InputError(f"{self.path}: was written by a newer Quoth; upgrade, or give --out another folder.")
            with locked(self.path / _LOCK, f"{self.path}: another `quoth learn` is writing to it."):
                self.work.mkdir(mode=0o700, exist_ok=True)
                yield
        except (OSError, SafetensorError) as error:
            raise InputError(f"{self.path}: cannot be written to ({cause_of(error)}).") from error

    @property
    def has_model(self) -> bool:
        return any(map(self._manifest().get, ("skills", "verdicts", "routing")))

    def resume(self, fingerprint: str) -> bool:
        """Whether a run of the same job was interrupted. Another job's remains are removed."""
        if _read(self.work / _PLAN).get("fingerprint") == fingerprint:
            return True
        shutil.rmtree(self.work)
        self.work.mkdir(mode=0o700)
        write_whole(self.work / _PLAN, json.dumps({"fingerprint": fingerprint}).encode())
        return False

    def plan(self) -> Any:
        """What the interrupted run had settled, if anything."""
        return _read(self.work / _PLAN).get("plan")

    def keep_plan(self, plan: Any) -> None:
        write_whole(self.work / _PLAN, json.dumps(_read(self.work / _PLAN) | {"plan": plan}).encode())

    def publish(self, **fields: Any) -> None:
        """Make the model in the subfolder the one in use. `fields` are the rest of the manifest."""
        sizes = {file.relative_to(self.model).as_posix(): file.stat().st_size for file in files_of(self.model)}
        manifest = Manifest(model=f"model-{uuid.uuid4().hex[:12]}", sizes=sizes, **fields)
        version = self.model.rename(self.path / manifest.model)
        publish(self.path / MANIFEST, manifest.model_dump_json(indent=1).encode(), filter(None, [version]))
        remove_versions(self.path, r"model-[0-9a-f]{12}", but=[manifest.model])

    def clear_model(self) -> None:
        shutil.rmtree(self.model, ignore_errors=True)
        self.model.mkdir(mode=0o700)

    def finish(self) -> None:
        shutil.rmtree(self.work, ignore_errors=True)

    def _manifest(self) -> dict[str, Any]:
        return _read(self.path / MANIFEST)


def _read(file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}
