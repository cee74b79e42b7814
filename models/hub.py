"""Find a checkpoint: a folder, the Hugging Face cache, or a download."""

import json
from pathlib import Path

from quoth.errors import ConfigError
from quoth.progress import activity
from quoth.rows import from_home

# Safetensors only: the other weight formats are pickles, which run code when loaded.
_FILES = ["*.json", "*.safetensors", "spiece.model"]


def checkpoint(name: str, setting: str = "reader") -> Path:
    """The folder that holds the model that `setting` names. The network is used only if it is not on this machine."""
    folder = from_home(name)
    if not folder.is_dir():
        folder = _cached(name, setting) or _download(name, setting)
    if missing := _missing(folder):
        raise ConfigError(f"{setting}: {name} has no {missing}.")
    wanted = "t5" if setting in ("reader", "judge") else "bert"
    if (kind := json.loads((folder / "config.json").read_bytes()).get("model_type")) != wanted:
        raise ConfigError(f"{setting}: {name} is a {kind} model; the {setting} must be a {wanted.upper()}.")
    return folder


def _missing(folder: Path) -> str | None:
    needed = ["config.json", "tokenizer.json", "model.safetensors"]
    if (index := folder / "model.safetensors.index.json").exists():
        needed[-1:] = json.loads(index.read_bytes())["weight_map"].values()
    return next((file for file in needed if not (folder / file).exists()), None)


def _cached(name: str, setting: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json")
    except ValueError as error:
        raise ConfigError(f"{setting}: {name} is neither a folder nor the name of a model.") from error
    return Path(config).parent if isinstance(config, str) and not _missing(Path(config).parent) else None


def _download(name: str, setting: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        with activity(f"Downloading {name}; this happens once.", spinner=False):
            return Path(snapshot_download(name, allow_patterns=_FILES))
    except Exception as error:  # the hub's client raises its own errors, its HTTP library's and OSError
        cause = str(error).strip().partition("\n")[0]
        raise ConfigError(
            f"{setting}: could not download {name} ({cause}). Check the name and the connection, "
            f"or set `{setting}` to a folder that holds the model."
        ) from error
