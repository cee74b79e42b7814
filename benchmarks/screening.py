"""What the screen of a long record saves and loses, against ranking every sentence.

Usage: python benchmarks/screening.py ROWS.jsonl FILE...

The documents of all the rows and the FILEs make one record. A FILE may be JSON Lines with a `document` in each row.
"""

import json
import sys
import time
from itertools import islice
from pathlib import Path

from quoth import Settings
from quoth.documents import load
from quoth.retrievers.selection import Selector

# About as many as the judge reads of a long record.
READ, CHECKLIST = 12, 14


def rows_of(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_text().splitlines()]


def searched(texts: list[str], questions: list[str], *, is_thorough: bool) -> list[list[tuple[int, int]]]:
    selector, found = Selector(Settings(thorough=is_thorough)), []
    selector.encoder()
    began, index = time.process_time(), selector.index(texts)
    for number, question in enumerate(questions, 1):
        found.append([(index.units[hit.unit].document, hit.unit) for hit in islice(index.search(question), READ)])
        if number in (1, CHECKLIST):
            print(f"{'all' if is_thorough else 'screened'}, {number}: {time.process_time() - began:.1f} CPU seconds")
    print(f"{len(index.units)} sentences")
    return found


def main(file: Path, *others: Path) -> None:
    rows = rows_of(file)
    texts = [row["document"] for row in rows]
    for other in others:
        texts += [row["document"] for row in rows_of(other)] if other.suffix == ".jsonl" else [load(other).page_content]
    asked = [row for row in rows if row["answers"]]
    whole, screened = (searched(texts, [row["question"] for row in asked], is_thorough=how) for how in (True, False))
    kept = sum(len({*one} & {*other}) for one, other in zip(whole, screened, strict=True))
    print(f"of the best {READ} sentences, {kept / READ / len(asked):.1%} are the same")
    for name, found in (("all", whole), ("screened", screened)):
        reached = sum(any(texts[n] == row["document"] for n, _ in hits) for row, hits in zip(asked, found, strict=True))
        print(f"{name}: the question's own document is among them for {reached} of {len(asked)}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
