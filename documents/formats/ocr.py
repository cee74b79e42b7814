"""Reading the text in a picture, with the models that come inside RapidOCR's wheel."""

import math
import re
import threading
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from importlib.resources import files
from itertools import islice
from statistics import median
from typing import Any, NamedTuple, TypeVar

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from quoth.documents.layout.pieces import Box, Piece, Word
from quoth.documents.symbols import TICKED, UNTICKED
from quoth.errors import ConfigError
from quoth.extras import require
from quoth.forks import PerProcess
from quoth.onnx_runtime import onnx_runtime
from quoth.progress import counted

T = TypeVar("T")

# A letter page at 200 dots an inch. More costs time and reads no better.
PIXELS = 3_800_000
NO_TEXT = "it has ink or a picture, but no text could be read from it"
UNREAD_INK = "some of its ink, such as handwriting, a mark or a picture, could not be read"
STRUCK = "words that seem to be struck out were not read"
_MODELS = {"Det": "PP-OCRv6_det_small.onnx", "Rec": "PP-OCRv6_rec_small.onnx"}
_PURPOSE = "some of its text may be in a picture, and reading that"
_LEGIBLE = 0.7
_SURELY_UPRIGHT = 0.9
_SPECKS = 0.0003
_MOST_SECOND_LOOKS = 40
_LOCK = threading.Lock()


class OcrResult(NamedTuple):
    pieces: list[Piece]
    fault: str | None = None
    is_turned: bool = False
    rules: Sequence[Box] = ()

    def mapped(self, move: Callable[[Box], Box]) -> "OcrResult":
        pieces = [Piece.of([word._replace(box=move(word.box)) for word in piece.words]) for piece in self.pieces]
        return self._replace(pieces=pieces, rules=list(map(move, self.rules)))


class _Line(NamedTuple):
    text: str
    score: float
    corners: list[list[float]]
    words: list[Word]


def read(picture: Image.Image, sides: Callable[[Box], bytes]) -> OcrResult:
    """The text and check boxes of a grey picture, whichever way up it is.

    Boxes are in its pixels, as if it were upright and straight. `sides` is given each word's place in it as it is.
    """
    if is_flat(picture):
        return OcrResult([])
    require("ocr", _PURPOSE)
    # OpenCV takes long to import, and most PDFs need no OCR.
    from quoth.documents.formats import scans

    scale = min(math.sqrt(PIXELS / (picture.width * picture.height)), 1)
    small = picture.resize((math.ceil(picture.width * scale), math.ceil(picture.height * scale)))
    turn, lines = _upright(small)
    # Shapes in a photograph or a scribble pass for a letter or two.
    if not (sure := [line for line in lines if line.score >= _LEGIBLE and sum(map(str.isalnum, line.text)) > 1]):
        return OcrResult([], NO_TEXT if ink(small) > _SPECKS else None)
    upright, height = small.rotate(turn, expand=True), median(map(_height, sure))
    skew = median([_angle(line) for line in sure if _length(line) > 4 * _height(line)] or [0.0])
    words = [word for line in sure for word in line.words]
    boxes, struck = scans.check_boxes(dark := scans.ink_of(upright), words), scans.struck_words(dark)
    if erased := [*(whole.grown(2) for _, whole, _ in boxes), *(box.grown(1) for box in struck)]:
        for box in erased:
            ImageDraw.Draw(upright).rectangle(box, fill=_paper(upright))
        lines, dark = _lines(upright), scans.ink_of(upright)
    legible = [line for line in lines if line.score >= _LEGIBLE and (line.text[2:] or _height(line) < 1.8 * height)]

    def placed(text: str, box: Box, tall: float) -> Word:
        shown = box.turned(turn, *upright.size).scaled(1 / scale)
        return Word(text, _straightened(box, tall, skew).scaled(1 / scale), sides(shown))

    marks = scans.left_over(dark, [word.box for line in legible for word in line.words], height)
    recovered = _second_look(upright, marks[:_MOST_SECOND_LOOKS])
    ticks = [placed(TICKED if is_ticked else UNTICKED, box, box.height) for box, _, is_ticked in boxes]
    runs = [[placed(text, box, _height(line)) for text, box, _ in line.words] for line in legible]
    runs += [[placed(text, box, max(box.height, height))] for box, text in recovered.items()]
    pieces = [part for run in runs if run for part in Piece.of(run).parted_by([tick.box for tick in ticks])]
    rules = [_straightened(box, box.height, skew).scaled(1 / scale) for box in scans.rules(dark, height)]
    fault = UNREAD_INK if len(recovered) < len(marks) else STRUCK if struck else None
    return OcrResult(pieces + [Piece.of([tick]) for tick in ticks], fault, turn != 0, rules)


def read_line(picture: Image.Image) -> tuple[str, float]:
    """The text of a picture that holds one word or line, and how sure that is."""
    with _LOCK:
        found = _engine()(np.asarray(picture.convert("RGB")), use_det=False, return_word_box=False)
    return (found.txts[0].strip(), float(found.scores[0])) if getattr(found, "txts", None) else ("", 0)


