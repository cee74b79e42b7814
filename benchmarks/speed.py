"""Whole-process time and peak memory of `quoth ask --batch`, against benchmarks/baseline.py. Linux only.

Usage: python benchmarks/speed.py MULTISPANQA.json [ROUNDS]

Both get the file's first 100 questions, in turns, after the model has been downloaded and converted.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from quoth.config import load_settings
from quoth.evals import multispanqa
from quoth.models.conversion import converted


def measure(command: list[str], folder: str) -> tuple[float, float]:
    """Seconds, and the peak resident memory in MB."""
    began = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, cwd=folder)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(command)}")
    return time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e6


def main(file: str, rounds: str = "1") -> None:
    settings = load_settings()
    converted(settings.reader, settings.cache_dir)
    rows = [{"question": e.question, "document": e.document} for e in multispanqa.load(Path(file))[:100]]
    with tempfile.TemporaryDirectory() as folder:
        questions = Path(folder) / "questions.jsonl"
        questions.write_text("".join(json.dumps(row) + "\n" for row in rows))
        commands = {
            "quoth": [sys.executable, "-m", "quoth.cli", "ask", "--batch", str(questions)],
            "transformers": [sys.executable, str(Path(__file__).resolve().with_name("baseline.py")), str(questions)],
        }
        ratios = []
        for _ in range(int(rounds)):
            results = {name: measure(command, folder) for name, command in commands.items()}
            ratios.append(results["transformers"][0] / results["quoth"][0])
            print("; ".join(f"{name} {s:.1f} s, {mb:.0f} MB" for name, (s, mb) in results.items()), flush=True)
    print(f"quoth is {median(ratios):.2f} times as fast")


if __name__ == "__main__":
    main(*sys.argv[1:])
