"""TrialGPT's criterion annotations (Jin et al., 2024): does a patient's note meet a trial's criterion?"""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from quoth.answers import Answer
from quoth.chains.request import Request, check
from quoth.checklists.brief import Brief
from quoth.documents import Span
from quoth.errors import InputError, at
from quoth.evals import verdicts
from quoth.evals.verdicts import NOT_STATED, Marked, said
from quoth.rows import parse_json, read_text

_SHARED = {"not_applicable": "not applicable", NOT_STATED: "not enough information"}
_LABELS = {
    "inclusion": {"yes": "included", "no": "not included", **_SHARED},
    "exclusion": {"yes": "excluded", "no": "not excluded", **_SHARED},
}
_NUMBERED = re.compile(r"^(\d+)\. (.*)$", re.MULTILINE)


class Criterion(NamedTuple):
    request: Request
    kind: str
    label: str
    evidence: Sequence[Span]
    gpt4: str | None


def load(file: Path) -> list[Criterion]:
    """Rows without a criterion are left out."""
    text = read_text(file)
    with at(str(file)):
        rows = parse_json(text)
        found = []
        for number, row in enumerate(rows if isinstance(rows, list) else [], 1):
            with at(f"row {number}"):
                try:
                    found += [_criterion(row)] if str(row["criterion_text"] or "").strip() else []
                except (LookupError, TypeError, ValueError) as error:
                    raise InputError(
                        "expected `note`, `criterion_type`, `criterion_text` and the expert's labels."
                    ) from error
        if not found:
            raise InputError("expected a list of TrialGPT's criterion annotations.")
    return found


def score(criteria: Sequence[Criterion], answers: Sequence[Answer]) -> dict[str, float]:
    """`gpt4` is the accuracy of the GPT-4 labels that the file holds, on the same rows."""
    marked = [
        Marked(answer, row.kind, row.label, _LABELS[row.kind].get(said(answer, strict=False) or ""), row.evidence)
        for row, answer in zip(criteria, answers, strict=True)
    ]
    scores = verdicts.score(marked, [(labels["yes"], labels["no"]) for labels in _LABELS.values()])
    return scores | ({"gpt4": fmean(row.gpt4 == row.label for row in criteria)} if criteria[0].gpt4 else {})


def _criterion(row: dict[str, Any]) -> Criterion:
    kind, label, note = row["criterion_type"], row["expert_eligibility"], row["note"]
    if label not in _LABELS[kind].values():
        raise ValueError(label)
    listed = row.get("expert_sentences") or []
    wanted = json.loads(listed) if isinstance(listed, str) else listed
    evidence = [Span(*line.span(2)) for line in _NUMBERED.finditer(note) if int(line[1]) in wanted]
    criterion = " ".join(row["criterion_text"].split())
    question = f"Is this true of the patient? {criterion}"
    request = check({"id": row.get("annotation_id"), "question": question, "document": note, "type": "verdict"})
    # A note would mention what excludes a patient, so silence on an exclusion criterion means that it is not met.
    brief = Brief(role="physician", statement=criterion, silence_means_no=kind == "exclusion")
    return Criterion(replace(request, brief=brief), kind, label, evidence, row.get("gpt4_eligibility"))
