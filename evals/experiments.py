"""An experiment file: a table whose rows are settings and whose columns are scores, with a paper's figures."""

import gc
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from quoth.config import Settings
from quoth.errors import InputError, at, unknown
from quoth.evals.bootstrap import Estimate
from quoth.evals.comparison import TOO_FEW, Series, compare
from quoth.evals.datasets import name_of
from quoth.evals.evaluation import Data, Evaluation
from quoth.evals.runs import Run
from quoth.yaml_files import read_yaml

BUILT_IN = Path(__file__).with_name("papers")


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class Source(_Part):
    """`file` and `train` are relative to the experiment's file, and serve if the command names no others."""

    dataset: str
    file: Path | None = None
    train: Path | None = None
    limit: int | None = Field(default=None, ge=1)
    seed: int = 0
    checklist: str | None = None


class Column(_Part):
    """Several scores are averaged."""

    name: str
    data: str
    score: list[str] = Field(min_length=1)

    @field_validator("score", mode="before")
    @classmethod
    def _one_or_several(cls, given: object) -> object:
        return [given] if isinstance(given, str) else given


class Row(_Part):
    """One with no `settings` only quotes the paper."""

    name: str
    settings: dict[str, Any] | None = None
    paper: list[float | None] = Field(default_factory=list)

    @property
    def folder(self) -> str:
        return re.sub(r"\W+", "-", self.name.lower()).strip("-") or "row"


class Cell(BaseModel):
    measured: Estimate | None = None
    paper: float | None = None


class Table(BaseModel):
    title: str
    note: str
    columns: list[str]
    rows: dict[str, list[Cell]]
    warnings: list[str]


class Experiment(_Part):
    title: str
    note: str = ""
    data: dict[str, Source] = Field(min_length=1)
    settings: dict[str, Any] = Field(default_factory=dict)
    columns: list[Column] = Field(min_length=1)
    rows: list[Row] = Field(min_length=1)

    def cells(self, data: Mapping[str, Data], flags: Mapping[str, Any]) -> Iterator[tuple[str, Row, dict[str, Any]]]:
        """Each run to be made, with its settings. A row's own come before the command's."""
        for name in data:
            for row in self.rows:
                if row.settings is not None:
                    yield name, row, {"seed": data[name].seed} | self.settings | dict(flags) | row.settings

    def run(
        self, how: Evaluation, data: Mapping[str, Data], flags: Mapping[str, Any], out: Path
    ) -> dict[tuple[str, str], list[Run]]:
        """By the names of the data and the row. Every row is checked before the first is paid for."""
        for name in data:
            # A checklist's question may well have no labels in a user's records, and then its column stays blank.
            known = dict.fromkeys(score.partition("/")[0] for score in data[name].task.score_names())
            for score in (score for column in self.columns if column.data == name for score in column.score):
                if score.partition("/")[0] not in known:
                    raise InputError(f"{name}: {unknown('score', score, known)}")
        for name, row, settings in self.cells(data, flags):
            with at(f"{row.name} on {name}"):
                how.quoth(data[name], settings)
        done = {}
        for name, row, settings in self.cells(data, flags):
            if not how.meter.reached:
                folder, description = out / name / row.folder, f"{row.name} on {name}"
                done[name, row.name] = how.run(data[name], how.quoth(data[name], settings), folder, description)
                gc.collect()  # the row's models
        return done

    def table(self, done: Mapping[tuple[str, str], list[Run]]) -> Table:
        """Only the columns whose data was given, and only finished runs, so that no cell is of a smaller sample."""
        measured: dict[tuple[str, str], Estimate] = {}
        warnings = []
        for (name, row), runs in done.items():
            if failed := sum(run.counts()["failed"] for run in runs):
                warnings.append(f"{row} on {name}: {failed} failed, and count as wrong.")
            warnings += [f"{row} on {name}: {caution}" for caution in runs[0].cautions()]
            if not any(run.counts()["unfinished"] for run in runs):
                columns = {column.name: column.score for column in self.columns if column.data == name}
                found = compare([Series(row, runs)], columns)
                scores = found.runs[0].scores
                warnings += [TOO_FEW] * (TOO_FEW in found.notes)
                measured |= {(row, column): estimate for column, estimate in scores.items()}
                warnings += [f"{name} gives no score {', '.join(columns[c])}." for c in columns if c not in scores]
        shown = [(n, column) for n, column in enumerate(self.columns) if any(column.data == name for name, _ in done)]
        rows = {
            row.name: [
                Cell(measured=measured.get((row.name, c.name)), paper=row.paper[n] if row.paper else None)
                for n, c in shown
            ]
            for row in self.rows
        }
        names = [column.name for _, column in shown]
        return Table(title=self.title, note=self.note, columns=names, rows=rows, warnings=list(dict.fromkeys(warnings)))


def built_in() -> dict[str, Path]:
    return {file.stem: file for file in sorted(BUILT_IN.glob("*.yaml"), key=lambda file: file.stem)}


def load(name: str) -> Experiment:
    """By a built-in name or a path."""
    if name not in built_in() and not Path(name).suffix:
        raise InputError(unknown("experiment", name, built_in()))
    file = built_in().get(name, Path(name))
    fields = read_yaml(file)
    with at(str(file)):
        try:
            found = Experiment.model_validate(fields)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ", ".join(f"item {part + 1}" if isinstance(part, int) else part for part in fault["loc"])
            raise InputError(f"{place or 'not an experiment'}: {fault['msg'].lower()}.") from None
        _check(found)
        for source in found.data.values():
            source.dataset = name_of(source.dataset)
            source.file, source.train = (path and file.parent / path for path in (source.file, source.train))
        for settings in (found.settings, *(row.settings or {} for row in found.rows)):
            settings |= {
                key: file.parent / str(settings[key]) for key in ("examples", "prompt_dir") if settings.get(key)
            }
    return found


def _check(experiment: Experiment) -> None:
    for name in experiment.data:
        if not re.fullmatch(r"\w[\w-]*", name):
            raise InputError(f"data: {name!r} names a folder, so use letters, digits and hyphens.")
    for column in experiment.columns:
        if column.data not in experiment.data:
            raise InputError(f"column {column.name}: {unknown('data', column.data, experiment.data)}")
    for row in experiment.rows:
        if len(row.paper) not in (0, len(experiment.columns)):
            raise InputError(f"row {row.name}: `paper` needs a figure or null for each column.")
        if strange := sorted((experiment.settings | (row.settings or {})).keys() - Settings.model_fields.keys()):
            raise InputError(f"row {row.name}: {unknown('setting', strange[0], Settings.model_fields)}")
    for kind, names in (
        ("rows", [r.folder for r in experiment.rows]),
        ("columns", [c.name for c in experiment.columns]),
    ):
        if len(set(names)) < len(names):
            raise InputError(f"two {kind} have the same name.")
