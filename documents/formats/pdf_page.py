"""One PDF page: its picture, and where its drawings, pictures and texts are painted."""

import ctypes
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

import pypdfium2
from PIL import Image
from pypdfium2 import PdfMatrix, raw

from quoth.documents import boxes
from quoth.documents.layout.pieces import Box

_DEEPEST_FORM = 15
# In points. A thinner shape is a line.
_THINNEST_PATCH = 3.5
# A path with more is a picture's outline.
_MOST_SEGMENTS = 1000


@dataclass
class Drawings:
    pictures: list[Box] = field(default_factory=list)
    # What may be check boxes or round buttons: outlines, and shapes filled with a colour.
    squares: list[Box] = field(default_factory=list)
    solid_squares: list[Box] = field(default_factory=list)
    # Level and upright lines.
    rules: list[Box] = field(default_factory=list)
    # What may hide text, and the text objects by their addresses: each with its turn in the order of painting.
    patches: list[tuple[int, Box, bool]] = field(default_factory=list)
    turns: dict[int, int] = field(default_factory=dict)
    paths: int = 0
    has_forms: bool = False


def address(thing: Any) -> int:
    return ctypes.addressof(thing.contents) if thing else 0


def fill_colour(thing: Any) -> list[int]:
    """Red, green, blue and opacity, up to 255."""
    colour = [ctypes.c_uint() for _ in range(4)]
    raw.FPDFPageObj_GetFillColor(thing, *colour)
    return [part.value for part in colour]


