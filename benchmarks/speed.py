"""Whole-process time, peak memory and F1 of `quoth ask --batch`, against benchmarks/baseline.py.

Usage: python benchmarks/speed.py MULTISPANQA.json [ROUNDS]

Both get the file's first 100 questions, in turns, after the model has been downloaded and converted.
"""

import json
import re
import sys
import tempfile
from pathlib import Path
from statistics import median

from processes import BASELINE, QUOTH, measure

from quoth.config import load_settings
from quoth.evals import multispanqa
from quoth.models.conversion import converted


def values(line: str) -> list[str]:
    """The baseline's one reply is split at commas and "and"."""
    found = json.loads(line)
    return found["values"] if isinstance(found, dict) else re.split(r",? and |, ", found)


def main(file: str, rounds: str = "1") -> None:
    settings = load_settings()
    converted(settings.reader, settings.cache_dir)
    examples, ratios = multispanqa.load(Path(file))[:100], []
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as rows:
        rows.writelines(json.dumps({"question": e.question, "document": e.document}) + "\n" for e in examples)
        rows.flush()
        for _ in range(int(rounds)):
            own, other = (measure([*command, rows.name]) for command in ([QUOTH, "ask", "--batch"], BASELINE))
            ratios.append(other.seconds / own.seconds)
            for name, run in (("quoth", own), ("transformers", other)):
                scores = multispanqa.score([e.answers for e in examples], [*map(values, run.output.splitlines())])
                f1 = f"exact F1 {scores['exact_match_f1']:.1f}, partial F1 {scores['overlap_f1']:.1f}"
                print(f"{name}: {run.seconds:.1f} s, {run.megabytes:.0f} MB, {f1}", flush=True)
    print(f"quoth is {median(ratios):.2f} times as fast")


if __name__ == "__main__":
    main(*sys.argv[1:])
