"""PDF files as pages: from the text layer where there is one, and by OCR where there is not."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache, partial, reduce
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pypdfium2
from PIL import Image, ImageDraw
from pypdfium2 import raw

from quoth.documents import forms, ocr
from quoth.documents.layout import Box, Piece, as_placed, as_written
from quoth.documents.pages import Page, check_page_count
from quoth.documents.pdf_page import Drawings, PdfPage, first_line
from quoth.documents.pdf_streams import check_streams
from quoth.documents.symbols import EMPTY_BOXES, TICKED, TICKS, UNTICKED
from quoth.errors import InputError
from quoth.progress import counted

# PDFium is not thread-safe, even across different files.
_LOCK = threading.Lock()
_DAMAGED = Page("", fault="the page is damaged")
# A fax header, a stamp or a page number has fewer characters than this.
_SMALL_TEXT_LAYER = 300
_PREVIEW_PIXELS = 500_000
_MANY_PAGES = 200
_MARKS = frozenset(f"xX✗✘{TICKS}")
_CAUSES = {
    raw.FPDF_ERR_PASSWORD: "the PDF is locked with a password; save a copy without one.",
    raw.FPDF_ERR_SECURITY: "the PDF is locked by a certificate or rights management; save an unlocked copy.",
}


class _Scan(NamedTuple):
    """A page that awaits OCR, with the text that it already has."""

    pieces: list[Piece]
    region: Box


def read_pdf(file: Path) -> tuple[list[Page], list[str]]:
    """The pages, and what else the file holds that was not read."""
    check_streams(file)
    with _opened(file) as (pdf, form):
        with _LOCK:
            count, attachments = len(pdf), pdf.count_attachments()
            if pdf.get_formtype() == raw.FORMTYPE_XFA_FULL:
                raise InputError("it is an XFA form, which only Adobe Reader shows; print it to a new PDF there.")
        check_page_count(count)
        indexes = counted(range(count), count, f"Reading {file.name}") if count >= _MANY_PAGES else range(count)
        found = [_first_look(pdf, form, index) for index in indexes]
        pages = [page if isinstance(page, Page) else _DAMAGED for page in found]
        scans = [(index, scan) for index, scan in enumerate(found) if isinstance(scan, _Scan)]
        for index, scan in ocr.with_progress(scans, len(scans), file.name):
            pages[index] = _scanned(pdf, form, index, scan)
    return pages, ["the files attached to it were not read"] if attachments else []


@contextmanager
def _opened(file: Path) -> Iterator[tuple[pypdfium2.PdfDocument, Any]]:
    with file.open("rb") as stream:
        with _LOCK:
            try:
                pdf = pypdfium2.PdfDocument(stream)
            except pypdfium2.PdfiumError as error:
                raise InputError(_CAUSES.get(error.err_code, "the PDF is damaged, or is not a PDF.")) from error
            # Not `init_forms`, which skips a file that kept its fields but lost their list, as merged files do.
            callbacks = raw.FPDF_FORMFILLINFO(version=2)
            form = raw.FPDFDOC_InitFormFillEnvironment(pdf, callbacks)
        try:
            yield pdf, form
        finally:
            with _LOCK:
                raw.FPDFDOC_ExitFormFillEnvironment(form)
                pdf.close()


@contextmanager
def _page(pdf: pypdfium2.PdfDocument, form: Any, index: int) -> Iterator[PdfPage]:
    with _LOCK, closing(pdf[index]) as page:
        raw.FORM_OnAfterLoadPage(page, form)
        try:
            yield PdfPage(page, form)
        finally:
            raw.FORM_OnBeforeClosePage(page, form)


def _first_look(pdf: pypdfium2.PdfDocument, form: Any, index: int) -> Page | _Scan:
    try:
        with _page(pdf, form, index) as page:
            return _read(page)
    except pypdfium2.PdfiumError:
        return _DAMAGED


def _read(page: PdfPage) -> Page | _Scan:
    whole = Box(0, 0, page.width, page.height)
    printed, drawings, (fields, typed) = page.pieces(), page.drawings(), page.annotations()
    is_garbled = _is_garbled("".join(piece.text for piece in printed))
    if is_garbled or not printed:
        if not fields and not typed and ocr.is_flat(page.picture(_PREVIEW_PIXELS)[0]):
            return Page("", fault="its picture is damaged") if page.has_damaged_picture() else Page("")
        if is_garbled or not (fields or typed):
            return _Scan([*fields, *typed], whole)
        printed = []
    picture = cache(partial(page.picture, ocr.PIXELS))
    printed = forms.with_entries_marked(printed)
    # A form is corrected by covering the old entry with a white patch.
    printed = [piece for piece in printed if not piece.is_entry or _shows(piece.box, *picture())]
    typed = [piece for piece in typed if _shows(piece.box, *picture())]
    pieces = [*printed, *typed, *fields]
    squares = [square for square in drawings.squares if _is_check_box(square, pieces)]
    if squares or any(piece.text in EMPTY_BOXES for piece in printed):
        pieces = _with_ticks(pieces, squares, fields, *picture())
    if region := _unread_region(page, pieces, drawings):
        return _Scan(pieces, region)
    if drawings.pictures and _is_slight(pieces) and page.has_damaged_picture():
        return Page(_arranged(pieces), fault="its picture is damaged")
    is_form = squares or fields or any(piece.is_entry for piece in pieces)
    return Page(_arranged(pieces) if is_form else as_written(pieces))


def _scanned(pdf: pypdfium2.PdfDocument, form: Any, index: int, scan: _Scan) -> Page:
    with _page(pdf, form, index) as page:
        picture, scale = page.picture(ocr.PIXELS)
    reading = ocr.read(_without(scan.pieces, picture, scale).crop(scan.region.scaled(scale)))
    left, top = scan.region[:2]
    found = []
    for piece in reading.pieces:
        box = piece.box.scaled(1 / scale)
        found.append(Piece(piece.text, Box(box.left + left, box.top + top, box.right + left, box.bottom + top)))
    if reading.is_turned:
        text = f"{_arranged(scan.pieces)}\n\n{as_placed(found)}".strip()
    else:
        text = _arranged([*found, *scan.pieces]) if scan.pieces else as_placed(found)
    # A photograph among a page's own paragraphs is an illustration, not lost text.
    fault = reading.fault if found or _is_slight(scan.pieces) else None
    if scan.pieces and fault == ocr.NO_TEXT:
        fault = "no text could be read from its picture"
    return Page(text, scanned=bool(found), fault=fault)


def _arranged(pieces: Sequence[Piece]) -> str:
    return as_placed(forms.aligned([first_line(piece) if piece.is_entry else piece for piece in pieces]))


def _is_garbled(text: str) -> bool:
    """Whether a font has no map to Unicode, so that its text layer is only the numbers of its glyphs."""
    return sum(character == "\ufffd" or not character.isprintable() for character in text) > 0.1 * len(text)


def _is_slight(pieces: Sequence[Piece]) -> bool:
    return sum(len(piece.text) for piece in pieces) < _SMALL_TEXT_LAYER


def _unread_region(page: PdfPage, pieces: Sequence[Piece], drawings: Drawings) -> Box | None:
    """The part of the page that needs OCR: large pictures, if the text layer accounts for little of their ink."""
    is_slight = _is_slight(pieces)
    covered = sum(box.width * box.height for box in drawings.pictures) / (page.width * page.height)
    if is_slight and drawings.paths > 100:  # letters drawn as outlines
        region = Box(0, 0, page.width, page.height)
    elif covered > (0.04 if is_slight else 0.1):
        left, top, right, bottom = reduce(Box.joined, drawings.pictures)
        region = Box(max(left, 0), max(top, 0), min(right, page.width), min(bottom, page.height))
    else:
        return None
    if min(region.width, region.height) < 10:
        return None
    picture, scale = page.picture(_PREVIEW_PIXELS)
    rest = ocr.ink(_without(pieces, picture, scale).crop(region.scaled(scale)))
    return region if rest > ocr.ink(picture.crop(region.scaled(scale))) / 4 else None


def _without(pieces: Sequence[Piece], picture: Image.Image, scale: float) -> Image.Image:
    rest = picture.copy()
    pen = ImageDraw.Draw(rest)
    for piece in pieces:
        pen.rectangle(piece.box.grown(1).scaled(scale), fill=255)
    return rest


def _shows(box: Box, picture: Image.Image, scale: float) -> bool:
    """Whether anything but the form's ruled lines can be seen in `box`."""
    shades = np.asarray(picture.crop(box.scaled(scale)), dtype=int)
    if not shades.size:
        return False
    marks = abs(shades - np.median(shades, axis=1, keepdims=True)) > 40
    return bool(marks[:, marks.mean(axis=0) < 0.9].any())


