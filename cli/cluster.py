"""Do a run's records on Ray Data. Workers read the files and write the run folder, so no text passes through Ray."""

import logging
import math
import os
import secrets
import site
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from quoth import Quoth
from quoth.cli.options import LOCAL
from quoth.cli.results import Keep, Results
from quoth.errors import ConfigError, QuothError, cause_of
from quoth.evals.manifest import Manifest
from quoth.models.local import local_name
from quoth.progress import activity, counted

# In bytes: a worker with the embedded models, and what the local chat model adds.
_MEMORY, _CHAT_MEMORY = 3e9, 3e9
_LARGEST_BLOCK, _BLOCKS_A_WORKER = 25, 8
# A record that kills every worker is then left to the command itself.
_RETRIES = 3


@dataclass(frozen=True)
class Assignment:
    """What each worker is sent. Keys are not in it: a worker has its own variables."""

    folder: Path
    settings: dict[str, Any]
    setup: Manifest
    stored: Results
    prepare: Callable[[Quoth], Keep]


class Worker:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment

    def __call__(self, block: dict[str, Any]) -> dict[str, Any]:
        try:
            self._keep(self._assignment.stored, list(map(int, block["place"])))
        except QuothError as error:
            return {"count": [0], "error": [str(error)]}
        return {"count": [len(block["place"])], "error": [""]}

    @cached_property
    def _keep(self) -> Keep:
        own = self._assignment
        if not (own.folder / own.stored.folder).is_dir():
            raise ConfigError(f"it cannot see {own.folder / own.stored.folder}; use storage that every node shares.")
        os.chdir(own.folder)
        qa = Quoth(**own.settings)
        if changes := [*own.setup.changes(Manifest.made_with(qa, dataset=own.setup.dataset))]:
            raise ConfigError(f"it is set up otherwise: {'; '.join(changes)}.")
        return own.prepare(qa)


def spread(
    address: str, qa: Quoth, flags: Mapping[str, Any], stored: Results, due: list[int], prepare: Callable[[Quoth], Keep]
) -> None:
    """Afterwards `stored` has every result that a worker could get. The command reads them as in a resumed run."""
    if not due:
        return
    settings = qa.settings.model_dump(exclude_unset=True, exclude={"api_key", "embeddings_api_key"})
    settings |= {name: value for name, value in flags.items() if value is not None}
    assignment = Assignment(Path.cwd(), settings, Manifest.made_with(qa, dataset=""), stored, prepare)
    # Ray tells of a worker's death on standard output, where the results go.
    with redirect_stdout(sys.stderr), _connected(address) as ray:
        try:
            for _ in counted(_done(ray, qa, assignment, due), len(due), "On Ray"):
                pass
        except ray.exceptions.RayError as error:
            raise ConfigError(f"--ray: a worker failed: {str(error).strip().splitlines()[-1]}") from error


def _done(ray: Any, qa: Quoth, assignment: Assignment, due: list[int]) -> Iterator[int]:
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
    if not nodes:
        raise ConfigError("--ray: the cluster has no node with a CPU.")
    is_chat = bool(local_name(qa.settings.llm))
    cores = min(qa.settings.threads or 1, int(max(node["CPU"] for node in nodes)))
    memory = min(_MEMORY + _CHAT_MEMORY * is_chat, max(node["memory"] for node in nodes if node["CPU"] >= cores))
    workers = min(int(sum(min(node["CPU"] // cores, node["memory"] // memory) for node in nodes)), len(due))
    shares: dict[str, Any] = {"threads": cores}
    if qa.settings.requests_per_second:
        shares["requests_per_second"] = qa.settings.requests_per_second / workers
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars, context.max_errored_blocks = False, -1
    blocks = max(math.ceil(len(due) / _LARGEST_BLOCK), min(workers * _BLOCKS_A_WORKER, len(due)))
    reports = ray.data.from_items([{"place": place} for place in due], override_num_blocks=blocks).map_batches(
        Worker,
        fn_constructor_args=[replace(assignment, settings=assignment.settings | shares)],
        batch_size=None,
        compute=ray.data.ActorPoolStrategy(size=workers),
        num_cpus=cores,
        memory=memory,
        max_task_retries=_RETRIES,
    )
    for block in reports.iter_batches(batch_size=None, prefetch_batches=0):
        if error := next(filter(None, block["error"]), None):
            raise ConfigError(f"--ray: a worker cannot go on: {error}")
        yield from range(block["count"].sum())


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    # Ray reads these as it is imported.
    os.environ.update(RAY_USAGE_STATS_ENABLED="0")
    if address == LOCAL:
        loopback = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
        os.environ.update(loopback, RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex())
    import ray
    import ray.data

    # It is the only way to limit the retries. pyproject.toml keeps to the versions that have it.
    warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    with tempfile.TemporaryDirectory(prefix="quoth", ignore_cleanup_errors=True) as scratch:
        try:
            with activity("Starting Ray." if address == LOCAL else "Connecting to Ray."):
                _start(ray, address, Path(scratch))
            yield ray
        finally:
            ray.shutdown()


def _start(ray: Any, address: str, scratch: Path) -> None:
    options: dict[str, Any] = {"logging_level": logging.CRITICAL, "log_to_driver": False}
    home = str(Path.home())
    if address == LOCAL:
        # Even with reporting off, Ray asks the clouds' metadata servers where it runs, unless its home has this file.
        (scratch / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
        os.environ.update(PYTHONUSERBASE=site.getuserbase(), HOME=str(scratch))
        options |= {"include_dashboard": False, "_temp_dir": str(scratch), "runtime_env": {"env_vars": {"HOME": home}}}
    try:
        ray.init(address, **options)
    except (ConnectionError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        raise ConfigError(f"--ray: cannot use {address}: {cause_of(error)}") from error
    finally:
        os.environ["HOME"] = home
