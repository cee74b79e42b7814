"""TrialGPT's criterion annotations (Jin et al., 2024): does a patient's note meet a trial's criterion?"""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from quoth.answers import NOT_STATED, Answer
from quoth.chains.request import Request, check
from quoth.checklists.brief import Brief
from quoth.documents import Span
from quoth.errors import InputError
from quoth.evals import verdicts
from quoth.evals.files import json_of, numbered, shaped
from quoth.evals.samples import Sample
from quoth.evals.tallies import Tally, ratio
from quoth.evals.verdicts import Marked, said
from quoth.storage import digest

_SHARED = {"not_applicable": "not applicable", NOT_STATED: "not enough information"}
_LABELS = {
    "inclusion": {"yes": "included", "no": "not included", **_SHARED},
    "exclusion": {"yes": "excluded", "no": "not excluded", **_SHARED},
}
_OPPOSITES = [(labels["yes"], labels["no"]) for labels in _LABELS.values()]
_NUMBERED = re.compile(r"^(\d+)\. (.*)$", re.MULTILINE)


class Criterion(NamedTuple):
    request: Request
    kind: str
    label: str
    evidence: Sequence[Span]
    gpt4: str | None


def load(file: Path) -> list[Criterion]:
    """Rows without a criterion are left out."""
    rows, found = json_of(file, "TrialGPT"), []
    with shaped(str(file), "a list of TrialGPT's criterion annotations"):
        for number, row in numbered(rows):
            with shaped(
                f"row {number}", "TrialGPT's `note`, `criterion_type`, `criterion_text` and the expert's labels"
            ):
                found += [_criterion(row)] if str(row["criterion_text"] or "").strip() else []
        if not found:
            raise InputError("there is no criterion.")
    return found


def sample(id: str, row: Criterion) -> Sample:
    def tally(answer: Answer) -> Tally:
        """`gpt4` is the accuracy of the GPT-4 labels that the file holds."""
        given = _LABELS[row.kind].get(said(answer, strict=False) or "")
        found = verdicts.tally(Marked(answer, row.kind, row.label, given, row.evidence), _OPPOSITES)
        return found | (ratio("gpt4", row.gpt4 == row.label) if row.gpt4 else {})

    size = int(row.label != _SHARED[NOT_STATED])
    return Sample(id, replace(row.request, id=id), [row.label], tally, digest(row.request.texts), row.kind, size)


def _criterion(row: dict[str, Any]) -> Criterion:
    kind, label, note = row["criterion_type"], row["expert_eligibility"], row["note"]
    if label not in _LABELS[kind].values():
        raise KeyError(label)
    listed = row.get("expert_sentences") or []
    wanted = json.loads(listed) if isinstance(listed, str) else listed
    evidence = [Span(*line.span(2)) for line in _NUMBERED.finditer(note) if int(line[1]) in wanted]
    criterion = " ".join(row["criterion_text"].split())
    question = f"Is this true of the patient? {criterion}"
    request = check({"id": row.get("annotation_id"), "question": question, "document": note, "type": "verdict"})
    # A note would mention what excludes a patient, so silence on an exclusion criterion means that it is not met.
    brief = Brief(role="physician", statement=criterion, silence_means_no=kind == "exclusion")
    return Criterion(replace(request, brief=brief), kind, label, evidence, row.get("gpt4_eligibility"))
