"""A GGUF model in llama.cpp's engine. It takes one prompt at a time, and keeps the last one in its cache."""

import tempfile
import threading
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import psutil
import xllamacpp

from quoth.cancellation import raise_if_cancelled
from quoth.errors import ConfigError
from quoth.forks import PerProcess
from quoth.models.local.turns import Turns
from quoth.progress import gigabytes

# What a 3B model needs beside its weights: its cache of keys and values, and its working memory.
_BYTES_A_TOKEN, _WORKING_BYTES = 75_000, 200_000_000
# In tokens. A caller who leaves is noticed between batches.
_BATCH = 256

_LOADED = WeakValueDictionary[tuple[Path, int, int, int], "Runtime"]()
_loading = threading.Lock()


def shared(file: Path, window: int, threads: int) -> "Runtime":
    """Every Quoth of a process uses one copy of a model's weights."""
    key = file.resolve(), file.stat().st_mtime_ns, window, threads
    with _loading:
        return _LOADED.get(key) or _LOADED.setdefault(key, Runtime(file, window, threads))


class Runtime:
    def __init__(self, file: Path, window: int, threads: int) -> None:
        self._engine, self._turns = PerProcess(lambda: _started(file, window, threads)), PerProcess(Turns)

    def complete(self, request: dict[str, Any]) -> list[dict[str, Any]]:
        """The chunks of the reply to a request in OpenAI's form."""
        chunks: list[dict[str, Any]] = []
        stopped: list[BaseException] = []

        def take(chunk: dict[str, Any]) -> bool:
            """True stops the engine, which would swallow an exception."""
            try:
                chunks.append(chunk)
                raise_if_cancelled()
            except BaseException as error:
                stopped.append(error)
            return bool(stopped)

        streamed = {"stream": True, "return_progress": True, "stream_options": {"include_usage": True}}
        with self._turns().taken("".join(turn["content"] for turn in request["messages"])):
            raise_if_cancelled()
            self._engine().handle_chat_completions(request | streamed, take)
        if stopped:
            raise stopped[0]
        return chunks


def _started(file: Path, window: int, threads: int) -> Any:
    _require_memory(file, window)
    options = xllamacpp.CommonParams()
    options.model.path, options.n_ctx = str(file), window
    options.cpuparams.n_threads = options.cpuparams_batch.n_threads = threads
    options.n_batch = options.n_ubatch = _BATCH
    # Mapped weights would be in memory twice, since they are packed anew for the CPU's vector instructions.
    options.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
    options.cache_ram_mib, options.enable_reasoning = 0, 0
    options.verbosity, options.warmup, options.ui, options.n_threads_http = 0, False, False, 1
    # The engine insists on listening. It gets a private socket that is removed at once, so nothing can connect.
    with tempfile.TemporaryDirectory() as folder:
        options.hostnames = [str(Path(folder, "unused.sock"))]
        try:
            return xllamacpp.Server(options)
        except RuntimeError as error:
            raise ConfigError(f"llm: llama.cpp cannot load {file}; it may be damaged, or no chat model.") from error


def _require_memory(file: Path, window: int) -> None:
    needed = file.stat().st_size + window * _BYTES_A_TOKEN + _WORKING_BYTES
    gpus = [one["memory_free"] for one in xllamacpp.get_device_info() if one["name"] != "CPU"]
    if (free := psutil.virtual_memory().available + sum(gpus)) < needed:
        raise ConfigError(
            f"llm: {file.name} needs about {gigabytes(needed)} of memory, and {gigabytes(free)} is free. "
            "Close other programs, lower context_window, or name a smaller model."
        )