class PdfPage:
    """A page, turned so that most of its text is upright. Use it only while holding the lock on PDFium."""

    def __init__(self, page: pypdfium2.PdfPage, form: Any) -> None:
        self.page, self.form, self.text = page, form, page.get_textpage()
        count, self._shown = self.text.count_chars(), page.get_rotation()
        sample = (i for i in range(0, count, count // 50 + 1) if not raw.FPDFText_IsGenerated(self.text, i))
        turns = Counter(-round(raw.FPDFText_GetCharAngle(self.text, i) / (math.pi / 2)) % 4 * 90 for i in sample)
        self.turn: int = turns.most_common(1)[0][0] if turns else self._shown
        if self.turn != self._shown:
            page.set_rotation(self.turn)
            self.text = page.get_textpage()
        self._edges: tuple[float, float, float, float] = page.get_bbox()
        self.width, self.height = page.get_size()

    def restore(self) -> None:
        """The turn is stored in the file's copy in memory, where it would be taken for the page's own."""
        self.page.set_rotation(self._shown)

    def picture(self, pixels: int, *, mode: str = "L", with_notes: bool = True) -> tuple[Image.Image, float]:
        """The page, in grey unless `mode` is RGB, and its pixels to a point."""
        scale = min(math.sqrt(pixels / (self.width * self.height)), 10_000 / max(self.width, self.height), 3)
        bitmap = self.page.render(scale, grayscale=mode == "L", draw_annots=with_notes)
        try:
            return bitmap.to_pil().convert(mode), scale
        finally:
            bitmap.close()

    def as_shown(self, pixels: int) -> Image.Image:
        """In colour, and turned as the file has it."""
        return self.picture(pixels, mode="RGB")[0].rotate(self.turn - self._shown, expand=True)

    def box(self, left: float, bottom: float, right: float, top: float) -> Box:
        """From the file's coordinates."""
        west, south, east, north = self._edges
        if left > right or bottom > top:
            return self.box(min(left, right), min(bottom, top), max(left, right), max(bottom, top))
        if self.turn == 90:
            return Box(bottom - south, left - west, top - south, right - west)
        if self.turn == 180:
            return Box(east - right, bottom - south, east - left, top - south)
        if self.turn == 270:
            return Box(north - top, east - right, north - bottom, east - left)
        return Box(left - west, north - top, right - west, north - bottom)

    def sides(self, box: Box) -> bytes:
        """Where `box` is on the page as a viewer shows it."""
        shares = Box(box.left / self.width, box.top / self.height, box.right / self.width, box.bottom / self.height)
        return boxes.sides(shares.turned(self._shown - self.turn, 1, 1))

    @cached_property
    def drawings(self) -> Drawings:
        found = Drawings()
        for turn, (thing, kind, matrix) in enumerate(self._objects()):
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                found.turns[address(thing)] = turn
                continue
            found.has_forms |= kind == raw.FPDF_PAGEOBJ_FORM
            edges = [ctypes.c_float() for _ in range(4)]
            raw.FPDFPageObj_GetBounds(thing, *edges)
            box = self.box(*matrix.on_rect(*(edge.value for edge in edges)))
            if kind == raw.FPDF_PAGEOBJ_PATH:
                self._add_path(found, turn, thing, box, matrix)
            elif kind != raw.FPDF_PAGEOBJ_FORM:
                found.patches.append((turn, box, True))
                found.pictures += [box] if kind == raw.FPDF_PAGEOBJ_IMAGE else []
        return found

    def has_damaged_picture(self) -> bool:
        for thing, kind, _ in self._objects():
            if kind == raw.FPDF_PAGEOBJ_IMAGE:
                if not (bitmap := raw.FPDFImageObj_GetBitmap(thing)):
                    return True
                raw.FPDFBitmap_Destroy(bitmap)
        return False

    def _objects(
        self, form: Any = None, matrix: PdfMatrix | None = None, depth: int = 0
    ) -> Iterator[tuple[Any, int, PdfMatrix]]:
        """In the order of painting, each with its kind and the matrix from its form to the page."""
        count, get = (
            (raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject)
            if depth
            else (raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject)
        )
        holder, matrix = form if depth else self.page.raw, matrix or PdfMatrix()
        for index in range(count(holder)):
            kind = raw.FPDFPageObj_GetType(thing := get(holder, index))
            yield thing, kind, matrix
            if kind == raw.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
                yield from self._objects(thing, _matrix(thing).multiply(matrix), depth + 1)

    def _add_path(self, found: Drawings, turn: int, path: Any, box: Box, matrix: PdfMatrix) -> None:
        fill, stroke = ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(path, fill, stroke)
        is_thin, is_dark = min(box.width, box.height) < _THINNEST_PATCH, min(fill_colour(path)[:3]) <= 220
        found.paths += 1
        if not is_thin and (fill.value or raw.FPDFPath_CountSegments(path) == 2):
            found.patches.append((turn, box, is_dark))
        if is_thin and fill.value and is_dark and max(box.width, box.height) > _THINNEST_PATCH:
            found.rules.append(box)
        is_small = 5 <= box.width <= 18 and abs(box.width - box.height) < 1
        strokes = self._strokes(path, matrix) if stroke.value else ()
        sides = [side for side in strokes if min(side.width, side.height) < 0.5 < max(side.width, side.height)]
        is_round = is_small and box.width > 7 and raw.FPDFPath_CountSegments(path) > 12
        if is_small and (len(sides) in (3, 4) or is_round or (fill.value and box.width > 7)):
            is_solid = bool(fill.value and is_dark)
            (found.solid_squares if is_solid else found.squares).extend([box] * (is_solid or stroke.value))
        else:
            found.rules += sides

    def _strokes(self, path: Any, outer: PdfMatrix) -> Iterator[Box]:
        """The path's straight segments."""
        count, matrix = raw.FPDFPath_CountSegments(path), _matrix(path).multiply(outer)
        x, y, points = ctypes.c_float(), ctypes.c_float(), []
        for index in range(count if count <= _MOST_SEGMENTS else 0):
            segment = raw.FPDFPath_GetPathSegment(path, index)
            raw.FPDFPathSegment_GetPoint(segment, x, y)
            points.append((matrix.on_point(x.value, y.value), raw.FPDFPathSegment_GetType(segment)))
        for (start, _), (end, kind) in pairwise(points):
            if kind == raw.FPDF_SEGMENT_LINETO:
                yield self.box(*start, *end)


def _matrix(thing: Any) -> PdfMatrix:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(thing, matrix)
    return PdfMatrix.from_raw(matrix)
