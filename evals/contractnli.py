"""ContractNLI (Koreeda and Manning, 2021): 17 statements put to non-disclosure agreements."""

from pathlib import Path

from quoth.answers import NOT_STATED
from quoth.checklists import Checklist, Item
from quoth.documents import Record, Span
from quoth.errors import InputError
from quoth.evals.files import json_of, numbered, shaped
from quoth.evals.records import LabelledRecord

_LABELS = {"Entailment": "yes", "Contradiction": "no", "NotMentioned": NOT_STATED}


def load(file: Path) -> tuple[Checklist, list[LabelledRecord]]:
    """The file's own statements become the checklist, word for word."""
    content, found = json_of(file, "ContractNLI"), []
    with shaped(str(file), "ContractNLI's `labels` and `documents`"):
        items = [Item(id, label["hypothesis"], choices=("yes", "no")) for id, label in content["labels"].items()]
        for number, document in numbered(content["documents"]):
            with shaped(
                f"document {number}", "`id`, `text`, `spans` and `annotation_sets`, with a `choice` for each label"
            ):
                marks = {item.id: document["annotation_sets"][0]["annotations"][item.id] for item in items}
                labels = {id: _LABELS[mark["choice"]] for id, mark in marks.items()}
                evidence = {id: [Span(*document["spans"][n]) for n in mark["spans"]] for id, mark in marks.items()}
                record, units = Record.of(document["text"], str(document["id"])), [Span(*s) for s in document["spans"]]
                found.append(LabelledRecord(record, labels, evidence, units))
        if not found or not items:
            raise InputError("there is nothing to score.")
    return Checklist("contractnli", tuple(items)), found
