"""The embedded models, the cascade and the local chat model on the same records: accuracy, CPU time and memory.

Usage: python benchmarks/local.py FILE.jsonl FOLDER [--show] [WAY...]

Rows are as for files.py, with paths relative to FOLDER. Each way runs in a process of its own, and its models are
loaded before the clock starts.
"""

import json
import resource
import statistics
import sys
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from marking import asked, is_right

from quoth import Quoth
from quoth.wording import doubt, outcome

WAYS = {
    "embedded": {},
    "cascade": {"llm": "local", "cascade": True},
    "chat": {"llm": "local"},
    "cot": {"llm": "local", "strategy": "cot"},
    "implicit_rag": {"llm": "local", "strategy": "implicit_rag"},
}
_WARM_UP = {"spans": "Who signed?", "verdict": "Did Bo sign?"}


def measure(way: str, file: Path, folder: Path, shows: bool) -> str:
    qa, seconds, right, unmarked, by_chat = Quoth(**WAYS[way]), defaultdict(list), 0, 0, 0
    rows = sorted(map(json.loads, file.read_text().splitlines()), key=lambda row: row["paths"])
    for type in {row["type"] for row in rows}:
        qa.invoke({"question": _WARM_UP[type], "document": "Ann Lee signed."})
    for row in rows:
        start = time.process_time()
        answer = qa.invoke(asked(row, folder))
        seconds[tuple(row["paths"])].append(time.process_time() - start)
        is_good, cause = is_right(answer, row["answers"]), doubt(answer, qa.settings.min_confidence)
        right, unmarked = right + is_good, unmarked + (not is_good and not cause)
        by_chat += answer.strategy != "reader"
        if shows and not is_good:
            print(row["id"], row["answers"], outcome(answer), answer.confidence, cause, answer.warnings, flush=True)
    first = statistics.mean(own[0] for own in seconds.values())
    later = statistics.mean(one for own in seconds.values() for one in own[1:])
    return (
        f"{way}: {right} of {len(rows)} right, {unmarked} wrong and unmarked, {by_chat} by the chat model; "
        f"CPU seconds: {statistics.mean(map(sum, seconds.values())):.0f} a record, {first:.1f} for its first question, "
        f"{later:.1f} for a later one; {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB"
    )


def main(file: str, folder: str, *options: str) -> None:
    for way in [one for one in options if one in WAYS] or ("embedded", "cascade", "chat"):
        with ProcessPoolExecutor(1) as pool:
            print(pool.submit(measure, way, Path(file), Path(folder), "--show" in options).result(), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
