"""Questions and conversations put to an index of one folder, with default settings.

Usage: python benchmarks/collection.py FOLDER FILE.jsonl... [--show]

A question's row has `question`, `answers` and perhaps the `source` that it names. A conversation's has `turns`, each
with `say`, `answers` and the `sources` that a right reply cites. Any one of the `answers` will do, give or take three
words at its edges, or anywhere in a free answer. With none, nothing may be found. --show prints what is wrong.
"""

import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from marking import matches

from quoth import Answer, Quoth
from quoth.evals.multispanqa import normalize
from quoth.wording import outcome, unsure_because


def is_right(answer: Answer, expected: list[str]) -> bool:
    if not expected or len(answer.values) != 1:
        return not expected and answer.status == "not_found"
    [value] = answer.values
    is_within = answer.type == "free" and any(normalize(one) in normalize(value) for one in expected)
    return is_within or any(matches(value, one) or matches(one, value) for one in expected)


def cited(answer: Answer | None) -> set[str]:
    is_citing = answer and (answer.values or "conflict" in answer.flags)
    return {Path(piece.source).name for piece in answer.evidence} if answer and is_citing else set()


def outcomes(qa: Quoth, row: dict[str, Any]) -> Iterator[tuple[dict[str, Any], Answer | None, dict[str, bool]]]:
    if "turns" not in row:
        answer = qa.invoke(row["question"])
        is_astray = bool(row.get("source") and cited(answer) - {row["source"]})
        yield row, answer, {"right": is_right(answer, row["answers"]), "from no other document": not is_astray}
    messages: list[Any] = []
    for turn in row.get("turns", ()):
        reply = qa.as_chat().invoke([*messages, turn["say"]])
        messages += [turn["say"], reply]
        found = Answer(**given) if (given := reply.response_metadata.get("answer")) else None
        checks = {"cites the right documents or declines": cited(found) == set(turn["sources"])}
        checks |= {"from no other document": cited(found) <= set(turn["sources"])}
        if turn["answers"]:
            checks["right"] = bool(found and is_right(found, turn["answers"]))
        yield turn, found, checks


def main(folder: Path, files: list[Path], shows: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        qa = Quoth(index=Path(scratch, "index"))
        qa.index.add(folder)
        for file in files:
            passed, counts, sure = Counter[str](), Counter[str](), 0
            for row in map(json.loads, file.read_text().splitlines()):
                for asked, answer, checks in outcomes(qa, row):
                    counts.update(checks.keys())
                    passed.update(name for name, holds in checks.items() if holds)
                    sure += bool(
                        answer and answer.values and not checks.get("right", True) and not unsure_because(answer)
                    )
                    if shows and not all(checks.values()):
                        said = answer and (answer.question, outcome(answer)[:200], answer.confidence, answer.source)
                        print(asked, said, cited(answer), sep="\n    ", flush=True)
            print(file.name, *(f"{name}: {passed[name]} of {count};" for name, count in counts.items()), end=" ")
            print(f"wrong and not marked: {sure}", flush=True)


if __name__ == "__main__":
    first, *others = (Path(argument) for argument in sys.argv[1:] if argument != "--show")
    main(first, others, "--show" in sys.argv)
