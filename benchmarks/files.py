"""Questions about files with tables, ticks, revisions and page furniture, with default settings.

Usage: python benchmarks/files.py FILE.jsonl [--show] [--under FOLDER]

A row has `question`, `answers`, and a `document`, or a `path` or `paths` relative to the file or to FOLDER.
A value is right if it holds an answer's words and at most three more.
With no answers, nothing may be found but a no. --show prints each row that is wrong.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from marking import asked, is_right

from quoth import Quoth
from quoth.config import Settings
from quoth.wording import doubt, outcome


def main(file: Path, shows: bool, folder: Path) -> None:
    rows = [json.loads(line) for line in file.read_text().splitlines()]
    answers = Quoth().batch([asked(row, folder) for row in rows])
    counts, missed = Counter[str](), Counter[str]()
    for row, answer in zip(rows, answers, strict=True):
        right, cause = is_right(answer, row["answers"]), doubt(answer, Settings().min_confidence)
        counts[f"{'right' if right else 'wrong'}, {'marked' if cause else 'unmarked'}"] += 1
        missed[row["id"].rpartition("-")[0]] += not right
        if shows and not right:
            print(
                row["id"],
                row.get("path", ""),
                row["question"],
                row["answers"],
                outcome(answer),
                answer.confidence,
                cause,
            )
    print(f"{len(rows) - missed.total()} of {len(rows)} right: {dict(sorted(counts.items()))}")
    print("wrong, by kind:", dict(+missed))


if __name__ == "__main__":
    given = Path(sys.argv[1])
    main(given, "--show" in sys.argv, Path(sys.argv[-1]) if "--under" in sys.argv else given.parent)
