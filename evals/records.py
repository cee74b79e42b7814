"""Records with labels for a checklist's questions, from JSON Lines."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from quoth.answers import NOT_STATED, Answer, found_as
from quoth.chains.request import Request
from quoth.checklists import Checklist, Item
from quoth.checklists.conditions import spelt
from quoth.documents import Record, Span
from quoth.documents.examples import Example, paths_of, texts_of
from quoth.errors import InputError, at, unknown
from quoth.evals import verdicts
from quoth.evals.samples import Sample
from quoth.evals.tallies import Tally
from quoth.evals.verdicts import Marked, said
from quoth.rows import json_rows, known_fields
from quoth.storage import digest
from quoth.tools.quotes import Locator

_FIELDS = ("id", "document", "path", "paths", "labels", "evidence")


@dataclass(frozen=True)
class LabelledRecord:
    record: Record
    labels: Mapping[str, str]
    evidence: Mapping[str, Sequence[Span]]
    units: Sequence[Span] = ()


def load(file: Path, checklist: Checklist) -> list[LabelledRecord]:
    records = []
    for number, (place, fields) in enumerate(json_rows(file), 1):
        with at(place):
            given = known_fields(fields, _FIELDS)
            records.append(_record(given, str(given.get("id", number)), file.parent, checklist))
    return records


def examples(place: str, fields: Mapping[str, Any], folder: Path, checklist: Checklist) -> list[tuple[str, Example]]:
    """A labelled record as examples, less the questions that its other labels rule out. Quotes are not checked."""
    with at(place):
        given = known_fields(fields, _FIELDS)
        labels = list(_by_question(given, "labels", checklist))
        worded = {item.id: texts_of([] if own is None else own, "labels") for item, own in labels if not item.choices}
        chosen = {item.id: own for item, own in labels if item.choices}
        one = _record({**given, "labels": chosen, "evidence": {}}, place, folder, checklist, may_be_empty=bool(worded))
        quotes = {item.id: texts_of(own or [], "evidence") for item, own in _by_question(given, "evidence", checklist)}
    text, found = "\n\n".join(part.page_content for part in one.record.documents), []
    for item in checklist.questions:
        label = one.labels.get(item.id)
        is_labelled = item.id in worded or label in (*item.choices, NOT_STATED)
        if is_labelled and not (item.when and item.when.holds(one.labels) is False):
            answers = worded.get(item.id, (label,) if label in item.choices else ())
            found.append(
                (
                    f"{place} ({item.id})",
                    Example(item.text, text, answers, found_as(item.type), quotes.get(item.id, ()), item.choices),
                )
            )
    return found


def samples(checklist: Checklist, records: Mapping[str, LabelledRecord], *, strict: bool) -> list[Sample]:
    """One for each label, with the id `record/question`."""

    def sample(name: str, one: LabelledRecord, document: str, item: Item) -> Sample:
        label = one.labels[item.id]

        def tally(answer: Answer) -> Tally:
            return verdicts.tally(
                Marked(answer, item.id, label, said(answer, strict=strict), one.evidence.get(item.id, ()), one.units)
            )

        request = Request(item.text, tuple(one.record.documents))
        return Sample(f"{name}/{item.id}", request, [label], tally, document, item.id, int(label != NOT_STATED))

    hashes = {name: digest([part.page_content for part in one.record.documents]) for name, one in records.items()}
    return [
        sample(name, one, hashes[name], item)
        for name, one in records.items()
        for item in checklist.questions
        if item.id in one.labels
    ]


def _record(
    fields: Mapping[str, Any], name: str, folder: Path, checklist: Checklist, *, may_be_empty: bool = False
) -> LabelledRecord:
    source = fields.get("document", [folder / path for path in paths_of(fields)])
    if not isinstance(source, str) and ("document" in fields or not source):
        raise InputError("give the record's text as `document`, its file as `path`, or its files as `paths`.")
    record = Record.of(source, name)
    labels = {item.id: _label(item, label) for item, label in _by_question(fields, "labels", checklist)}
    if not labels and not may_be_empty:
        raise InputError('`labels` is missing; give answers by question id, as in {"red_flags": "no"}.')
    evidence = {item.id: _spans(quotes, record, item) for item, quotes in _by_question(fields, "evidence", checklist)}
    return LabelledRecord(record, labels, evidence)


def _by_question(fields: Mapping[str, Any], name: str, checklist: Checklist) -> Iterator[tuple[Item, Any]]:
    if not isinstance(given := fields.get(name, {}), Mapping):
        raise InputError(f"`{name}` must be an object, by question id.")
    items = {item.id.lower(): item for item in checklist.questions}
    for id, value in given.items():
        if id.strip().lower() not in items:
            raise InputError(f"`{name}`: {unknown('id', id, items)}")
        yield items[id.strip().lower()], value


def _label(item: Item, label: object) -> str:
    if not item.choices:
        raise InputError(f"`labels`: {item.id} has no choices, so it cannot be scored here.")
    possible = [*item.choices, *["not_applicable"] * (item.when is not None)]
    options = {NOT_STATED: NOT_STATED, "not_found": NOT_STATED} | {spelt(option): option for option in possible}
    if (plain := NOT_STATED if label in (None, []) else spelt(str(label))) not in options:
        raise InputError(f"`labels`: {item.id} can never be {label!r}; use {', '.join(possible)} or null.")
    return options[plain]


def _spans(given: object, record: Record, item: Item) -> list[Span]:
    quotes = [quote for quote in (given if isinstance(given, list) else [given]) if quote]
    if quotes and len(record.documents) > 1:
        raise InputError("`evidence` can be scored only for a record of one file.")
    locator, spans = Locator(record.documents[0].page_content), []
    for quote in quotes:
        if not (found := list(locator.find_all(quote)) if isinstance(quote, str) else []):
            raise InputError(f"`evidence` of {item.id} is not in the document: {str(quote)[:80]!r}")
        spans += found
    return spans
