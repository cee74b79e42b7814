"""Image files as pages."""

import math
from collections.abc import Iterator
from statistics import median
from typing import IO

import numpy as np
from PIL import Image, ImageOps

from quoth.documents import boxes
from quoth.documents.formats import ocr
from quoth.documents.layout.paging import RawPage, paginated
from quoth.documents.layout.pieces import Box
from quoth.documents.layout.rows import as_placed
from quoth.documents.layout.ruled import with_tables
from quoth.documents.pages import Contents, check_page_count
from quoth.errors import InputError

MAX_PIXELS = 150_000_000
_LONGEST_SIDE = 10_000
_TOO_LARGE = f"larger than the limit of {MAX_PIXELS // 1_000_000} million pixels"
# Pillow would otherwise try every format that it knows, and for some of them start another program.
_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP")
# Pillow's decoders report damage with all of these.
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, TypeError, KeyError, IndexError)


def read(stream: IO[bytes], name: str) -> Contents:
    """One page, or one for each frame of a TIFF. Other formats' further frames are previews or animation."""
    try:
        image = Image.open(stream, formats=_FORMATS)
    except Image.DecompressionBombError as error:
        raise InputError(f"{_TOO_LARGE}.") from error
    except _DAMAGE as error:
        raise InputError("the image is damaged, or is not an image.") from error
    with image:
        count = sum(1 for _ in _frames(image)) if image.format == "TIFF" else 1
        return Contents(
            pages=paginated([_page(image, index) for index in ocr.with_progress(range(count), count, name)])
        )


def shown(stream: IO[bytes], index: int, pixels: int) -> Image.Image:
    try:
        with Image.open(stream, formats=_FORMATS) as image:
            image.seek(index)
            if image.width * image.height > MAX_PIXELS:
                raise InputError(f"page {index + 1} is {_TOO_LARGE}.")
            picture = _flattened(image, "RGB")
    except (*_DAMAGE, Image.DecompressionBombError) as error:
        raise InputError(f"page {index + 1} is damaged, or is not there.") from error
    scale = min(math.sqrt(pixels / (picture.width * picture.height)), _LONGEST_SIDE / max(picture.size), 1)
    return picture.resize((math.ceil(picture.width * scale), math.ceil(picture.height * scale)))


def _frames(image: Image.Image) -> Iterator[int]:
    """The frames of a TIFF, up to and including the first damaged one, where `n_frames` would only raise."""
    index = 0
    while True:
        try:
            image.seek(index)
        except EOFError:
            return
        except _DAMAGE:
            yield index
            return
        check_page_count(index + 1)
        yield index
        index += 1


def _page(image: Image.Image, index: int) -> RawPage:
    try:
        image.seek(index)
        if image.width * image.height > MAX_PIXELS:
            return RawPage([], fault=f"it is {_TOO_LARGE}")
        picture = _flattened(image, "L")
    except (*_DAMAGE, Image.DecompressionBombError):
        return RawPage([], fault="the image is damaged or cut short")
    width, height = picture.size

    def sides(box: Box) -> bytes:
        return boxes.sides((box.left / width, box.top / height, box.right / width, box.bottom / height))

    reading = ocr.read(picture, sides)
    # The layout's measures are in points, and a line is about twelve of them.
    scale = 12 / median([piece.box.height for piece in reading.pieces] or [12])
    reading = reading.mapped(lambda box: box.scaled(scale))
    return RawPage(with_tables(reading.pieces, reading.rules, as_placed), scanned=True, fault=reading.fault)


def _flattened(image: Image.Image, mode: str) -> Image.Image:
    across, down = (float(dots) for dots in image.info.get("dpi", (1, 1)))
    picture = image.copy() if image.format == "TIFF" else ImageOps.exif_transpose(image)
    if picture.mode.startswith(("I", "F")):
        # Converting would clip 16-bit shades to white.
        brightest = max(float(np.asarray(picture).max()), 1)
        picture = picture.convert("F").point(lambda shade: shade * (255 / brightest))
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    picture = picture.convert(mode)
    # A fax's dots are twice as tall as they are wide.
    if 0 < 1.5 * down < across < 2.5 * down:
        picture = picture.resize((picture.width, round(picture.height * across / down)))
    return picture
