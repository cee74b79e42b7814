"""Find a checkpoint: a folder, the Hugging Face cache, or a download."""

import json
import shutil
from pathlib import Path
from typing import Any

from quoth.errors import ConfigError
from quoth.progress import activity, gigabytes
from quoth.rows import from_home

# Safetensors only: the other weight formats are pickles, which run code when loaded.
_FILES = ["*.json", "*.safetensors", "spiece.model", "chat_template.jinja"]
_KINDS = {"reader": ("t5",), "judge": ("t5",), "verifier": ("deberta-v2",), "llm": ("smollm3", "llama")}
# The commits that Quoth is measured with. Any other model is pinned as NAME@REVISION.
REVISIONS = {
    "google/flan-t5-small": "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab",
    "google/flan-t5-base": "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    "google/flan-t5-large": "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a",
    "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli": "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "colbert-ir/colbertv2.0": "c1e84128e85ef755c096a95bdb06b47793b13acf",
    "HuggingFaceTB/SmolLM3-3B": "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
    "HuggingFaceTB/SmolLM2-135M-Instruct": "12fd25f77366fa6b3b4b768ec3050bf629380bac",
}


def checkpoint(name: str, setting: str = "reader") -> Path:
    """The folder that holds the model that `setting` names. The network is used only if it is not on this machine."""
    folder = from_home(name)
    if not folder.is_dir():
        folder = _cached(name, setting) or _download(name, setting)
    if missing := _missing(folder):
        raise ConfigError(f"{setting}: {name} has no {missing}.")
    _require_kind(folder / "config.json", name, setting)
    return folder


def require_space(folder: Path, size: int, what: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if (free := shutil.disk_usage(folder).free) < size:
        raise ConfigError(f"{what} needs {gigabytes(size)} of disk in {folder}, and {gigabytes(free)} is free.")


def _require_kind(config: Path, name: str, setting: str) -> None:
    wanted = _KINDS.get(setting, ("bert",))
    if (kind := json.loads(config.read_bytes()).get("model_type")) not in wanted:
        others = " or ".join(wanted).upper() + ", or the path of a GGUF file" * (setting == "llm")
        raise ConfigError(f"{setting}: {name} is a {kind} model; the {setting} must be a {others}.")


def _missing(folder: Path) -> str | None:
    needed = ["config.json", "tokenizer.json", "model.safetensors"]
    if (index := folder / "model.safetensors.index.json").exists():
        needed[-1:] = json.loads(index.read_bytes())["weight_map"].values()
    return next((file for file in needed if not (folder / file).exists()), None)


def _pinned(name: str) -> tuple[str, str | None]:
    repository, _, revision = name.partition("@")
    return repository, revision or REVISIONS.get(repository)


def _cached(name: str, setting: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    repository, revision = _pinned(name)
    try:
        config = try_to_load_from_cache(repository, "config.json", revision=revision)
    except ValueError as error:
        raise ConfigError(f"{setting}: {name} is neither a folder nor the name of a model.") from error
    return Path(config).parent if isinstance(config, str) and not _missing(Path(config).parent) else None


def _download(name: str, setting: str) -> Path:
    from huggingface_hub import constants, hf_hub_download, snapshot_download
    from huggingface_hub.utils.tqdm import tqdm

    class NoBar(tqdm):
        def __init__(self, *given: Any, **options: Any) -> None:
            super().__init__(*given, **options | {"disable": True})  # type: ignore[no-untyped-call]

    repository, revision = _pinned(name)
    try:
        _require_kind(Path(hf_hub_download(repository, "config.json", revision=revision)), name, setting)
        files = snapshot_download(repository, revision=revision, allow_patterns=_FILES, dry_run=True, tqdm_class=NoBar)
        size = sum(file.file_size or 0 for file in files if file.will_download)
        require_space(Path(constants.HF_HUB_CACHE), size, f"{setting}: downloading {name}")
        with activity(f"Downloading {name} ({gigabytes(size)}); this happens once.", spinner=False):
            return Path(snapshot_download(repository, revision=revision, allow_patterns=_FILES))
    except ConfigError:
        raise
    except Exception as error:  # the hub's client raises its own errors, its HTTP library's and OSError
        cause = str(error).strip().partition("\n")[0]
        raise ConfigError(
            f"{setting}: could not download {name} ({cause}). Check the name and the connection, "
            f"or set `{setting}` to a folder that holds the model."
        ) from error
