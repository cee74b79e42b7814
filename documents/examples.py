"""Labelled examples, from JSON Lines or CSV."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from dataclasses import fields as dataclass_fields
from os import PathLike
from pathlib import Path
from typing import Any

from quoth.answers import QUESTION_TYPES, VERDICTS, AnswerType, found_as
from quoth.documents.files import check_encodable, load
from quoth.errors import InputError, at, one_of
from quoth.rows import Row, as_id, csv_rows, is_table, json_rows, known_fields, parse_json

_FIELDS = ("id", "question", "document", "path", "paths", "answers", "type", "evidence", "choices")


@dataclass(frozen=True)
class Example:
    """A question with its right answers. No answers means that the document does not say."""

    question: str
    document: str
    answers: tuple[str, ...]
    type: AnswerType | None = None
    evidence: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    id: str | None = None
    title: str | None = None
    # What a question's filter is held against. A `shared` one is shown under any filter.
    metadata: Mapping[str, Any] = field(default_factory=dict, compare=False)
    shared: bool = field(default=False, compare=False)

    def content(self) -> dict[str, Any]:
        """What identifies it in a run or a learned folder: all but who may see it."""
        return {one.name: getattr(self, one.name) for one in dataclass_fields(self) if one.compare}


ExampleSource = str | PathLike[str] | Iterable[Example | Mapping[str, Any]]
# Turns a labelled record into placed examples, given its place, its fields and its file's folder.
OfRecord = Callable[[str, Mapping[str, Any], Path], Iterable[tuple[str, Example]]]


def load_examples(source: ExampleSource) -> list[Example]:
    """Read a file of examples, or check rows that are already in memory."""
    examples = [example for _, example in placed_examples(source)]
    if not examples:
        raise InputError(f"{source if isinstance(source, str | PathLike) else 'examples'}: there are no examples.")
    return examples


def placed_examples(source: ExampleSource, of_record: OfRecord | None = None) -> Iterator[tuple[str, Example]]:
    """Each with its file and line."""
    if isinstance(source, str | PathLike):
        file = Path(source)
        rows = csv_rows(file, ("question", "answers"), ("type", "answers")) if is_table(file) else json_rows(file)
        for row in rows:
            yield from _examples(row, file.parent, is_table(file), of_record)
    else:
        for number, given in enumerate(source, 1):
            place = f"example {number}"
            if isinstance(given, Example):
                yield place, given
            else:
                yield from _examples(Row(place, given), Path(), False, of_record)


def _examples(row: Row, folder: Path, in_table: bool, of_record: OfRecord | None) -> Iterable[tuple[str, Example]]:
    if of_record and _is_record(row.fields):
        return of_record(row.place, row.fields, folder)
    with at(row.place):
        return [(row.place, example_of(row.fields, folder, in_table))]


def _is_record(given: object) -> bool:
    names = {str(name).strip().lower() for name in given} if isinstance(given, Mapping) else set()
    return "labels" in names and "question" not in names


def example_of(given: Mapping[str, Any], folder: Path = Path(), in_table: bool = False) -> Example:
    if not isinstance(given, Mapping):
        raise InputError("expected a dictionary with a question, a document and answers.")
    # A column of the user's own, such as `tile`, is not taken for a misspelt title.
    title = next((value for key, value in given.items() if str(key).strip().lower() == "title"), None)
    fields = known_fields(given, _FIELDS)
    if _is_record(given):
        raise InputError("this is a labelled record; name its checklist, as in --checklist spine-imaging.")
    if "answers" not in fields:
        raise InputError("`answers` is missing; give [] if the document does not say.")
    if "document" not in fields and (paths := paths_of(fields, in_table)):
        fields["document"] = "\n\n".join(load(folder / path).page_content for path in paths)
    answers, evidence, choices = (
        texts_of(fields.get(name, []), name, in_table) for name in ("answers", "evidence", "choices")
    )
    type = found_as(one_of("type", fields["type"], QUESTION_TYPES)) if "type" in fields else None
    if type == "verdict":
        spelt = {"true": "yes", "false": "no", "n/a": "not_applicable"}
        answers = tuple(one_of("verdict", spelt.get(a.lower(), a), VERDICTS) for a in answers if not is_silence(a))
    if type not in (None, "spans", "keyphrases") and len(answers) > 1:
        raise InputError(f"a {type} has one answer, not {len(answers)}.")
    id = str(as_id(fields["id"])) if "id" in fields else None
    is_asked = type != "keyphrases" or str(fields.get("question", "")).strip()
    question, document = _text(fields, "question").strip() if is_asked else "", _text(fields, "document")
    title = title.strip() if isinstance(title, str) else ""
    check_encodable(title, "`title`")
    return Example(question, document, answers, type, evidence, choices, id, title or None, *_access(given, in_table))


def paths_of(fields: Mapping[str, Any], in_table: bool = False) -> list[str]:
    """A row's `path`, or its `paths`: the files of one record."""
    if not isinstance(path := fields.get("path", ""), str):
        raise InputError("`path` must be text.")
    if "paths" not in fields:
        return [path] if path else []
    if path or not (paths := texts_of(fields["paths"], "paths", in_table)):
        raise InputError("give either one file as `path`, or a list of one or more as `paths`.")
    return list(paths)


def _access(given: Mapping[str, Any], in_table: bool) -> tuple[dict[str, Any], bool]:
    """A row's `metadata` with its columns of the user's own, and whether it is shared."""
    own = {name: value for name, value in given.items() if str(name).strip().lower() not in (*_FIELDS, "audit")}
    named = {str(name).strip().lower(): name for name in own}
    metadata, shared = own.pop(named.get("metadata", ""), None), own.pop(named.get("shared", ""), None)
    if in_table and isinstance(metadata, str) and metadata.lstrip().startswith("{"):
        with at("`metadata`"):
            metadata = parse_json(metadata)
    if in_table:
        own = {name: cell.strip() for name, cell in own.items()}
    return own | dict(metadata if isinstance(metadata, Mapping) else {}), str(shared).strip().lower() in ("true", "yes")


def is_silence(label: str) -> bool:
    """Whether a verdict's or a choice's label spells out that the document does not say."""
    return bool(re.fullmatch(r"not[ _-]?(?:stated|found|mentioned)", label.strip(), re.IGNORECASE))


def _text(fields: Mapping[str, Any], name: str) -> str:
    text = fields.get(name, "")
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"`{name}` must be text that is not empty.")
    check_encodable(text, f"`{name}`")
    return text


def texts_of(given: object, name: str, in_table: bool = False) -> tuple[str, ...]:
    """A list, or one value alone. In a table's cell, a list is JSON or one value a line."""
    if in_table and isinstance(given, str):
        try:
            given = json.loads(given) if given.lstrip().startswith("[") else given.split("\n")
        except (ValueError, RecursionError):
            raise InputError(f'`{name}` is not a JSON list, such as ["one", "two"].') from None
    items = given if isinstance(given, list | tuple) else [given]
    if not all(isinstance(item, str | int | float) for item in items):
        raise InputError(f"`{name}` must be a list of texts.")
    check_encodable("".join(map(str, items)), f"`{name}`")
    return tuple(text for item in items if (text := str(item).strip()))
