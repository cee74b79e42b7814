"""Put labelled questions to Quoth, and keep the answers in a run folder."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

from quoth.answers import Answer, Status
from quoth.chains.quoth import Quoth
from quoth.chains.request import Request, check
from quoth.config import Settings
from quoth.documents.examples import Example
from quoth.errors import InputError

FORMAT = 1
ANSWERS, SUMMARY = "answers.jsonl", "run.json"


def answer_all(qa: Quoth, labelled: Sequence[Example]) -> Iterator[Answer]:
    def asked(e: Example) -> Request:
        row = {"id": e.id, "question": e.question, "documents": [e.document], "type": e.type, "choices": e.choices}
        return replace(check(row), titles=(e.title,) if e.title else ())

    return qa.answer_each(map(asked, labelled))


def counts(answers: Sequence[Answer]) -> dict[str, int]:
    return {"questions": len(answers)} | {s: sum(a.status == s for a in answers) for s in get_args(Status)}


def new_folder(folder: Path) -> Path:
    """Create a run folder. One that holds answers is refused, so that no run is overwritten."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / ANSWERS).touch()
    except OSError as error:
        raise InputError(f"{folder}: cannot be written to ({error.strerror}).") from error
    if (folder / ANSWERS).stat().st_size:
        raise InputError(f"{folder}: already holds a run; give a new folder.")
    return folder


def recorded(answers: Iterable[Answer], folder: Path) -> Iterator[Answer]:
    """Pass `answers` on, appending each to the run's file as it comes."""
    with (folder / ANSWERS).open("a", encoding="utf-8", buffering=1) as file:
        for answer in answers:
            file.write(json.dumps(answer.model_dump(mode="json")) + "\n")
            yield answer


def write_summary(folder: Path, dataset: str, file: Path, settings: Settings, scores: Mapping[str, float]) -> None:
    # An address may carry a password, and a run folder gets passed around.
    used = settings.model_dump(mode="json", exclude={"base_url", "embeddings_url", "chroma_url", "cache_dir"})
    draft = folder / f"{SUMMARY}.partial"
    draft.write_text(
        json.dumps(
            {"format": FORMAT, "dataset": dataset, "file": str(file), "settings": used, "scores": scores}, indent=2
        )
    )
    draft.replace(folder / SUMMARY)
