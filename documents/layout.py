"""Pieces of text at places on a page, as lines in reading order."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import groupby, pairwise
from typing import NamedTuple

from quoth.documents.sentences import BULLET
from quoth.documents.symbols import TICKED, UNTICKED, tidy

_MARKER = re.compile(rf"{BULLET}|[○■o] ")
_FIELD = re.compile(r"[A-Z][\w /-]{0,30}:(?:\s|$)")
_MOST_CELL_LINES = 6
# Gaps, in heights of the text.
_CELL_GAP = 1.2
_PARAGRAPH_GAP = 0.6


class Box(NamedTuple):
    """Measured from the top left corner of the upright page."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def grown(self, by: float) -> "Box":
        return Box(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def scaled(self, by: float) -> "Box":
        return Box(*(side * by for side in self))

    def joined(self, other: "Box") -> "Box":
        left, top = min(self.left, other.left), min(self.top, other.top)
        return Box(left, top, max(self.right, other.right), max(self.bottom, other.bottom))

    def holds_centre_of(self, other: "Box") -> bool:
        return self.left <= (other.left + other.right) / 2 <= self.right and self.top <= other.middle <= self.bottom

    def is_level_with(self, other: "Box") -> bool:
        shared = min(self.bottom, other.bottom) - max(self.top, other.top)
        return shared >= max(0.4 * min(self.height, other.height), 0.25 * max(self.height, other.height))

    def is_under(self, other: "Box") -> bool:
        """Whether this could be the next line of the same text."""
        overlaps = self.left < other.right and other.left < self.right
        return overlaps and -0.5 * self.height < self.top - other.bottom < 0.4 * self.height


class Piece(NamedTuple):
    text: str
    box: Box
    # Written into a form, rather than printed on it.
    is_entry: bool = False

    @property
    def is_label(self) -> bool:
        return not self.is_entry and self.text.rstrip("* ").endswith((":", "?"))

    @property
    def is_check_box(self) -> bool:
        return self.text in (TICKED, UNTICKED)

    def continued(self, line: "Piece") -> "Piece":
        """This piece with its next line, still level with its first."""
        box = self.box._replace(right=max(self.box.right, line.box.right))
        return self._replace(text=f"{self.text} {line.text}", box=box)


def as_written(pieces: Iterable[Piece]) -> str:
    """The text in the order given, which in a typeset file follows columns and cells better than any guess."""
    rows: list[list[Piece]] = []
    last = Box(0, 0, 0, 0)
    for piece in pieces:
        row = rows[-1] if rows else []
        if count := _lines_of_first_cell(rows, piece.box):
            rows[-count:] = [[reduce(Piece.continued, (line[0] for line in rows[-count:])), piece]]
        elif row and piece.box.left > last.left and any(map(piece.box.is_level_with, (row[-1].box, last))):
            row.append(piece)
        elif len(row) > 1 and piece.box.is_under(last) and _wraps_last_cell(piece, row):
            row[-1] = row[-1].continued(piece)
        else:
            rows.append([piece])
        last = piece.box
    return _text(rows)


def as_placed(pieces: Iterable[Piece]) -> str:
    """The text row by row from the top, except that columns of prose are read one after another."""
    return _text([row for part in _columns(list(pieces)) for row in _rows(part)])


def _lines_of_first_cell(rows: Sequence[Sequence[Piece]], box: Box) -> int:
    """How many of the last rows are really one wrapped cell, given that the next text stands to their right."""
    lines: list[Box] = []
    for row in reversed(rows[-_MOST_CELL_LINES - 1 :]):
        line = row[0].box
        if len(row) > 1 or line.right > box.left or _FIELD.match(row[0].text):
            break
        if lines and not (lines[-1].is_under(line) and line.middle > box.top):
            break
        lines.append(line)
    return len(lines) if 1 < len(lines) <= _MOST_CELL_LINES and box.top < lines[0].bottom else 0


def _wraps_last_cell(piece: Piece, row: Sequence[Piece]) -> bool:
    starts_anew = _FIELD.match(piece.text) or piece.is_check_box or _MARKER.fullmatch(f"{piece.text} ")
    return piece.box.left > row[-2].box.right and not starts_anew and not _MARKER.fullmatch(f"{row[-2].text} ")


def _rows(pieces: Iterable[Piece]) -> list[list[Piece]]:
    rows: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.box.middle):
        if rows and _fits(piece.box, [other.box for other in rows[-1]]):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [sorted(row, key=lambda piece: piece.box.left) for row in rows]