def _second_look(picture: Image.Image, marks: Sequence[Box]) -> dict[Box, str]:
    """The detector misses whole lines and lone letters that can be read well enough."""
    found, paper = {}, _paper(picture)
    for box in marks:
        text, score = read_line(ImageOps.expand(picture.crop(box.grown(2)), round(box.height / 5), paper))
        # One character is believed only if it is a digit or a cross. A tick or a circle may pass for any letter.
        if text in ("x", "X", "×") or (score >= _SURELY_UPRIGHT and re.fullmatch(r"[1-9✓√]|.*\w\w.*", text)):
            found[box] = text.replace("×", "X") if len(text) == 1 else text
    return found


def _paper(picture: Image.Image) -> int:
    return int(np.median(np.asarray(picture)[::8, ::8]))


def is_flat(picture: Image.Image) -> bool:
    """Whether a grey picture is bare paper."""
    shades = np.asarray(picture)
    return shades.size == 0 or bool(shades.min() > 128 and shades.max() - shades.min() < 16)


def ink(picture: Image.Image) -> float:
    """The share of a grey picture that is darker than its paper, apart from dust and the scanner's dark edges."""
    across, down = picture.width // 40, picture.height // 40
    inner = picture.crop((across, down, picture.width - across, picture.height - down))
    shades = np.asarray(inner.filter(ImageFilter.BoxBlur(1)))
    return float((shades < max(float(np.median(shades)), 180) - 40).mean())


def with_progress(pages: Iterable[T], total: int, name: str) -> Iterable[T]:
    return counted(pages, total, f"Reading scanned pages of {name}") if total > 2 else pages


def _upright(picture: Image.Image) -> tuple[int, list[_Line]]:
    lines = _lines(picture)
    if not lines:
        return 0, lines
    if sum(_height(line) for line in lines) > sum(_length(line) for line in lines):
        # RapidOCR reads a tall line as if turned to the left, so its score tells which way is up.
        turns, tried = (90, 270) if _score(lines) >= _SURELY_UPRIGHT else (270, 90), {}
    else:
        turns, tried = (0, 180), {0: lines}
    for turn in turns:
        if turn not in tried:
            tried[turn] = _lines(picture.rotate(turn, expand=True))
        if _score(tried[turn]) >= _SURELY_UPRIGHT:
            break
    return max(tried.items(), key=lambda item: _score(item[1]))


def _lines(picture: Image.Image) -> list[_Line]:
    with _LOCK:
        found = _engine()(np.asarray(picture.convert("RGB")), use_det=True, return_word_box=True)
    if not getattr(found, "txts", None):
        return []
    found_lines = zip(found.txts, found.scores, found.boxes.tolist(), found.word_results, strict=True)
    return [
        _Line(text.strip(), float(score), corners, _words(text, corners, parts))
        for text, score, corners, parts in found_lines
    ]


def _words(text: str, corners: list[list[float]], parts: Sequence[Any]) -> list[Word]:
    """RapidOCR parts a line otherwise than at its spaces, so each word gets the boxes of the parts that spell it."""
    boxes = [_around(own) for part, _, own in parts if own for _ in part.replace(" ", "")]
    if len(boxes) != len("".join(text.split())):
        return [Word(" ".join(text.split()), _around(corners))] if text.strip() else []
    letters = iter(boxes)
    return [Word(word, reduce(Box.joined, islice(letters, len(word)))) for word in text.split()]


def _around(corners: Sequence[Sequence[float]]) -> Box:
    xs, ys = zip(*corners, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


@PerProcess
def _engine() -> Any:
    require("ocr", _PURPOSE)
    onnx_runtime()
    from rapidocr import RapidOCR

    # Given no paths, RapidOCR downloads any model that is missing or differs from its checksum.
    paths = {f"{task}.model_path": files("rapidocr") / "models" / name for task, name in _MODELS.items()}
    if not all(path.is_file() for path in paths.values()):
        raise ConfigError("the installed rapidocr lacks its PP-OCRv6 models; install the version in constraints.txt.")
    settings = {
        "Global.log_level": "critical",
        "Global.text_score": 0.0,
        "Global.max_side_len": 20_000,
        # Its classifier turns single lines over by mistake; `_upright` decides for the whole page.
        "Global.use_cls": False,
        "Det.limit_side_len": 320,
        "Rec.rec_batch_num": 1,
    }
    return RapidOCR(params=settings | {name: str(path) for name, path in paths.items()})


def _score(lines: Sequence[_Line]) -> float:
    return sum(line.score * _length(line) for line in lines) / max(sum(map(_length, lines)), 1)


def _length(line: _Line) -> float:
    return math.dist(line.corners[0], line.corners[1])


def _height(line: _Line) -> float:
    return math.dist(line.corners[0], line.corners[3])


def _angle(line: _Line) -> float:
    (left, top), (right, other_top) = line.corners[:2]
    return math.atan2(other_top - top, right - left)


def _straightened(box: Box, height: float, skew: float) -> Box:
    """Where a word of that `height` would lie if the page had been scanned straight."""
    x, y = (box.left + box.right) / 2, box.middle
    x, y = x * math.cos(skew) + y * math.sin(skew), y * math.cos(skew) - x * math.sin(skew)
    return Box(x - box.width / 2, y - height / 2, x + box.width / 2, y + height / 2)
