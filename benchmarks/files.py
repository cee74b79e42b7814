"""Questions about files with tables, ticks, revisions and page furniture, with default settings.

Usage: python benchmarks/files.py FILE.jsonl [--show] [--under FOLDER]

A row has `question`, `answers`, and a `document`, or a `path` or `paths` relative to the file or to FOLDER.
A value is right if it holds an answer's words and at most three more.
With no answers, nothing may be found but a no. --show prints each row that is wrong.
"""

import json
import re
import sys
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Any

from quoth import Answer, Quoth
from quoth.config import Settings
from quoth.evals.multispanqa import normalize
from quoth.wording import doubt, outcome

_FURTHER_WORDS = 3
_NO_CENTS = re.compile(r"(?<=\d)\.00?\b")


def matches(value: str, expected: str) -> bool:
    given, wanted = (normalize(_NO_CENTS.sub("", unicodedata.normalize("NFKC", one))) for one in (value, expected))
    return f" {wanted} " in f" {given} " and len(given.split()) <= len(wanted.split()) + _FURTHER_WORDS


def is_right(answer: Answer, expected: list[str]) -> bool:
    if not expected:
        return answer.status != "failed" and answer.values in ([], ["no"])
    all_found = all(any(matches(value, one) for value in answer.values) for one in expected)
    return all_found and all(any(matches(value, one) for one in expected) for value in answer.values)


def asked(row: dict[str, Any], folder: Path) -> dict[str, Any]:
    paths = row.get("paths") or [row.get("path")]
    documents = [row["document"]] if "document" in row else [folder / path for path in paths]
    return {"question": row["question"], "documents": documents, "type": row.get("type")}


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
