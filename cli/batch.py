"""The questions of `ask --batch`, from JSON Lines or CSV."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from quoth.chains import request
from quoth.documents.examples import paths_of, texts_of
from quoth.errors import InputError, at
from quoth.rows import Row, csv_rows, is_table, json_rows, known_fields, parse_json, refuse_unknown

# A table's "history" is its user's own column, and no conversation.
_FIELDS = tuple(name for name in request.FIELDS if name != "history")
# A file of labelled examples can be asked as it is.
_LABELS = ("path", "paths", "answers", "evidence", "title")


def questions(file: Path, shared: dict[str, Any], documents: list[Any], *, keeps_own_columns: bool) -> Iterator[Row]:
    """Each row, with the command's flags and files for whatever it leaves out.

    A row that is answered from the index may have no column of its user's own, such as `tenant`, since that would not
    filter. Any other may, if `keeps_own_columns`.
    """
    place = None
    for place, fields in csv_rows(file, ["question"], ["type"]) if is_table(file) else json_rows(file):
        with at(place):
            own = {name: _from_cell(name, cell) for name, cell in fields.items()} if is_table(file) else fields
            completed = _completed(own, shared, documents, file.parent)
            has_text = {str(key).strip().lower() for key in completed} & {"document", "documents"}
            if not (has_text and keeps_own_columns):
                refuse_unknown(completed, (*_FIELDS, *_LABELS), "field")
            completed = known_fields(completed, _FIELDS)
        yield Row(place, completed)
    if place is None:
        raise InputError(f"{file}: there are no questions.")


def _from_cell(name: str, cell: str) -> object:
    if name in ("choices", "paths"):
        return texts_of(cell, name, in_table=True)
    if name in ("documents", "filter", "definitions"):
        with at(f"`{name}`"):
            return parse_json(cell)
    return cell if name == "document" else cell.strip()


def _completed(fields: Mapping[str, Any], shared: dict[str, Any], documents: list[Any], folder: Path) -> dict[str, Any]:
    """A row, with the command's flags and files for whatever it leaves out."""
    row = {key: value for key, value in fields.items() if value is not None}
    given = {key.strip().lower(): value for key, value in row.items()}
    if not given.keys() & {"document", "documents"}:
        own = [folder / path for path in paths_of(known_fields(row, ["path", "paths"]))]
        row |= {"documents": own or documents} if own or documents else {}
    return {key: value for key, value in shared.items() if key not in given} | row
