"""Write a data set's verdicts as labelled examples, for `quoth learn` and `quoth eval custom`.

Usage: python benchmarks/labelled_verdicts.py contractnli|trialgpt|squad FILE [train|test] > labelled.jsonl

TrialGPT is split by patient: a seeded third of them is `test`. From SQuAD come 400 yes/no questions for `train`, or
300 for `test`, each on a paragraph of its own. They propose an answer: the right one, or that of another question on
the paragraph which opens with the same word.
"""

import json
import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from quoth.answers import NOT_STATED
from quoth.evals import contractnli, squad

Rows = Iterator[dict[str, Any]]
CRITERIA = {"included": ["yes"], "excluded": ["yes"], "not included": ["no"], "not excluded": ["no"]}
CRITERIA |= {"not applicable": ["not_applicable"], "not enough information": []}


def agreements(file: Path, part: str) -> Rows:
    checklist, records = contractnli.load(file)
    for one in records:
        text = one.record.documents[0].page_content
        for item in checklist.questions:
            answers = [one.labels[item.id]] * (one.labels[item.id] != NOT_STATED)
            quotes = [span.of(text) for span in one.evidence[item.id]]
            yield {
                "question": item.text,
                "document": text,
                "answers": answers,
                "evidence": quotes,
                "choices": item.choices,
            }


def criteria(file: Path, part: str) -> Rows:
    rows = [row for row in json.loads(file.read_bytes()) if str(row["criterion_text"] or "").strip()]
    patients = sorted({row["patient_id"] for row in rows})
    tested = random.Random(0).sample(patients, round(len(patients) / 3))
    for row in (row for row in rows if (row["patient_id"] in tested) == (part == "test")):
        lines = dict(line.split(". ", 1) for line in row["note"].splitlines() if ". " in line)
        yield {
            "id": row["annotation_id"],
            "question": f"{row['criterion_type'].capitalize()} criterion: {' '.join(row['criterion_text'].split())}",
            "document": row["note"],
            "answers": CRITERIA[row["expert_eligibility"]],
            "evidence": [lines[str(n)] for n in json.loads(row["expert_sentences"] or "[]") if str(n) in lines],
        }


def proposals(file: Path, part: str) -> Rows:
    alike, draw, rows = defaultdict(list), random.Random(0), {}
    for one in squad.load(file).questions:
        alike[one.document, one.question.lower().split()[0]].append(one)
    for own in alike.values():
        asked, *others = draw.sample(own, len(own))
        right = set(" ".join(asked.answers).lower().split())
        if wrong := [one.answers[0] for one in others if not right & set(one.answers[0].lower().split())]:
            label, answer = draw.choice([("yes", asked.answers[0]), ("no", wrong[0])])
            question = f'Is "{answer}" the answer to this: {asked.question.strip()}'
            rows[asked.document] = {"question": question, "document": asked.document, "answers": [label]}
    yield from draw.sample(list(rows.values()), min(400 if part == "train" else 300, len(rows)))


def main(dataset: str, file: str, part: str = "train") -> None:
    for row in {"contractnli": agreements, "trialgpt": criteria, "squad": proposals}[dataset](Path(file), part):
        print(json.dumps({**row, "type": "verdict"}))


if __name__ == "__main__":
    main(*sys.argv[1:])