def _fits(box: Box, row: Sequence[Box]) -> bool:
    nearest = min(row, key=lambda other: max(other.left - box.right, box.left - other.right))
    is_stacked = min(box.right, nearest.right) - max(box.left, nearest.left) > box.height
    if is_stacked and box.middle - nearest.middle > box.height / 2:
        return False
    return box.is_level_with(row[0]) or box.is_level_with(row[len(row) // 2])


def _columns(pieces: list[Piece]) -> list[list[Piece]]:
    edges = Counter(round(piece.box.left / 10) * 10 for piece in pieces if len(piece.text.split()) >= 4)
    for edge, _ in edges.most_common(6):
        parts: list[list[Piece]] = []
        ordered = sorted(pieces, key=lambda piece: piece.box.middle)
        has_columns = False
        for _, group in groupby(ordered, key=lambda piece: piece.box.left < edge - 10 and piece.box.right > edge):
            band = list(group)
            left = [piece for piece in band if piece.box.left < edge - 10]
            right = [piece for piece in band if piece.box.left >= edge - 10]
            is_split = _is_prose(left) and _is_prose(right)
            parts += [left, right] if is_split else [band]
            has_columns |= is_split
        if has_columns:
            return [column for part in parts for column in _columns(part)]
    return [pieces]


def _is_prose(pieces: Sequence[Piece]) -> bool:
    """Long lines that run on, unlike a column of a table or a form."""
    long = [piece for piece in pieces if len(piece.text.split()) >= 4]
    return len(long) >= max(3, 0.6 * len(pieces)) and sum(piece.text[0].islower() for piece in long) >= len(long) / 3


def _text(rows: Sequence[Sequence[Piece]]) -> str:
    starts = Counter(round(piece.box.left) for row in rows for piece in row[1:])
    stops = {left for left, count in starts.items() if count > 2}
    lines = [(line, row[0].box) for row in rows if (line := _line(row, stops))]
    gaps = [(below.top - above.bottom) / max(above.height, 1) for (_, above), (_, below) in pairwise(lines)]
    # Double spacing is not a paragraph break, so a gap counts only beyond the usual one.
    usual = max(sorted(gaps)[len(gaps) // 4], 0) if gaps else 0
    parts = [lines[0][0]] if lines else []
    for ((above, _), (line, _)), gap in zip(pairwise(lines), gaps, strict=True):
        is_unfinished = len(above) >= 50 and not above.endswith((".", ":", "?", "!")) and gap < usual + 1.5
        runs_on = line[0].islower() or is_unfinished or (" | " in above and " | " in line)
        parts += ["\n\n" if gap > usual + _PARAGRAPH_GAP and not runs_on else "\n", line]
    return "".join(parts)


def _gap(before: Piece, piece: Piece) -> float:
    return (piece.box.left - before.box.right) / max(min(before.box.height, piece.box.height), 1)


def _line(row: Sequence[Piece], stops: set[int]) -> str:
    """A row's text. A narrow gap parts cells only at one of the `stops`, where cells of other rows start too."""
    parts = [row[0].text]
    for before, piece in pairwise(row):
        is_far = _gap(before, piece) > (_CELL_GAP / 2 if round(piece.box.left) in stops else _CELL_GAP)
        leads_in = before.is_label or (before is row[0] and _MARKER.fullmatch(f"{before.text} "))
        is_choice = before.is_check_box or piece.is_check_box
        is_cell = (is_far and not leads_in and not is_choice) or (
            piece.is_label and (before.is_entry or (before.is_label and is_far))
        )
        parts += [" | " if is_cell else " ", piece.text]
    return tidy("".join(parts))
