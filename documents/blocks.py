"""Paragraphs, list items and table rows, written the same way for every format."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from quoth.documents.symbols import tidy


class Block(NamedTuple):
    text: str
    # A list item or a table row, which needs no blank line before the next one.
    is_item: bool = False


def paragraph(text: str) -> list[Block]:
    lines = [line for line in map(tidy, text.split("\n")) if line]
    return [Block("\n".join(lines))] if lines else []


def item(blocks: Sequence[Block]) -> list[Block]:
    if not blocks or blocks[0].is_item:
        return list(blocks)
    return [Block(f"- {blocks[0].text}", is_item=True), *blocks[1:]]


def row(cells: Sequence[Sequence[Block]]) -> list[Block]:
    """One line. Empty cells keep their place, so that a value stays in its column."""
    if len(cells) == 1:  # a frame round ordinary text
        return list(cells[0])
    texts = [_joined(cell, "; ", " ").replace("\n", " ") for cell in cells]
    return [Block(tidy(" | ".join(texts)), is_item=True)] if any(texts) else []


def text_of(blocks: Iterable[Block]) -> str:
    return _joined(list(blocks), "\n", "\n\n")


def _joined(blocks: Sequence[Block], between_items: str, between_others: str) -> str:
    rest = ((between_items if a.is_item and b.is_item else between_others) + b.text for a, b in pairwise(blocks))
    return blocks[0].text + "".join(rest) if blocks else ""
