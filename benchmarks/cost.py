"""CPU seconds and tokens read for a question, against another version of Quoth, with default settings.

Usage: python benchmarks/cost.py ROWS.jsonl UNDER FOLDER [fields|criteria|long]...

The rows are those of files.py, with paths under UNDER. FOLDER holds the other version's package `quoth`. The models
are loaded first, and reading the files is counted. `long` is the spine checklist on long_records.py's 800,000 tokens.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from long_records import NEEDLES, record
from marking import asked, is_right

from quoth import Quoth, Settings
from quoth.models.t5 import T5


def timed(file: Path, under: Path, kind: str) -> dict[str, float]:
    qa, rows = Quoth(), [json.loads(line) for line in file.read_text().splitlines()]
    rows = [row for row in rows if (row["type"] == "verdict") == (kind == "criteria")]
    qa.invoke({"question": "What is sore?", "document": "Her back is sore. " * 400})
    if kind != "fields":
        qa.review("spine-imaging", "Her back is sore.")
    text = record(800_000, T5(Settings()).size) if kind == "long" else ""
    began = time.process_time()
    answers = qa.review("spine-imaging", text).answers if text else qa.batch([asked(row, under) for row in rows])
    taken = time.process_time() - began
    if text:
        right = [[e.text for e in one.evidence[:1]] == [NEEDLES[one.id]] for one in answers if one.id in NEEDLES]
    else:
        right = [is_right(answer, row["answers"]) for answer, row in zip(answers, rows, strict=True)]
    tokens = sum(answer.usage.input_tokens for answer in answers)
    return {"seconds": taken / len(answers), "tokens": tokens / len(answers), "right": sum(right), "of": len(right)}


def main(file: str, under: str, other: str, *kinds: str) -> None:
    for kind in kinds or ("fields", "criteria", "long"):
        command, runs = [sys.executable, __file__, "--time", file, under, kind], []
        for name, environment in (("other", os.environ | {"PYTHONPATH": other}), ("this", os.environ)):
            runs.append(json.loads(subprocess.check_output(command, env=environment)))
            print(kind, name, {key: round(value, 2) for key, value in runs[-1].items()}, flush=True)
        print(f"{kind}: {runs[0]['seconds'] / runs[1]['seconds']:.1f} times less CPU", flush=True)


if __name__ == "__main__":
    if sys.argv[1] == "--time":
        print(json.dumps(timed(Path(sys.argv[2]), Path(sys.argv[3]), sys.argv[4])))
    else:
        main(*sys.argv[1:])
