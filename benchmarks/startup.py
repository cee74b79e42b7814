"""One `quoth ask` against a plain transformers script, and `quoth --help` against importing langchain_openai.

Usage: python benchmarks/startup.py
"""

import json
import sys
import tempfile
from pathlib import Path
from statistics import median

from processes import BASELINE, QUOTH, measure

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
ASKED = {"handbook/tickets.txt": "How much is a single ticket?", "discharge.txt": "Which medicines were stopped?"}
ROUNDS = 3


def compare(name: str, own: list[str], other: list[str]) -> None:
    """In turns. The first round fills the caches, and is not counted."""
    rounds = [(measure(own).seconds, measure(other).seconds) for _ in range(1 + ROUNDS)][1:]
    fast, slow = map(median, zip(*rounds, strict=True))
    print(f"{name}: {fast:.2f} s against {slow:.2f} s, {slow / fast:.1f} times as fast", flush=True)


if __name__ == "__main__":
    compare("--help", [QUOTH, "--help"], [sys.executable, "-c", "import langchain_openai"])
    for name, question in ASKED.items():
        text = (EXAMPLES / name).read_text()
        with tempfile.NamedTemporaryFile("w") as row:
            print(json.dumps({"question": question, "document": text}), file=row, flush=True)
            own = [QUOTH, "ask", question, str(EXAMPLES / name)]
            compare(f"ask on {len(text.split())} words", own, [*BASELINE, row.name])
