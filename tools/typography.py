"""Text as tokens whose keys are equal exactly when they differ in typography alone.

Words and numbers are single tokens, so a match of whole tokens cannot begin or end inside one, and the
white space between tokens needs no rule of its own.
"""

import unicodedata
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import pairwise

import regex

from quoth.retrievers.terms import DENSE

DASH = r"[\p{Pd}−]"
APOSTROPHE = "['’ʼ`´]"
LETTER = rf"[\p{{L}}--{DENSE}--[ʼ]]"

_LINE_END_HYPHEN = r"[-‐‑\u00ad][^\S\n]*\n[^\S\n]*"
_RUN = rf"{LETTER}(?:[{LETTER}\p{{M}}]++|\p{{Cf}}++(?={LETTER}))*+"
# An apostrophe joins, so that "can" is not in "can't". A possessive and a French article do not.
_JOINING_APOSTROPHE = rf"(?<!\b[ld]){APOSTROPHE}(?![sS]\b)"
_WORD = rf"{_RUN}(?:(?:{_LINE_END_HYPHEN}|{_JOINING_APOSTROPHE}){_RUN})*+"
_SIGN = rf"(?<![\p{{L}}\p{{N}}\p{{Pe}}%°]|{DASH})[-‐‑‒–−－+＋±]\p{{Sc}}?|(?<={DENSE})[-−+]"
_NUMBER = (
    rf"(?:{_SIGN})?(?:(?<![\p{{L}}\p{{N}}\p{{Pe}}.])\.)?\d++(?:[.,:/⁄．]\d++|['’]\d{{3}}|\p{{Cf}}++\d++)*+"
    r"[\p{No}⁺⁻]*+"
)
_TOKEN = regex.compile(
    rf"{_WORD}|{_NUMBER}|--+|\.\.\.|``|''|[^\s\p{{Cf}}][\p{{M}}ﾞﾟ]*+",
    regex.V1,
)
_BREAK = regex.compile(_LINE_END_HYPHEN)
_CUT = regex.compile(rf"(?<![-‐‑\u00ad\s])\s|{DENSE}(?<!\p{{M}})", regex.REVERSE)
_DASHES = regex.compile(rf"{DASH}+")
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Variation_Selector}]|(?<=i)\u0307")
_RAISED = regex.compile(r"(?<=\d)(?=[\p{No}⁺⁻])")
_MARKS = str.maketrans(
    dict.fromkeys("‘’‚‛‹›`´ʼ′＇", "'") | dict.fromkeys("“”„‟«»″＂「」", '"') | {"⁄": "/", "…": "..."}
)
# Unit symbols that another letter case turns into another unit. "MG" and "ml" are common spellings of
# "mg" and "mL" that mean nothing else, so they are not here.
_CASED_UNITS = frozenset(
    "mU MU mIU MIU Mg ML Ml mM Mm nM μM pM mS mA mV MV mW MW mWh MWh mJ MJ mN MN mHz MHz mPa MPa mBq MBq mSv MSv "
    "mGy MGy mΩ MΩ pF PF Kb KB kB Mb MB Gb GB Tb TB Mbps MBps Gbps GBps".split()
)

Token = tuple[str, int, int]
WordPair = tuple[str, str]


@lru_cache(maxsize=1 << 16)
def fold(token: str) -> str:
    """The key of one token."""
    if token.isascii() and token.isalnum():
        return token if token in _CASED_UNITS else token.lower()
    # "10²" must not become "102", nor "1½" become "11/2".
    plain = _RAISED.sub("^", _BREAK.sub("", token)).translate(_MARKS)
    plain = unicodedata.normalize("NFKC", plain).translate(_MARKS)
    if plain in _CASED_UNITS:
        return plain
    if plain in ("``", "''"):
        return '"'
    return _DASHES.sub("-", _INVISIBLE.sub("", plain.casefold()))


def tokens(text: str, hyphenated: Collection[WordPair] = (), offset: int = 0) -> Iterator[Token]:
    """Each token's key, start and end, from `offset` on.

    A hyphen at a line end is read as a break inside one word, unless its two sides are in `hyphenated`.
    """
    key = ""
    # `regex` would let go of the interpreter's lock for each token, and threads would do little but take turns.
    for match in _TOKEN.finditer(text, offset, concurrent=False):
        start, end = match.span()
        if hyphenated and "\n" in match[0]:
            for hyphen, pair in zip(_BREAK.finditer(text, start, end), _sides(match[0]), strict=True):
                if pair in hyphenated:
                    yield fold(text[start : hyphen.start()]), start, hyphen.start()
                    yield "-", hyphen.start(), hyphen.start() + 1
                    start = hyphen.end()
        after_digit = key[-1:].isdigit()
        key = fold(text[start:end])
        # Single and double quotes are alike, except as feet and inches.
        yield ("'" if key == '"' and not after_digit else key), start, end


def last_cut(text: str, start: int, end: int) -> int | None:
    """The last offset between `start` and `end` at which `tokens` can begin, since no token lies across it."""
    found = _CUT.search(text, start, end, concurrent=False) if start < end else None
    return found.start() if found else None


def broken_words(text: str) -> set[WordPair]:
    """The two sides of every hyphen that ends a line."""
    if not _BREAK.search(text, concurrent=False):
        return set()
    return {pair for token in _TOKEN.findall(text) if "\n" in token for pair in _sides(token)}


def _sides(word: str) -> list[WordPair]:
    parts = [fold(part) for part in _BREAK.split(word)]
    return list(pairwise(parts))
