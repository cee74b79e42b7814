"""The quote locator against `casefold` and `find`, and its growth where nearly every word begins a match.

Usage: python benchmarks/locate.py
"""

from collections.abc import Callable
from pathlib import Path
from timeit import repeat

from quoth.tools import locate

NOTE = (Path(__file__).parents[1] / "examples/discharge.txt").read_text()
QUOTE = "The scan showed no fracture of the left hip."
TEXTS = {"ASCII": NOTE, "with curly quotes and broken words": f"{NOTE} The patient’s physio-\ntherapy — “good”.\n"}


def seconds(work: Callable[[], object]) -> float:
    return min(repeat(work, number=1, repeat=15))


def ratio(text: str, quote: str) -> float:
    return seconds(lambda: locate(quote, text)) / seconds(lambda: text.casefold().find(quote.casefold()))


def at_worst(words: int) -> float:
    quote, text = "pain " * (words // 10) + "pai", "pain " * words
    return min(repeat(lambda: locate(quote, text), number=1, repeat=3))


if __name__ == "__main__":
    for kind, unit in TEXTS.items():
        for size in (1_000, 10_000, 100_000, 1_000_000):
            text = f"{(unit * (size // len(unit) + 1))[:size]} {QUOTE}"
            assert locate(QUOTE.lower(), text)
            at_end, absent = ratio(text, QUOTE.lower()), ratio(text, QUOTE.replace("left", "right"))
            print(f"{size:,} characters, {kind}: {at_end:.1f} times for a quote at the end, {absent:.1f} for none")
    print(f"At worst, 10 times the text and quote take {at_worst(200_000) / at_worst(20_000):.1f} times as long")
