"""ContractNLI (Koreeda and Manning, 2021): 17 statements put to non-disclosure agreements."""

from pathlib import Path

from quoth.checklists import Checklist, Item
from quoth.documents import Record, Span
from quoth.errors import InputError, at
from quoth.evals.records import LabelledRecord
from quoth.evals.verdicts import NOT_STATED
from quoth.rows import parse_json, read_text

_LABELS = {"Entailment": "yes", "Contradiction": "no", "NotMentioned": NOT_STATED}


def load(file: Path) -> tuple[Checklist, list[LabelledRecord]]:
    """The file's own statements become the checklist, word for word."""
    text = read_text(file)
    with at(str(file)):
        content = parse_json(text)
        try:
            items = [Item(id, label["hypothesis"], choices=("yes", "no")) for id, label in content["labels"].items()]
            found = []
            for document in content["documents"]:
                marks = document["annotation_sets"][0]["annotations"]
                labels = {id: _LABELS[mark["choice"]] for id, mark in marks.items()}
                evidence = {id: [Span(*document["spans"][n]) for n in mark["spans"]] for id, mark in marks.items()}
                found.append(LabelledRecord(Record.of(document["text"], str(document["id"])), labels, evidence))
        except (LookupError, TypeError, AttributeError) as error:
            raise InputError("expected ContractNLI's `labels` and `documents`, with their annotations.") from error
        if not found or not items:
            raise InputError("there is nothing to score.")
    return Checklist("contractnli", tuple(items)), found
