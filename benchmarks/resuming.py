"""Extract short records into a table: unbroken, killed three times and resumed, and on Ray with a worker killed.

Usage: python benchmarks/resuming.py [RECORDS]

Linux only.
"""

import random
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, suppress
from pathlib import Path

import psutil
from processes import QUOTH, measure

SCHEMA = """questions:
  - {id: born, text: "What is the date of birth?", type: date}
  - {id: drug, text: "Which medicine was stopped?", type: text}
"""
DRUGS = "aspirin", "warfarin", "metformin", "ramipril", "naproxen"


def command(count: int, name: str) -> list[str]:
    records = [f"records/{number}.txt" for number in range(count)]
    return [QUOTH, "extract", "schema.yaml", *records, "--each", "--out", name, "--csv", f"{name}.csv"]


def written(name: str) -> dict[Path, int]:
    return {file: file.stat().st_mtime_ns for file in Path(name).glob("results/*/*.json")}


def on_ray(count: int, stop: int) -> float:
    """CPU seconds. Ray's processes are nobody's to wait for, so each one's are read every second while it lives."""
    spent, is_killed = dict[psutil.Process, float](), False
    with psutil.Popen([*command(count, "ray"), "--ray", "local"], stdout=subprocess.DEVNULL) as driver:
        while driver.poll() is None:
            with suppress(psutil.NoSuchProcess):
                for one in (driver, *driver.children(recursive=True)):
                    spent[one] = sum(one.cpu_times()[:2])
            if not is_killed and len(written("ray")) >= stop:
                next(one for one in driver.children(recursive=True) if "MapWorker" in "".join(one.cmdline())).kill()
                is_killed = True
            time.sleep(1)
    assert is_killed
    return sum(spent.values())


def main(count: int = 1000) -> None:
    draw = random.Random(0)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("schema.yaml").write_text(SCHEMA)
        Path("records").mkdir()
        for number in range(count):
            born, drug = f"{draw.randint(1, 28)} May {draw.randint(1930, 2005)}", draw.choice(DRUGS)
            text = f"Number: {number}\nDate of birth: {born}\nWard: 4\n\nOn day {number % 9 + 1}, {drug} was stopped."
            Path(f"records/{number}.txt").write_text(text)
        few, whole = measure(command(count // 10, "few")), measure(command(count, "whole"))
        taken, alone = on_ray(count, count // 2), whole.cpu_seconds
        print("the same table on Ray:", Path("whole.csv").read_bytes() == Path("ray.csv").read_bytes())
        print(
            f"CPU seconds: {taken:.0f} against {alone:.0f}, {taken / alone:.2f} times",
            flush=True,
        )
        finished: dict[Path, int] = {}
        for stop in sorted(draw.sample(range(1, count - 20), 3)):
            with subprocess.Popen(command(count, "killed"), stdout=subprocess.DEVNULL) as process:
                while len(written("killed")) < stop and process.poll() is None:
                    time.sleep(0.2)
                process.kill()
            assert not Path("killed.csv").exists()
            finished = written("killed") | finished
        measure(command(count, "killed"))
        print("the same table:", Path("whole.csv").read_bytes() == Path("killed.csv").read_bytes())
        print("finished records that were read again:", len(finished.items() - written("killed").items()))
        print(f"peak memory, against a tenth as many: {whole.megabytes / few.megabytes:.2f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
