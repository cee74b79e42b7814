"""How the quote locator's time grows with the text, where nearly every word begins a match.

Usage: python benchmarks/locate.py
"""

from timeit import repeat

from quoth.tools import locate


def seconds(words: int) -> float:
    quote, text = "pain " * (words // 10) + "gone", "pain " * words
    return min(repeat(lambda: locate(quote, text), number=1, repeat=3))


if __name__ == "__main__":
    print(f"10 times the text and quote take {seconds(500_000) / seconds(50_000):.1f} times as long")
