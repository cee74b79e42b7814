"""PDF files as pages: from the text layer where there is one, and by OCR where there is not."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache, partial, reduce
from typing import IO, Any, NamedTuple

import numpy as np
import pypdfium2
from PIL import Image, ImageDraw
from pypdfium2 import raw

from quoth.documents.formats import ocr, pdf_text
from quoth.documents.formats.pdf_notes import Notes, first_line
from quoth.documents.formats.pdf_page import PdfPage
from quoth.documents.formats.pdf_sight import Sight
from quoth.documents.formats.pdf_streams import check_streams
from quoth.documents.formats.pdf_ticks import with_ticks
from quoth.documents.layout import forms
from quoth.documents.layout.lines import Line
from quoth.documents.layout.paging import RawPage, paginated
from quoth.documents.layout.pieces import Box, Piece
from quoth.documents.layout.rows import as_placed, as_written
from quoth.documents.layout.ruled import with_tables
from quoth.documents.pages import Contents, check_page_count
from quoth.documents.symbols import REDACTED
from quoth.errors import InputError
from quoth.progress import counted

# PDFium is not thread-safe, even across different files.
_LOCK = threading.Lock()
_DAMAGED = RawPage([], fault="the page is damaged")
# A fax header, a stamp or a page number has fewer characters than this.
_SMALL_TEXT_LAYER = 300
_PREVIEW_PIXELS = 500_000
_MANY_PAGES = 200
_CAUSES = {
    raw.FPDF_ERR_PASSWORD: "the PDF is locked with a password; save a copy without one.",
    raw.FPDF_ERR_SECURITY: "the PDF is locked by a certificate or rights management; save an unlocked copy.",
}


class _Scan(NamedTuple):
    """A page that awaits OCR, with the text that it already has."""

    pieces: list[Piece]
    region: Box
    remarks: list[Line]


def read(stream: IO[bytes], name: str) -> Contents:
    faults = [] if check_streams(stream) else ["a part of the file is damaged, so text may be missing"]
    with _opened(stream) as (pdf, form):
        with _LOCK:
            count, reader = len(pdf), _Reader(has_attachments=bool(pdf.count_attachments()))
            if pdf.get_formtype() == raw.FORMTYPE_XFA_FULL:
                raise InputError("it is an XFA form, which only Adobe Reader shows; print it to a new PDF there.")
        check_page_count(count)
        indexes = counted(range(count), count, f"Reading {name}") if count >= _MANY_PAGES else range(count)
        found = [reader.first_look(pdf, form, index) for index in indexes]
        raw_pages = [page if isinstance(page, RawPage) else _DAMAGED for page in found]
        scans = [(index, scan) for index, scan in enumerate(found) if isinstance(scan, _Scan)]
        for index, scan in ocr.with_progress(scans, len(scans), name):
            raw_pages[index] = _scanned(pdf, form, index, scan)
    return Contents(
        faults=faults + ["the files attached to it were not read"] * reader.has_attachments, pages=paginated(raw_pages)
    )


def shown(stream: IO[bytes], index: int, pixels: int) -> Image.Image:
    """A page as a viewer shows it, with its form filled in."""
    with _opened(stream) as (pdf, form):
        try:
            with _page(pdf, form, index) as page:
                return page.as_shown(pixels)
        except (pypdfium2.PdfiumError, IndexError) as error:
            raise InputError(f"page {index + 1} is damaged, or is not there.") from error


@contextmanager
def _opened(stream: IO[bytes]) -> Iterator[tuple[pypdfium2.PdfDocument, Any]]:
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
            yield (own := PdfPage(page, form))
            own.restore()
        finally:
            raw.FORM_OnBeforeClosePage(page, form)


class _Reader:
    """Keeps what OCR made of the file's ligatures and stamps, which recur."""

    def __init__(self, *, has_attachments: bool) -> None:
        self.has_attachments = has_attachments
        self._glyphs: dict[tuple[str, str, float], str] = {}
        self._stamps: dict[int, str] = {}

    def first_look(self, pdf: pypdfium2.PdfDocument, form: Any, index: int) -> RawPage | _Scan:
        try:
            with _page(pdf, form, index) as page:
                notes = Notes(page, self._stamps)
                self.has_attachments |= notes.has_attachment
                return _laid_out(page, *self._printed(page, notes), notes)
        except pypdfium2.PdfiumError:
            return _DAMAGED

    def _printed(self, page: PdfPage, notes: Notes) -> tuple[list[Piece] | None, list[Box]]:
        """The text that stands, or None if it is garbled, and the places of that which is struck out."""
        characters, objects = pdf_text.characters(page)
        if _is_garbled("".join(character.text for character in characters)):
            return None, []
        characters, slanted = pdf_text.apart_from_slanted(characters)
        if slanted:
            notes.add_remark("Stamp", "", *slanted)
        sight = Sight(page, characters, objects, notes.covers)
        struck, places = sight.struck([*page.drawings.rules, *notes.strikes])
        if left_out := sight.unseen() | struck:
            barred = [one._replace(text=REDACTED) if n in sight.redacted else one for n, one in enumerate(characters)]
            characters = pdf_text.without(barred, left_out - sight.redacted)
        return pdf_text.pieces(pdf_text.mended(characters, page, self._glyphs), page, places), places


