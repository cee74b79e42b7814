"""What one PDF page holds, and where: text, form fields, drawn boxes and pictures."""

import ctypes
import math
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby, pairwise
from statistics import median_low
from typing import Any, NamedTuple

import pypdfium2
from PIL import Image
from pypdfium2 import raw

from quoth.documents.layout import Box, Piece
from quoth.documents.symbols import EMPTY_BOXES, TICKED, UNTICKED, in_font, raised

_LINE_END_HYPHEN = "\x02\ufffe"
_SHORTEST_BLANK = 5
_ENTRY_HEIGHT = 12
_DEEPEST_FORM = 15


class Drawings(NamedTuple):
    pictures: list[Box]
    squares: list[Box]
    paths: int


class _Character(NamedTuple):
    text: str
    box: Box
    starts_line: bool
    follows_space: bool


class PdfPage:
    """A page, turned so that most of its text is upright. Use it only while holding the lock on PDFium."""

    def __init__(self, page: pypdfium2.PdfPage, form: Any) -> None:
        self._page, self._form = page, form
        self._text = page.get_textpage()
        count = self._text.count_chars()
        sample = (i for i in range(0, count, count // 50 + 1) if not raw.FPDFText_IsGenerated(self._text, i))
        turns = Counter(-round(raw.FPDFText_GetCharAngle(self._text, i) / (math.pi / 2)) % 4 * 90 for i in sample)
        self._turn: int = turns.most_common(1)[0][0] if turns else page.get_rotation()
        if self._turn != page.get_rotation():
            page.set_rotation(self._turn)
            self._text = page.get_textpage()
        self._edges: tuple[float, float, float, float] = page.get_bbox()
        self.width, self.height = page.get_size()

    def picture(self, pixels: int) -> tuple[Image.Image, float]:
        """The page in grey, and its pixels to a point."""
        scale = min(math.sqrt(pixels / (self.width * self.height)), 10_000 / max(self.width, self.height), 3)
        bitmap = self._page.render(scale, grayscale=True)
        try:
            return bitmap.to_pil().convert("L"), scale
        finally:
            bitmap.close()

    def pieces(self) -> list[Piece]:
        """Runs of text in the file's order, parted at line ends, wide gaps, check boxes and blanks to fill in."""
        runs: list[list[_Character]] = []
        for character in self._characters():
            if runs and _runs_on(character, runs[-1]):
                runs[-1].append(character)
            else:
                runs.append([character])
        return [_piece(part) for run in runs for part in _without_blanks(run)]

    def drawings(self) -> Drawings:
        pictures, squares, paths = [], [], 0
        for thing in self._page.get_objects((raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH), max_depth=_DEEPEST_FORM):
            edges, outer = thing.get_bounds(), thing.container
            while outer is not None:
                edges, outer = outer.get_matrix().on_rect(*edges), outer.container
            box = self._box(*edges)
            if thing.type == raw.FPDF_PAGEOBJ_IMAGE:
                pictures.append(box)
                continue
            paths += 1
            if 5 <= box.width <= 18 and abs(box.width - box.height) < 1 and _is_outline(thing):
                squares.append(box)
        return Drawings(pictures, squares, paths)

    def has_damaged_picture(self) -> bool:
        try:
            for image in self._page.get_objects((raw.FPDF_PAGEOBJ_IMAGE,), max_depth=_DEEPEST_FORM):
                image.get_bitmap().close()
        except pypdfium2.PdfiumError:
            return True
        return False

    def annotations(self) -> tuple[list[Piece], list[Piece]]:
        """The values of form fields, and the text that was typed onto the page."""
        fields, typed = [], []
        for index in range(raw.FPDFPage_GetAnnotCount(self._page)):
            note = raw.FPDFPage_GetAnnot(self._page, index)
            kind, edges = raw.FPDFAnnot_GetSubtype(note), raw.FS_RECTF()
            raw.FPDFAnnot_GetRect(note, edges)
            box = self._box(edges.left, edges.bottom, edges.right, edges.top)
            is_shown = not raw.FPDFAnnot_GetFlags(note) & raw.FPDF_ANNOT_FLAG_HIDDEN and box.height > 0
            if is_shown and kind == raw.FPDF_ANNOT_WIDGET and (value := self._value(note)).strip():
                fields.append(Piece(value.strip(), box, is_entry=value not in (TICKED, UNTICKED)))
            elif is_shown and kind == raw.FPDF_ANNOT_FREETEXT:
                text = _string(raw.FPDFAnnot_GetStringValue, note, b"Contents").strip()
                typed += [Piece(text, box, is_entry=True)] if text else []
            raw.FPDFPage_CloseAnnot(note)
        return fields, typed

    def _value(self, field: Any) -> str:
        form = self._form
        kind = raw.FPDFAnnot_GetFormFieldType(form, field)
        if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
            return TICKED if raw.FPDFAnnot_IsChecked(form, field) else UNTICKED
        if kind in (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX):
            options = range(raw.FPDFAnnot_GetOptionCount(form, field))
            chosen = [index for index in options if raw.FPDFAnnot_IsOptionSelected(form, field, index)]
            if chosen:
                return ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, field, index) for index in chosen)
        elif kind != raw.FPDF_FORMFIELD_TEXTFIELD:
            return ""
        return _string(raw.FPDFAnnot_GetFormFieldValue, form, field)

    def _characters(self) -> Iterator[_Character]:
        page, edges, font = self._text.raw, raw.FS_RECTF(), ctypes.create_string_buffer(128)
        starts_line = follows_space = False
        for index in range(self._text.count_chars()):
            code = raw.FPDFText_GetUnicode(page, index)
            text = chr(code) if 0 < code <= 0x10FFFF else "\ufffd"
            if text in " \t\r\n\xa0":
                starts_line, follows_space = starts_line or text == "\n", True
                continue
            raw.FPDFText_GetFontInfo(page, index, font, len(font), None)
            if b"ding" in font.value.lower() or code >= 0xF000:
                text = in_font(text, font.value.decode("latin-1"))
            elif text in _LINE_END_HYPHEN and raw.FPDFText_IsHyphen(page, index):
                text = "-"
            elif raw.FPDFText_HasUnicodeMapError(page, index) and not text.isprintable():
                text = "\ufffd"
            raw.FPDFText_GetLooseCharBox(page, index, edges)
            box = self._box(edges.left, edges.bottom, edges.right, edges.top)
            if text in EMPTY_BOXES:
                box = self._box(*self._text.get_charbox(index))
            if box.bottom < box.top + 1:
                box = box._replace(bottom=box.top + 1)
            yield _Character(text, box, starts_line, follows_space)
            starts_line = follows_space = False

    def _box(self, left: float, bottom: float, right: float, top: float) -> Box:
        west, south, east, north = self._edges
        if left > right or bottom > top:
            return self._box(min(left, right), min(bottom, top), max(left, right), max(bottom, top))
        if self._turn == 90:
            return Box(bottom - south, left - west, top - south, right - west)
        if self._turn == 180:
            return Box(east - right, bottom - south, east - left, top - south)
        if self._turn == 270:
            return Box(north - top, east - right, north - bottom, east - left)
        return Box(left - west, north - top, right - west, north - bottom)


