"""Convert a checkpoint to int8, or a chat model to GGUF, once, into the cache."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from filelock import FileLock

from quoth.errors import ConfigError, at
from quoth.models.hub import checkpoint, require_space
from quoth.progress import activity
from quoth.rows import from_home
from quoth.storage import digest, private_folder

FORMAT = 1
_MANIFEST = "quoth.json"


def identity(name: str) -> str:
    """Names a model's weights. A folder's files count too, because its user may train it again."""
    folder = from_home(name)
    if not folder.exists():
        return name
    files = sorted(folder.glob("*.safetensors")) if folder.is_dir() else [folder]
    stats = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return f"{folder.resolve().name}-{digest(str(folder.resolve()), stats)[:12]}"


def converted(name: str, cache_dir: Path, setting: str = "reader") -> Path:
    """The folder of the converted model. It appears whole or not at all, and one process at a time writes it."""
    models = private_folder(cache_dir, "models")
    label, form = identity(name), "gguf" if setting == "llm" else "int8"
    target = models / f"{re.sub(r'[^A-Za-z0-9_-]+', '-', label)[-60:]}-{digest(label)[:8]}-{form}"
    if _is_whole(target):
        return target
    with FileLock(f"{target}.lock"):
        if not _is_whole(target):
            source = checkpoint(name, setting)
            # What a killed conversion left behind.
            for stale in [target, *models.glob(f"{target.name}.*.partial")]:
                shutil.rmtree(stale, ignore_errors=True)
            size = sum(file.stat().st_size for file in source.glob("*.safetensors"))
            require_space(models, size // 3, f"{setting}: converting {name}")
            with activity(f"Converting {name} to {form}; this happens once.", spinner=setting != "llm"), at(setting):
                _convert(name, source, target, setting)
    return target


def _is_whole(folder: Path) -> bool:
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        sizes = manifest["sizes"].items()
        return manifest["format"] == FORMAT and all((folder / file).stat().st_size == size for file, size in sizes)
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _convert(name: str, source: Path, target: Path, setting: str) -> None:
    draft = Path(tempfile.mkdtemp(dir=target.parent, prefix=f"{target.name}.", suffix=".partial"))
    try:
        with at(f"could not convert {name}"):
            if setting == "llm":
                from quoth.models.local.export import export

                export(source, draft / "model.gguf")
            else:
                _to_int8(source, draft, is_deberta=setting == "verifier")
        sizes = {file.name: file.stat().st_size for file in draft.iterdir()}
        (draft / _MANIFEST).write_text(json.dumps({"format": FORMAT, "model": name, "sizes": sizes}))
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _to_int8(source: Path, draft: Path, *, is_deberta: bool) -> None:
    """In a process of its own, so that the fp32 weights do not stay in the host's memory."""
    converter = [f"quoth.models.{'deberta_graph' if is_deberta else 'int8_export'}", str(source), str(draft)]
    done = subprocess.run([sys.executable, "-P", "-m", *converter], capture_output=True, text=True)
    if done.returncode:
        raise ConfigError(done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}")
