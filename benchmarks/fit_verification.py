"""Fit chains/verification.json on a real chat model's answers. Run it after fit_reader.py and fit_judge.py.

Usage: python benchmarks/fit_verification.py [LLM]

LLM is `local` by default. Its replies are cached, so a second run takes only the embedded models' time.
"""

import json
import random
import sys
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from unittest.mock import patch

from marking import is_right

from quoth import Quoth
from quoth.chains.job import Job
from quoth.chains.verification import CALIBRATION, Checked, Verification
from quoth.learning.regression import Point, regress
from quoth.progress import counted
from quoth.tools.calibration import Calibrator

# How many questions are taken from each file of benchmarks/data, as whole documents.
ROWS = {"spans_tune": 70, "records_tune": 30, "verdicts_tune": 50}
# Until the data says otherwise, the embedded models' own confidence holds, and an objection leaves little.
PRIORS = {
    "options": {"agreed": 1, "absence": 1, "objection": -1},
    "values": {"bias": -1, "same": 2, "same_and_sure": 2, "other_and_sure": -2, "absent_and_sure": -2},
}


def sampled(name: str, count: int) -> list[dict]:
    lines = (Path(__file__).with_name("data") / f"{name}.jsonl").read_text().splitlines()
    rows = [json.loads(line) for line in lines]
    return sorted(rows, key=lambda row: random.Random(row["document"]).random())[:count]


def main(llm: str = "local") -> None:
    qa, points, seen = Quoth(llm, cache_replies=True), defaultdict[str, list[Point]](list), list[Checked]()
    rows, checked = [row for name, count in ROWS.items() for row in sampled(name, count)], Verification.checked

    def recording(verification: Verification, job: Job) -> Checked:
        seen.append(checked(verification, job))
        return seen[-1]

    with patch.object(Verification, "checked", recording):
        for row in counted(rows, len(rows), "Asking"):
            answer = qa.invoke({name: row.get(name) for name in ("question", "document", "type")})
            if seen and (last := seen.pop()).kind and last.features:
                points[last.kind].append(Point(last.features, is_right(answer, row["answers"])))
    print({kind: f"{sum(one.target for one in own):.0f} of {len(own)} right" for kind, own in points.items()})
    fitted = Calibrator(llm, "zero_shot@v1", {kind: regress(own, PRIORS.get(kind)) for kind, own in points.items()})
    CALIBRATION.resolve().write_text(json.dumps(asdict(fitted), indent=1) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