def _is_check_box(square: Box, pieces: Sequence[Piece]) -> bool:
    inside = [piece for piece in pieces if square.holds_centre_of(piece.box)]
    is_labelled = any(
        piece.box.is_level_with(square) and max(piece.box.left - square.right, square.left - piece.box.right) < 40
        for piece in pieces
    )
    return is_labelled and all(piece.text in _MARKS for piece in inside)


def _with_ticks(
    pieces: Sequence[Piece], squares: Sequence[Box], fields: Sequence[Piece], picture: Image.Image, scale: float
) -> list[Piece]:
    """Printed boxes, ticked if there is ink inside them. A tick may be a picture, a stroke of a pen or a letter."""
    boxes: list[Box] = [field.box for field in fields if field.is_check_box]
    kept = []
    for piece in [*pieces, *(Piece(EMPTY_BOXES[0], square) for square in squares)]:
        if piece.text not in EMPTY_BOXES:
            kept.append(piece)
        elif not any(box.holds_centre_of(piece.box) for box in boxes):
            boxes.append(piece.box)
            inside = np.asarray(picture.crop(piece.box.grown(-0.28 * piece.box.height).scaled(scale)))
            kept.append(Piece(TICKED if inside.size and (inside < 140).mean() > 0.08 else UNTICKED, piece.box))
    return [rest for piece in kept if (rest := _without_tick(piece, boxes)).text]


def _without_tick(piece: Piece, boxes: Sequence[Box]) -> Piece:
    """`piece` less a letter that is typed in a box, which PDFium joins to the words beside it."""
    words, box = piece.text.split(" "), piece.box
    width = min(box.height / 2, box.width)
    first, last = box._replace(right=box.left + width), box._replace(left=box.right - width)
    if words[0] in _MARKS and any(square.holds_centre_of(first) for square in boxes):
        words, box = words[1:], box._replace(left=first.right)
    if words and words[-1] in _MARKS and any(square.holds_centre_of(last) for square in boxes):
        words = words[:-1]
    return piece._replace(text=" ".join(words), box=box)
