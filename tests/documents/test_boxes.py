import io
from pathlib import Path

import pytest
from langchain_core.documents import Document
from PIL import Image, ImageDraw

from quoth import InputError, Quoth
from quoth.documents import load
from quoth.documents.boxes import boxes_of
from quoth.documents.originals import Original

LINES = "The lease was signed by Ann", "Lee and by nobody else at all."


def boxes_for(document, words):
    start = document.page_content.index(words.split()[0])
    end = document.page_content.index(words.split()[-1], start) + len(words.split()[-1])
    return boxes_of(document.metadata, start, end)


def ink_outside(picture, boxes):
    picture, (width, height) = picture.convert("L"), picture.size
    for box in boxes:
        sides = box.left * width - 3, box.top * height - 3, box.right * width + 3, box.bottom * height + 3
        ImageDraw.Draw(picture).rectangle(sides, fill=255)
    return sum(picture.histogram()[:128])


def shown(document, page=1):
    return Image.open(io.BytesIO(Original.of(document).picture(page)))


@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
def test_boxes_cover_their_words_on_the_picture_line_by_line(pdf, rotate):
    document = load(pdf.page(pdf.lines("Not here.")).page(pdf.lines(*LINES), extra=f"/Rotate {rotate}").save())
    whole, name = boxes_for(document, "The all."), boxes_for(document, "by Ann Lee")
    assert ([box.page for box in whole], len(name)) == ([2, 2], 2)
    picture = shown(document, 2)
    assert ink_outside(picture, whole) == 0
    assert 0.7 < ink_outside(picture, name) / ink_outside(picture, []) < 0.9


def test_words_in_different_columns_have_a_box_each(pdf):
    document = load(pdf.page(pdf.text("Weight") + pdf.text("70 kg", x=200)).save())
    assert len(boxes_for(document, "Weight kg")) == 2


def test_a_photograph_that_its_camera_turned_is_marked_as_it_is_shown(scan):
    (exif := Image.Exif())[0x0112] = 6
    scan(*LINES).rotate(90, expand=True).save("photo.jpg", exif=exif, quality=95)
    picture = shown(document := load("photo.jpg"))
    assert picture.size == (480, 160)
    assert ink_outside(picture, boxes_for(document, "The all.")) < 0.02 * ink_outside(picture, [])


@pytest.mark.usefixtures("unchecked")
def test_an_index_gives_the_same_boxes_as_the_file(pdf, scripted, indexed):
    filler = pdf.lines(*(f"Line {number} says little." for number in range(15)))
    file, question = pdf.page(filler).page(pdf.lines("Pets are welcome.")).save(), "Which animals are welcome, pets?"
    (qa := indexed(scripted("1. Pets"))).index.add(file)
    direct = Quoth(scripted("1. Pets")).invoke({"question": question, "documents": [file]})
    assert [box.page for box in direct.evidence[0].boxes] == [2]
    assert qa.invoke(question).evidence[0].boxes == direct.evidence[0].boxes


def test_only_the_very_file_that_was_read_is_pictured(pdf):
    document = load(file := pdf.page(pdf.lines(*LINES)).save())
    for page in (0, 2):
        with pytest.raises(InputError, match="not there"):
            shown(document, page)
    assert Original.of(Document("Words.", metadata={"source": str(file), "original_file": ["pdf", "0"]})) is None
    Path(file).write_bytes(file.read_bytes() + b"\n")
    assert Original.of(document) is None


def test_a_users_own_metadata_of_the_same_name_gives_no_boxes():
    assert boxes_of({"page_starts": [0], "word_boxes": [{"x": 1}]}, 0, 5) == []
