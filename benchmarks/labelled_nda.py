"""ContractNLI's agreements as labelled records for the built-in checklist `nda`.

Usage: python benchmarks/labelled_nda.py dev.json > records.jsonl

The labels are those of ContractNLI's annotators (Koreeda and Manning, 2021), for the 13 questions that ask what one of
its statements says. The checklist keeps its own wording.
"""

import json
import sys
from pathlib import Path

from quoth.checklists import load_checklist

_STATEMENTS = {
    "marking_required": 1,
    "oral_covered": 3,
    "limited_use": 4,
    "employees": 5,
    "advisers": 7,
    "notice_first": 8,
    "no_reverse_engineering": 11,
    "independent_work": 12,
    "no_licence": 15,
    "return_or_destroy": 16,
    "non_solicit": 18,
    "survives": 19,
    "may_keep_copy": 20,
}


def main(file: Path) -> None:
    items = [item for item in load_checklist("nda").questions if item.id in _STATEMENTS]
    for document in json.loads(file.read_bytes())["documents"]:
        labels: dict[str, str | None] = {}
        for item in items:
            choice = document["annotation_sets"][0]["annotations"][f"nda-{_STATEMENTS[item.id]}"]["choice"]
            label = {"Entailment": "yes", "Contradiction": "no"}.get(
                choice, "no" if item.brief.silence_means_no else None
            )
            # Silence does not show whether a question with a condition applies.
            labels |= {item.id: label} if label or not item.when else {}
        print(json.dumps({"id": document["id"], "document": document["text"], "labels": labels}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
