"""Whether the text inside each box of evidence is the quoted text.

Usage: python benchmarks/boxes.py CHECKLIST FILE...

In a PDF's text layer that is what PDFium finds inside the box. In a scan it is what OCR reads in that part of the
page's picture. Letters and digits are compared.
"""

import io
import sys
import unicodedata
from collections import Counter
from pathlib import Path

import pypdfium2
from PIL import Image, ImageOps

from quoth import Evidence, Quoth
from quoth.answers import Box
from quoth.documents import load
from quoth.documents.formats import ocr
from quoth.documents.originals import Original
from quoth.documents.pages import is_scanned


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text))).lower()


def in_layer(original: Original, box: Box) -> str:
    """The characters whose middles lie inside."""
    page = pypdfium2.PdfDocument(original.content)[box.page - 1]
    text, place = page.get_textpage(), pypdfium2.PdfPosConv(page, (0, 0, 10_000, 10_000, 0))
    found = ""
    for index in range(text.count_chars()):
        left, bottom, right, top = text.get_charbox(index, loose=True)
        x, y = (share / 10_000 for share in place.to_bitmap((left + right) / 2, (bottom + top) / 2))
        if box.left <= x <= box.right and box.top <= y <= box.bottom:
            found += chr(pypdfium2.raw.FPDFText_GetUnicode(text, index))
    return found


def in_picture(original: Original, box: Box) -> str:
    width, height = (picture := Image.open(io.BytesIO(original.picture(box.page)))).size
    part = picture.crop((box.left * width, box.top * height, box.right * width, box.bottom * height))
    return ocr.read_line(ImageOps.expand(part, 4, "white"))[0]


def outcome(piece: Evidence, inside: str, text: str) -> str:
    """A box holds whole words, so it has more where a quote begins or ends inside one."""
    before, after = text[: piece.start + 1].split()[-1][:-1], text[piece.end - 1 :].split(maxsplit=1)[0][1:]
    if letters(inside) == letters(piece.text):
        return "the same"
    return "whole words" if letters(inside) == letters(before + piece.text + after) else "other"


def main(checklist: str, *files: str) -> None:
    qa, counts = Quoth(), Counter[str]()
    for file in map(Path, files):
        original = Original.of(document := load(file))
        assert original
        for piece in (piece for answer in qa.review(checklist, document).answers for piece in answer.evidence):
            read = in_picture if is_scanned(document, piece.page) else in_layer
            inside = " ".join(read(original, box) for box in piece.boxes)
            counts[found := f"{read.__name__}: {outcome(piece, inside, document.page_content)}"] += 1
            if found.endswith("other"):
                print(f"{file.name}, page {piece.page}: {piece.text!r} against {inside!r}")
    print(dict(counts))


if __name__ == "__main__":
    main(*sys.argv[1:])
