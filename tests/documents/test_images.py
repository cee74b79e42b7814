import os
import socket
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

from quoth.documents import load, word_boxes
from quoth.documents.formats import images, ocr
from quoth.documents.layout.pieces import Box, Piece
from quoth.documents.layout.rows import as_placed
from quoth.errors import InputError

LINES = ("Warfarin was stopped on Monday.", "Aspirin was started.")


def text_of(picture, name="scan.png", **options):
    picture.save(name, **options)
    return load(name).page_content


def test_ocr_is_silent_and_opens_no_connection(scan, monkeypatch, capfd):
    monkeypatch.setattr(socket, "socket", type("Refused", (socket.socket,), {"__init__": pytest.fail}))
    monkeypatch.setattr(socket, "getaddrinfo", pytest.fail)
    ocr._engine.abandon()
    scan(*LINES).save("SCAN.PNG")
    document = load("SCAN.PNG")
    assert document.page_content == "\n".join(LINES)
    assert document.metadata.pop("word_boxes")
    assert document.metadata.pop("original_file")[0] == "images"
    assert document.metadata == {"source": "SCAN.PNG", "page_starts": [0], "scanned_pages": [1]}
    assert capfd.readouterr() == ("", "")
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_rows_of_a_crooked_scan_stay_together(scan):
    picture = scan(("Haemoglobin level", "9.5 and falling"), ("Platelet count", "450 and rising"))
    text = text_of(picture.rotate(4, Image.Resampling.BICUBIC, fillcolor=255))
    assert text == "Haemoglobin level | 9.5 and falling\nPlatelet count | 450 and rising"


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_scan_is_read_whichever_way_up_it_is(scan, turn):
    assert text_of(scan(*LINES).rotate(turn, expand=True)) == "\n".join(LINES)
    first = word_boxes(load("scan.png"))[0]
    centre = {90: (0.36, 0.87), 180: (0.87, 0.64), 270: (0.64, 0.13)}[turn]
    assert ((first.left + first.right) / 2, (first.top + first.bottom) / 2) == pytest.approx(centre, abs=0.05)


def test_a_scan_has_its_ticks_loses_its_struck_words_and_reports_other_ink(scan):
    picture = scan("      Fever", "      Cough  or  cold", "Take  twenty  ten  tablets.", size=(480, 240))
    pen = ImageDraw.Draw(picture)
    for top in (48, 84):
        pen.rectangle((20, top, 40, top + 20), outline=0, width=2)
    pen.line((24, 94, 29, 101, 46, 78), fill=0, width=3)
    pen.line((76, 132, 148, 132), fill=0, width=2)
    assert text_of(picture).replace(" |", "") == "[ ] Fever\n[x] Cough or cold\nTake ten tablets."
    assert load("scan.png").metadata["unread"] == [f"scan.png, page 1: {ocr.STRUCK}."]
    pen.line((300, 210, 320, 170, 330, 215, 350, 165, 345, 200, 400, 190), fill=0, width=3)
    text_of(picture)
    assert load("scan.png").metadata["unread"] == [f"scan.png, page 1: {ocr.UNREAD_INK}."]


def test_exif_orientation_is_applied(scan):
    exif = Image.Exif()
    exif[274] = 5  # mirrored as well as turned, which no turning of the page would undo
    assert text_of(scan(LINES[1]).transpose(Image.Transpose.TRANSPOSE), "photo.jpg", exif=exif) == LINES[1]


def test_black_text_on_a_transparent_ground_is_read(scan):
    picture = Image.new("RGBA", (480, 160))
    picture.putalpha(scan(LINES[1]).point(lambda shade: 255 - shade))
    assert text_of(picture) == LINES[1]


def test_a_sixteen_bit_scan_is_read(scan):
    assert text_of(Image.fromarray(np.asarray(scan(LINES[1])).astype(np.uint16) * 200 + 5_000)) == LINES[1]


def test_each_frame_of_a_tiff_is_a_page_and_progress_is_shown(scan, blot, capsys):
    dusty = scan()
    dusty.putpixel((100, 100), 0)
    scan("First page.").save("fax.tif", save_all=True, append_images=[dusty, blot, scan("Last page.")])
    document = load("fax.tif")
    assert document.page_content == "First page.\n\nLast page."
    assert document.metadata["page_starts"] == [0, 13, 13, 13]
    assert document.metadata["scanned_pages"] == [1, 4]
    assert document.metadata["unread"] == [f"fax.tif, page 3: {ocr.NO_TEXT}."]
    assert "fax.tif: 4/4" in capsys.readouterr().err


@pytest.mark.parametrize("lost", [1_000, 76_880])
def test_a_tiff_that_is_cut_short_keeps_its_first_pages(scan, lost, recwarn):
    scan("First page.").save("fax.tif", save_all=True, append_images=[scan("Last page.")])
    Path("fax.tif").write_bytes(Path("fax.tif").read_bytes()[:-lost])
    document = load("fax.tif")
    assert document.page_content == "First page."
    assert document.metadata["unread"] == ["fax.tif, page 2: the image is damaged or cut short."]


def test_a_picture_without_text_is_an_error(blot):
    with pytest.raises(InputError, match=r"scan\.png: no text could be read"):
        text_of(blot)


@pytest.mark.filterwarnings("ignore:Image size")
def test_too_many_pixels_are_refused():
    Image.new("1", (10_000, images.MAX_PIXELS // 10_000 + 1)).save("large.png")
    with pytest.raises(InputError, match="million pixels"):
        load("large.png")


def test_scanned_columns_of_prose_are_read_one_after_another_under_their_title():
    pieces = [Piece("A title that runs across both", Box(100, 0, 500, 20))]
    for line in range(4):
        for side, left in (("left", 0), ("right", 320)):
            pieces.append(Piece(f"the {side} line {line}", Box(left, 22 + 22 * line, left + 300, 42 + 22 * line)))
    lines = [f"the {side} line {line}" for side in ("left", "right") for line in range(4)]
    assert [line.text for line in as_placed(pieces)] == [pieces[0].text, *lines]
