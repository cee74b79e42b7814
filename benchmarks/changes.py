"""The time of a small change to 100,000 passages, against another version of Quoth on the same index.

Usage: python benchmarks/changes.py SQUAD.json.gz FOLDER [PASSAGES]

FOLDER holds the other version's package `quoth`. That version builds the index, so this one also has to open it. The
passages and vectors are those of scale.py.
"""

import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from langchain_core.documents import Document
from processes import seconds
from synthetic import opened


def timed(file: Path, folder: Path) -> dict[str, float]:
    index = opened(folder)
    given = [] if folder.exists() else [Document(**fields) for fields in json.loads(file.read_text())]
    found = {"first run": seconds(partial(index.add, given))}
    added = [Document(f"One more, number {number}.", id=f"{os.getpid()}-{number}") for number in range(3)]
    found["adding"] = median(seconds(partial(index.add, one)) for one in added)
    index.search("warm")
    (folder.parent / f"{os.getpid()}.txt").write_text("One more file.")
    found["adding a file"] = seconds(partial(index.add, folder.parent / f"{os.getpid()}.txt"))
    found["the next search"] = seconds(partial(index.search, "one more"))
    return found


def main(file: str, other: str, count: str = "100000") -> None:
    from scale import passages

    with tempfile.TemporaryDirectory() as scratch:
        given = Path(scratch, "passages.json")
        given.write_text(json.dumps([one.model_dump() for one in passages(Path(file), int(count))]))
        command, runs = [sys.executable, __file__, "--time", str(given), f"{scratch}/index"], []
        for name, environment in (("other", os.environ | {"PYTHONPATH": other}), ("this", os.environ)):
            runs.append(json.loads(subprocess.check_output(command, env=environment)))
            print(name, {step: round(taken, 2) for step, taken in runs[-1].items()}, flush=True)
    print(f"adding a document takes 1/{runs[0]['adding'] / runs[1]['adding']:.0f} of the time")


if __name__ == "__main__":
    if sys.argv[1] == "--time":
        print(json.dumps(timed(Path(sys.argv[2]), Path(sys.argv[3]))))
    else:
        main(*sys.argv[1:])
