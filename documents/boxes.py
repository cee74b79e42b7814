"""Where each word of a PDF or an image stands on its page.

A page's words are packed into one string, since a long file has millions. Each has its start and end in the page's
text, and its four sides in 65,535ths of the page.
"""

import base64
import struct
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from langchain_core.documents import Document

from quoth.answers import Box
from quoth.documents.pages import page_starts

SIDES = struct.Struct("<4H")
_WORD = struct.Struct("<2I4H")
_WHOLE = 0xFFFF
# The share of their thickness that two words of a line have in common, and the share of the page between them.
_ALIGNED, _WIDEST_SPACE = 0.75, 0.02


class WordBox(NamedTuple):
    """`page` counts from 1. The sides are shares of the page as it is shown, from its top left corner."""

    start: int
    end: int
    page: int
    left: float
    top: float
    right: float
    bottom: float


def sides(shares: Iterable[float]) -> bytes:
    return SIDES.pack(*(0 if share < 0 else _WHOLE if share > 1 else int(share * _WHOLE) for share in shares))


def packed(words: Iterable[tuple[int, int, bytes]]) -> str:
    return base64.b64encode(b"".join(struct.pack("<2I", start, end) + own for start, end, own in words)).decode()


def word_boxes(document: Document, start: int = 0, end: int | None = None) -> list[WordBox]:
    """The words that overlap `page_content[start:end]`. Empty for a file that has no pages."""
    return _words(document.metadata, start, len(document.page_content) if end is None else end)


def boxes_of(metadata: Mapping[str, Any], start: int, end: int) -> list[Box]:
    """The same words, with neighbours in a line as one box. `metadata` is a whole document's."""
    found: list[Box] = []
    for word in _words(metadata, start, end):
        box = Box(page=word.page, left=word.left, top=word.top, right=word.right, bottom=word.bottom)
        if found and _are_in_line(found[-1], box):
            last = found.pop()
            box.left, box.top = min(last.left, box.left), min(last.top, box.top)
            box.right, box.bottom = max(last.right, box.right), max(last.bottom, box.bottom)
        found += [box] if box.left < box.right and box.top < box.bottom else []
    return found


def _are_in_line(one: Box, other: Box) -> bool:
    """Across the page or, if it is turned, down it. They are about as thick, and no word would fit between them."""
    sides = [(box.left, box.right) for box in (one, other)], [(box.top, box.bottom) for box in (one, other)]
    for along, across in (sides, sides[::-1]):
        (starts, ends), (lows, highs) = zip(*along, strict=True), zip(*across, strict=True)
        thickness = max(highs) - min(lows)
        if min(highs) - max(lows) > _ALIGNED * thickness and max(starts) - min(ends) < min(thickness, _WIDEST_SPACE):
            return one.page == other.page
    return False


def _words(metadata: Mapping[str, Any], start: int, end: int) -> list[WordBox]:
    starts, pages = page_starts(metadata), metadata.get("word_boxes")
    first, last = bisect_right(starts, start), bisect_right(starts, max(end - 1, start))
    if not (first and isinstance(pages, list)):
        return []
    return [
        WordBox(offset + own_start, offset + own_end, number, *(round(side / _WHOLE, 4) for side in box))
        for number, (offset, page) in enumerate(
            zip(starts[first - 1 : last], pages[first - 1 : last], strict=False), first
        )
        for own_start, own_end, *box in _unpacked(page)
        if offset + own_start < end and start < offset + own_end
    ]


def _unpacked(page: Any) -> Iterable[tuple[int, ...]]:
    """A user's own metadata may use the same key for something else."""
    try:
        return _WORD.iter_unpack(base64.b64decode(page))
    except (TypeError, ValueError, struct.error):
        return ()
