"""Sentences, list items and table rows, as offsets."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from quoth.documents.spans import Span

MAX_SENTENCE_CHARACTERS = 800
BULLET = r"(?:[-*+•◦▪●○·–—]|\(?(?:\d{1,2}(?:\.\d{1,2})*|[a-zA-Z]|[ivx]{1,4})[.)])[ \t]+"

_BOUNDARY = re.compile(r"""(?P<stop>(?<![.!?])[.!?]++["'”’)\]]*+(?=\s))|[。！？]++[」』”]?|(?P<line>\n)""")
_ABBREVIATION = re.compile(
    r"(?:(?<![\w'’°/-])(?:[A-Z]|Mr|Mrs|Ms|Dr|Prof|Rev|Hon|Gen|Lt|Col|Sgt|Capt|Sen|Gov|St|Mt|Fig|[Ee]\.g|i\.e|vs?|cf"
    r"|approx)|^[ \t]*(?:\d{1,2}(?:\.\d{1,2})*|[a-z]|[ivx]{1,4}))\Z",
    re.MULTILINE,
)
_BEFORE_NUMBER = re.compile(r"\b(?:No|Nos|Art|Sec|Vol|pp?|ca?|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\Z")
_NEXT = re.compile(r"\s*(.?)")
_STRUCTURE = re.compile(
    rf"[ \t]*(?:{BULLET}|#|$|[☐☑☒□■]|\[[ xX]?\]|\([ xX]\)|[A-Z][\w /-]{{0,30}}:\s)|[^\n]*?\S *[|\t]", re.MULTILINE
)
# A line of a paragraph that is framed in asterisks.
_BOXED = re.compile(r"\*[ *=-]{1,100}(?P<words>[^\s*=-][^\n]{0,100})? \*$", re.MULTILINE)
_FIRM = re.compile(r"\b(?i:Inc|Ltd|Corp|Co|L\.?P|L\.?L\.?C)\Z")
# Hard-wrapped lines fill most of their width; a shorter line ended on purpose.
SHORTEST_WRAPPED_LINE = 50
_UNFINISHED = re.compile(
    r"(?<!\S)(?:the|an?|of|to|and|or|by|for|with|within|from|at|least|than|about|is|are|was|were|be|shall|must)\Z"
)


def sentences(text: str) -> list[Span]:
    """Split `text` so that every character but white space lies in exactly one span."""
    found: list[Span] = []
    start = 0
    for end in [*_boundaries(text), len(text)]:
        found.extend(cut(text, Span(start, end), MAX_SENTENCE_CHARACTERS))
        start = end
    return found


def unwrapped(text: str) -> str:
    """The same offsets, with a space for each line break at which a sentence was only wrapped."""
    if "\n" not in text:
        return text
    ends = set(_boundaries(text))
    return re.sub(r"(?<=[^\s.:;!?-])\n(?=\w)", lambda wrap: "\n" if wrap.end() in ends else " ", text)


def cut(text: str, span: Span, limit: int) -> Iterator[Span]:
    """`span` in stripped pieces of at most `limit` characters, parted at a clause or a space if possible."""
    start = span.start
    while start < span.end:
        end = min(start + limit, span.end)
        if end < span.end:
            gaps = (text.rfind(gap, start + limit // 2, end) for gap in ("\n", "; ", ", ", " "))
            end = next((gap + 1 for gap in gaps if gap > 0), end)
        piece = Span(start, end).stripped(text)
        if piece.end > piece.start:
            yield piece
        start = end


def index_at(spans: Sequence[Span], offset: int) -> int:
    """Which of the ordered `spans` holds `offset`, or is the last before it."""
    return max(bisect_right(spans, offset, key=lambda span: span.start) - 1, 0)


def around(spans: Sequence[Span], inner: Span) -> Span:
    """`inner` widened to whole sentences."""
    first, last = spans[index_at(spans, inner.start)], spans[index_at(spans, inner.end - 1)]
    return Span(min(first.start, inner.start), max(last.end, inner.end))


def sentence_of(span: Span, text: str) -> Span:
    """`span` widened to whole sentences, without reading all of a long text."""
    start = max(span.start - MAX_SENTENCE_CHARACTERS, 0)
    nearby = [sentence.shifted(start) for sentence in sentences(text[start : span.end + MAX_SENTENCE_CHARACTERS])]
    return around(nearby, span)


def _boundaries(text: str) -> Iterator[int]:
    line_start = 0
    for match in _BOUNDARY.finditer(text):
        if match["line"]:
            line, line_start = text[line_start : match.start()], match.end()
            if _ends_unit(line, text, match.end()):
                yield match.end()
        elif not match["stop"] or _ends_sentence(text, match):
            yield match.end()


def _ends_unit(line: str, text: str, next_line: int) -> bool:
    if (own := _BOXED.fullmatch(line)) and (after := _BOXED.match(text, next_line)):
        return not (own["words"] and after["words"])
    if not line.strip() or line.startswith("#") or re.search(r"\S *[|\t]", line) or _STRUCTURE.match(text, next_line):
        return True
    is_short = not seems_wrapped(line) and not is_unfinished(line)
    return is_short and not text[next_line : next_line + 20].lstrip()[:1].islower()


def seems_wrapped(line: str) -> bool:
    """Whether it is long, or is a line of a narrow column that begins and ends in mid-sentence."""
    words = line.split()
    return len(line) >= SHORTEST_WRAPPED_LINE or (len(words) > 4 and words[0].islower() and words[-1][-1].isalnum())


def is_unfinished(line: str) -> bool:
    """Whether it ends in a word that no sentence ends in."""
    return bool(_UNFINISHED.search(line.rstrip()[-12:]))


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    following = _NEXT.match(text, stop.end())
    first = following[1] if following else ""
    if first == "(" and _FIRM.search(text, max(stop.start() - 6, 0), stop.start()):
        return bool(re.match(BULLET, text[following.start(1) : stop.end() + 12] if following else ""))
    if stop[0] != "." or "\n" in text[stop.end() : stop.end() + 2]:
        return not (first.islower() or first in (",", ")", ";")) and not _is_title(text, stop)
    nearby = max(stop.start() - 12, 0), stop.start()
    if first in (",", ")", ";") or _ABBREVIATION.search(text, *nearby):
        return False
    if first.isdigit():
        return not _BEFORE_NUMBER.search(text, *nearby)
    return not first.islower()


def _is_title(text: str, stop: re.Match[str]) -> bool:
    return text.endswith(("Mr", "Mrs", "Ms", "Dr", "Prof"), 0, stop.start())