def first_line(entry: Piece) -> Piece:
    """`entry` where its text begins: in the middle of a low box, or at the top of a tall one."""
    box = entry.box
    top = box.middle - _ENTRY_HEIGHT / 2 if box.height < 2 * _ENTRY_HEIGHT else box.top + 1
    return entry._replace(box=box._replace(top=top, bottom=top + _ENTRY_HEIGHT))


def _runs_on(character: _Character, run: list[_Character]) -> bool:
    last, box = run[-1], character.box
    if character.text in EMPTY_BOXES or last.text in EMPTY_BOXES:
        return False
    height = max(box.height, last.box.height)
    is_close = box.left - last.box.right < 0.7 * height and last.box.left - box.left < height
    if not is_close or (character.follows_space and last.text == ":" and box.left - last.box.right > 0.5 * height):
        return False
    # PDFium starts a line at many a superscript.
    return not character.starts_line or (box.is_level_with(last.box) and box.left > last.box.left)


def _without_blanks(run: list[_Character]) -> Iterator[list[_Character]]:
    part: list[_Character] = []
    for is_blank, group in groupby(run, key=lambda character: character.text == "_"):
        characters = list(group)
        if not is_blank or len(characters) < _SHORTEST_BLANK:
            part += characters
        elif part:
            yield part
            part = []
    if part:
        yield part


def _piece(run: list[_Character]) -> Piece:
    parts, base = [run[0].text], run[0].box
    lifted: list[str] = []
    for last, character in pairwise(run):
        box = character.box
        if not character.follows_space or character.starts_line:
            is_small = box.height < 0.85 * base.height and box.left - last.box.right < 0.2 * base.height
            if is_small and box.bottom < base.bottom - 0.25 * base.height:
                lifted.append(character.text)
                continue
        is_spaced = character.follows_space and not (character.starts_line and box.left - last.box.right < 1)
        parts += [raised("".join(lifted)) if lifted else "", " " if is_spaced else "", character.text]
        lifted, base = [], box
    # PDFium gives a character beyond U+FFFF as two halves.
    text = "".join([*parts, raised("".join(lifted))]).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    lefts, tops, rights, bottoms = zip(*(character.box for character in run), strict=True)
    return Piece(text, Box(min(lefts), median_low(tops), max(rights), median_low(bottoms)))


def _is_outline(path: pypdfium2.PdfObject) -> bool:
    """Whether `path` is a stroked rectangle with no colour inside, unlike a bullet or the key of a chart."""
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fill, stroke)
    colour = [ctypes.c_uint() for _ in range(4)]
    raw.FPDFPageObj_GetFillColor(path, *colour)
    is_hollow = not fill.value or min(part.value for part in colour[:3]) > 220
    if not stroke.value or not is_hollow or raw.FPDFPath_CountSegments(path) not in (4, 5):
        return False
    x, y = ctypes.c_float(), ctypes.c_float()
    corners = set()
    for index in range(4):
        raw.FPDFPathSegment_GetPoint(raw.FPDFPath_GetPathSegment(path, index), x, y)
        corners.add((round(x.value, 2), round(y.value, 2)))
    return len(corners) == 4 and all(len(set(values)) == 2 for values in zip(*corners, strict=True))


def _string(function: Callable[..., int], *arguments: Any) -> str:
    size = function(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2 + 1))()
    function(*arguments, buffer, size)
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")
