"""The questions of `ask --batch`, from JSON Lines or CSV."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from langchain_core.documents import Document

from quoth import Quoth
from quoth.chains.request import FIELDS, Request
from quoth.cli.results import Results, Task
from quoth.documents import load_all
from quoth.documents.examples import paths_of, texts_of
from quoth.documents.pages import source_of
from quoth.errors import InputError, at
from quoth.retrievers.filters import Filter
from quoth.rows import Row, csv_rows, is_table, json_rows, known_fields, parse_json, refuse_unknown
from quoth.storage import digest

# A table's "history" is its user's own column, and no conversation.
_FIELDS = tuple(name for name in FIELDS if name != "history")
# A file of labelled examples can be asked as it is.
_LABELS = ("path", "paths", "answers", "evidence", "title", "audit")
# So many files stay read, for further rows about them.
_FILES_KEPT = 64


class BatchFile:
    """Its rows, with the command's flags and files for whatever they leave out."""

    def __init__(
        self, file: Path, qa: Quoth, shared: dict[str, Any], documents: list[Document], filter: Filter | None
    ) -> None:
        self._file, self._qa, self._shared, self._documents, self._filter = file, qa, shared, documents, filter
        self._load = lru_cache(_FILES_KEPT)(load_all)
        self._common = digest(
            shared, [(one.page_content, source_of(one, 0)) for one in documents], filter and filter.spelling
        )
        self.rows = list(csv_rows(file, ["question"], ["type"]) if is_table(file) else json_rows(file))
        if not self.rows:
            raise InputError(f"{file}: there are no questions.")

    def checked(self) -> list[Request]:
        return list(map(self.request, self.rows))

    def request(self, row: Row) -> Request:
        """One that is answered from the index may have no column of its user's own, such as `tenant`, since that would
        not filter. Nor may any, if the labelled examples have metadata.
        """
        with at(row.place):
            fields = self._fields(row)
            given = {key.strip().lower() for key in fields}
            if not given & {"document", "documents"}:
                own = [document for path in self._paths(fields) for document in self._load(path)] or self._documents
                fields |= {"documents": own} if own else {}
            has_text = given & {"document", "documents"} or "documents" in fields
            fields = {key: value for key, value in self._shared.items() if key not in given} | fields
            if not has_text or any(example.metadata for example in self._qa.examples):
                refuse_unknown(fields, (*_FIELDS, *_LABELS), "field")
            return self._qa.prepare(known_fields(fields, _FIELDS), self._filter).request

    def task(self, row: Row) -> Task:
        """The same wherever in the file the row stands."""
        try:
            paths = self._paths(self._fields(row))
        except InputError:
            paths = []
        return Task.of(digest(row.fields, self._common), paths)

    def due(self, stored: Results) -> list[int]:
        return [place for place, row in enumerate(self.rows) if not stored.get(self.task(row))]

    def keep(self, stored: Results, places: Sequence[int]) -> None:
        """A row that cannot be asked is left for the command to report."""
        due: dict[Task, Request] = {}
        for row in map(self.rows.__getitem__, places):
            with suppress(InputError):
                if not stored.get(task := self.task(row)):
                    due[task] = self.request(row)
        for task, answer in zip(due, self._qa.answer_each(due.values()), strict=True):
            if answer.status != "failed":
                stored.put(task, answer.model_dump(mode="json"))

    def _fields(self, row: Row) -> dict[str, Any]:
        cells = row.fields.items()
        own = {name: _from_cell(name, cell) for name, cell in cells} if is_table(self._file) else row.fields
        return {key: value for key, value in own.items() if value is not None}

    def _paths(self, fields: Mapping[str, Any]) -> list[Path]:
        return [self._file.parent / path for path in paths_of(known_fields(fields, ["path", "paths"]))]


def _from_cell(name: str, cell: str) -> object:
    if name in ("choices", "paths"):
        return texts_of(cell, name, in_table=True)
    if name in ("documents", "filter", "definitions"):
        with at(f"`{name}`"):
            return parse_json(cell)
    return cell if name == "document" else cell.strip()