def _laid_out(page: PdfPage, printed: list[Piece] | None, struck: list[Box], notes: Notes) -> RawPage | _Scan:
    if not printed and not struck:
        entries = [*notes.fields, *notes.typed]
        if not entries and ocr.is_flat(page.picture(_PREVIEW_PIXELS, with_notes=False)[0]):
            return RawPage(notes.remarks, fault="its picture is damaged" if page.has_damaged_picture() else None)
        if printed is None or not entries:
            return _Scan(entries, Box(0, 0, page.width, page.height), notes.remarks)
    picture, printed = cache(partial(page.picture, ocr.PIXELS)), forms.with_entries_marked(printed or [])
    # A form is corrected by covering the old entry with a white patch.
    pieces = [*printed, *(piece for piece in notes.typed if _shows(piece.box, *picture())), *notes.fields]
    pieces = with_ticks(pieces, page, picture)
    if region := _unread_region(page, pieces):
        return _Scan(pieces, region, notes.remarks)
    is_form = any(piece.is_entry or piece.is_check_box for piece in pieces)
    rules = [rule for rule in page.drawings.rules if not any(place.holds_centre_of(rule) for place in struck)]
    lines = with_tables(pieces, rules, _arranged if is_form else as_written)
    is_damaged = page.drawings.pictures and _is_slight(pieces) and page.has_damaged_picture()
    return RawPage(_with_remarks(lines, notes.remarks), fault="its picture is damaged" if is_damaged else None)


def _scanned(pdf: pypdfium2.PdfDocument, form: Any, index: int, scan: _Scan) -> RawPage:
    with _page(pdf, form, index) as page:
        picture, scale = page.picture(ocr.PIXELS, with_notes=not scan.remarks)

    def on_page(box: Box) -> Box:
        return box.scaled(1 / scale).moved(*scan.region[:2])

    reading = ocr.read(
        _without(scan.pieces, picture, scale).crop(scan.region.scaled(scale)), lambda box: page.sides(on_page(box))
    )
    found = (reading := reading.mapped(on_page)).pieces
    if reading.is_turned:
        lines = [
            *_arranged(scan.pieces),
            *(line._replace(gap=line.gap if place else 1) for place, line in enumerate(as_placed(found))),
        ]
    else:
        lines = with_tables([*found, *scan.pieces], reading.rules, _arranged if scan.pieces else as_placed)
    # A photograph among a page's own paragraphs is an illustration, not lost text.
    fault = reading.fault if (found and reading.fault != ocr.UNREAD_INK) or _is_slight(scan.pieces) else None
    if scan.pieces and fault == ocr.NO_TEXT:
        fault = "no text could be read from its picture"
    return RawPage(_with_remarks(lines, scan.remarks), scanned=bool(found), fault=fault)


def _arranged(pieces: Sequence[Piece]) -> list[Line]:
    return as_placed(forms.aligned([first_line(piece) if piece.is_entry else piece for piece in pieces]))


def _with_remarks(lines: list[Line], remarks: Sequence[Line]) -> list[Line]:
    """Each after the last line that is not below it."""
    found = list(lines)
    for remark in remarks:
        above = [place for place, line in enumerate(found, 1) if line.box.top < remark.box.middle]
        found.insert(max(above, default=0), remark)
    return found


def _is_garbled(text: str) -> bool:
    """Whether a font has no map to Unicode, so that its text layer is only the numbers of its glyphs."""
    return sum(character == "\ufffd" or not character.isprintable() for character in text) > 0.1 * len(text)


def _is_slight(pieces: Sequence[Piece]) -> bool:
    return sum(len(piece.text) for piece in pieces) < _SMALL_TEXT_LAYER


def _unread_region(page: PdfPage, pieces: Sequence[Piece]) -> Box | None:
    """The part of the page that needs OCR: large pictures, if the text layer accounts for little of their ink."""
    is_slight, drawings = _is_slight(pieces), page.drawings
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
