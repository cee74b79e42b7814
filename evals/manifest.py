"""`run.json`: what a run was made with, and whether another command may continue it."""

import hashlib
import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

import quoth
from quoth.chains.quoth import Quoth
from quoth.chains.router import WITH_EXAMPLES
from quoth.config import Settings
from quoth.errors import without_passwords
from quoth.evals.samples import Task
from quoth.storage import digest

FORMAT = 2
# An address may carry a password, and a run folder gets passed around.
_PRIVATE = {"base_url", "embeddings_url", "chroma_url", "cache_dir", "api_key", "embeddings_api_key"}
# A run never uses these.
_PRIVATE |= {name for name in Settings.model_fields if name.startswith(("server_", "corrections"))}
# These change how fast answers come, or name files whose content is compared instead.
_HARMLESS = {"timeout", "retries", "concurrency", "requests_per_second", "threads", "reader_device", "cache_replies"}
_HARMLESS |= {"trace_content", "examples", "prompt_dir", "index", "learned"}


class Manifest(BaseModel):
    format: int = FORMAT
    id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    dataset: str
    file: str
    data_sha256: str
    checklist: str | None = None
    seed: int | None = None
    questions: int
    model: str
    quoth_version: str
    settings: dict[str, Any]
    # From name@version to a hash of the words.
    prompts: dict[str, str]
    # Hashes of the labelled examples, the index's documents, the learned folder and the server's address.
    examples: str | None = None
    corpus: str | None = None
    learned: str | None = None
    address: str | None = None
    headline: list[str]
    scores: dict[str, int | float] = Field(default_factory=dict)

    @classmethod
    def of(cls, dataset: str, file: Path, seed: int | None, task: Task, qa: Quoth) -> "Manifest":
        with file.open("rb") as stream:
            data = hashlib.file_digest(stream, "sha256").hexdigest()
        return cls.made_with(
            qa,
            dataset=dataset,
            file=str(file),
            data_sha256=data,
            checklist=task.checklist and f"{task.checklist.name}@{task.checklist.version}",
            seed=seed,
            questions=len(task.samples),
            corpus=qa.index.fingerprint() if any(not sample.request.documents for sample in task.samples) else None,
            headline=list(task.headline),
        )

    @classmethod
    def made_with(cls, qa: Quoth, **fields: Any) -> "Manifest":
        """What depends on `qa`. `fields` say what it was asked."""
        settings = qa.settings
        return cls(
            **{"file": "", "data_sha256": "", "questions": 0, "headline": []} | fields,
            model=qa.model_name,
            quoth_version=quoth.__version__,
            settings=settings.model_dump(mode="json", exclude=_PRIVATE),
            prompts={prompt.label: digest(prompt.parts)[:16] for prompt in qa.prompts},
            examples=digest([example.content() for example in qa.examples]) if qa.examples else None,
            learned=qa.learned.identity if qa.learned else None,
            address=settings.base_url and digest(without_passwords(settings.base_url))[:16],
        )

    def changes(self, now: "Manifest") -> Iterator[str]:
        """What `now` has otherwise that would change the answers."""
        shown = ("dataset", "checklist", "seed", "model", "quoth_version")
        settings = [
            {k: v for k, v in one.settings.items() if k not in _HARMLESS | {"llm", "seed"}} for one in (self, now)
        ]
        for one, manifest in zip(settings, (self, now), strict=True):
            one |= manifest.model_dump(include=set(shown)) | {"the setting seed": manifest.settings.get("seed")}
        yield from _differing(*settings)
        # A prompt that the run's version did not have is no change.
        if any(now.prompts.get(label) != words and self._may_use(label) for label, words in self.prompts.items()):
            yield "the prompts changed"
        hashed = {
            "data_sha256": "data file",
            "examples": "labelled examples",
            "corpus": "index",
            "learned": "learned folder",
        }
        yield from (f"the {what} changed" for name, what in hashed.items() if getattr(self, name) != getattr(now, name))

    def _may_use(self, prompt: str) -> bool:
        name, strategy = prompt.partition("@")[0], self.settings.get("strategy")
        is_routed = self.checklist or strategy in (name, "auto", "vote")
        return name not in WITH_EXAMPLES or bool(self.examples and is_routed)


def _differing(was: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[str]:
    """A setting that a run's version did not have was at its default."""
    was = Settings().model_dump(mode="json") | dict(was)
    return (f"{name} was {was.get(name)} and is now {now[name]}" for name in now if was.get(name) != now[name])
