"""The other items of the list in which a value stands. T5 often gives the first and stops."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

import regex

from quoth.documents.sentences import BULLET
from quoth.documents.spans import Span
from quoth.tools.reader.edges import ITEM_NUMBER, trimmed
from quoth.tools.reader.enumerations import NAME, is_name, name_ending, separators

_ASIDE = r"(?:\s*\([^()]*\))?"
_QUOTE = r"""[\s"'`“”]*"""
_AFTER_ITEM = regex.compile(rf"{_QUOTE}{_ASIDE}{_QUOTE}")
_BEFORE_ITEM = regex.compile(rf"{_QUOTE}(?:(?:the|an?|his|her|its|their) )?{_QUOTE}")
_DESCRIBED_NAME = regex.compile(
    rf"{_QUOTE}(?:(?!(?:\w+ed|by|in|on|to|with|is|was|are|were|at|for)\b)[a-z-]+ ){{0,3}}({NAME})"
)
_FIGURE = regex.compile(r"\p{Sc}? ?\d[\d.,]*(?<![.,])")
_LINKS = (
    r"(?:is|are|was|were|has|have|had|will|can|may|must|shall|which|who|that"
    r"|for|in|on|at|by|with|from|to|as|include[sd]?|including)"
)
_PHRASE_START = regex.compile(rf".+?(?=\s+{_LINKS}\b|\s*[.:()—–]|\s+--|$)", regex.DOTALL)
_PHRASE_END = regex.compile(rf"(?:.*(?:\b{_LINKS}\s|[:(—–]|--))?\s*(.+)", regex.DOTALL)
_BULLET_LINE = regex.compile(rf"^([ \t]*)(?:{BULLET})(.*(?:\n[ \t]+(?!{BULLET})\S.*)*)", regex.MULTILINE)
_LETTERED = regex.compile(
    rf"(?<!\S){ITEM_NUMBER}\s+(\w.*?)(?=[;,]?(?:\s+(?:and|or))?\s+{ITEM_NUMBER}|;|\Z)", regex.DOTALL
)
_LONGEST_ITEM_WORDS = 12


class Sibling(NamedTuple):
    span: Span
    closed: bool
    """Whether bullets, an "and" or an "or" show that this is a list rather than an aside between commas."""


def siblings(text: str, value: Span, sentence: Span) -> list[Sibling]:
    if marked := _bullets(text, value) or _lettered(text, value, sentence):
        return [Sibling(span, True) for span in marked]
    after = list(_following(text, value, sentence))
    before = list(_preceding(text, value, sentence))
    closed = any(kind != "comma" for kind, _ in before + after)
    spans = (trimmed(text, span) for _, span in before + after)
    return [Sibling(span, closed) for span in spans if any(character.isalnum() for character in span.of(text))]


def _lettered(text: str, value: Span, sentence: Span) -> list[Span]:
    """The items of "(a) this; (b) that; and (c) the other"."""
    items = [trimmed(text, Span(*item.span(1))) for item in _LETTERED.finditer(text, *sentence)]
    return [item for item in items if not item.overlaps(value)] if any(map(value.overlaps, items)) else []


def _bullets(text: str, value: Span) -> list[Span]:
    lines = list(_BULLET_LINE.finditer(text))
    own = next(
        (
            line
            for line in lines
            if _BEFORE_ITEM.fullmatch(text[line.start(2) : value.start].strip("*").lower())
            and line.start(2) <= value.start < line.end()
        ),
        None,
    )
    if not own:
        return []
    block = [own]
    for line in lines[lines.index(own) + 1 :]:
        if not text[block[-1].end() : line.start()].strip():
            block.append(line)
    for line in reversed(lines[: lines.index(own)]):
        if not text[line.end() : block[0].start()].strip():
            block.insert(0, line)
    # Each is cut where the value was: "warfarin" of "warfarin 5 mg" makes "aspirin" of "aspirin 75 mg".
    rest = text[value.end : own.end()].strip(" .;,*")
    stop = r"$" if not rest else r"\s+\d|\s*[:,(]|\s+[-–—]\s|$" if rest[0].isdigit() else r"\s*[:,(]|\s+[-–—]\s|$"
    return [
        Span(line.start(2), line.start(2) + cut.start())
        for line in block
        if line is not own and line[1] == own[1] and (cut := regex.search(stop, line[2]))
    ]


def _following(text: str, value: Span, sentence: Span) -> Iterator[tuple[str, Span]]:
    end = min(sentence.end, _closing_bracket(text, value.end, sentence.end))
    gaps = separators(text, Span(value.end, end))
    last = value
    for (kind, gap), until in zip(gaps, [*(gap.start for _, gap in gaps[1:]), end], strict=False):
        if not _AFTER_ITEM.fullmatch(text, last.end, gap.start):
            return
        closes = kind in ("serial", "conjunction") or until == end
        segment = Span(gap.end, until)
        if is_name(value.of(text)):
            match = _DESCRIBED_NAME.match(text, *segment)
            last = Span(*match.span(1)) if match else Span(0, 0)
        else:
            pattern = _FIGURE if _FIGURE.fullmatch(value.of(text)) else _PHRASE_START if closes else None
            match = pattern.match(text, *segment) if pattern else None
            last = Span(*match.span()) if match else Span(0, 0) if pattern else segment
        if not 0 < len(last.of(text).split()) <= _LONGEST_ITEM_WORDS:
            return
        yield kind, last
        if closes and not is_name(value.of(text)):
            return


def _preceding(text: str, value: Span, sentence: Span) -> Iterator[tuple[str, Span]]:
    opened = regex.search(r"\((?:[^()]|\([^()]*\))*\Z", text[sentence.start : value.start])
    start = sentence.start + (opened.start() + 1 if opened else 0)
    gaps = separators(text, Span(start, value.end))
    gaps = list(takewhile(lambda found: found[1].end <= value.start, gaps))[::-1]
    last = value
    for (kind, gap), since in zip(gaps, [*(gap.end for _, gap in gaps[1:]), start], strict=False):
        described = _DESCRIBED_NAME.fullmatch(text, gap.end, last.end)
        if not described and not _BEFORE_ITEM.fullmatch(text, gap.end, last.start):
            return
        segment = Span(since, since + len(regex.sub(rf"{_QUOTE}{_ASIDE}\Z", "", text[since : gap.start])))
        if is_name(value.of(text)):
            last = name_ending(text, segment.end) or Span(0, 0)
        else:
            match = _PHRASE_END.match(text, *segment)
            last = Span(*match.span(1)) if match else Span(0, 0)
        if not 0 < len(last.of(text).split()) <= _LONGEST_ITEM_WORDS:
            return
        yield kind, last


def _closing_bracket(text: str, start: int, end: int) -> int:
    match = regex.compile(r"(?:[^()]|\([^()]*\))*+\)").match(text, start, end)
    return match.end() - 1 if match else end
