"""Text as the terms that lexical search compares."""

import unicodedata
from functools import lru_cache
from itertools import pairwise

import regex

# The scripts that are written without spaces.
DENSE = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
_PART = rf"[[\p{{L}}\p{{M}}\p{{N}}]--{DENSE}]"
_TERM = regex.compile(rf"{DENSE}|{_PART}+(?:(?<=\d)[.,](?=\d){_PART}+)*", regex.V1)
_ENDING = regex.compile(r"(?<=\p{L}{3})(?:ies|ied|ing|ed|es|(?<![su])s|e|y)$")
_DENSE_RUN = regex.compile(rf"{DENSE}{{2,}}")
_QUANTITY = regex.compile(r"(?<![\w.,])(\d+(?:[.,]\d+)*)([ -]?)(mg|mcg|μg|kg|g|ml|dl|l|iu|mmol|meq|mm|cm|km|%)(?!\w)")

# "no" and "not" are left out on purpose: they decide what a record says.
FUNCTION_WORDS = frozenset(
    "a about after all also an and any are as at be been before being by can could did do does during each for "
    "from had has have he her his how i if in into is it its list many may much must name of on or our s shall "
    "she should so some than that the their them there these they this those to was we were what when where which "
    "who whom whose why will with would you your".split()
)


def words(text: str) -> list[str]:
    """Lower-case words. "M54.5" is one, and so is each character of a script without spaces."""
    return _TERM.findall(_folded(text), concurrent=False)


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """Enough to make "stop", "stops" and "stopped" one term."""
    bare = _ENDING.sub("", word, concurrent=False)
    return bare[:-1] if len(bare) > 3 and bare[-1] == bare[-2] and bare.isalpha() else bare


def terms(text: str) -> list[str]:
    return [stem(word) for word in words(text)]


def content_terms(text: str) -> set[str]:
    """The terms that say what a text is about."""
    return {stem(word) for word in words(text) if word not in FUNCTION_WORDS}


def search_terms(text: str) -> list[str]:
    """What BM25 indexes, in memory and on disk: the terms, and the pairs that mean more than their halves."""
    return terms(text) + _pairs(text)


def query_terms(text: str) -> set[str]:
    return content_terms(text).union(_pairs(text))


def _pairs(text: str) -> list[str]:
    """ "5 mg", also where it is written "5mg", and each two neighbours in a script without spaces."""
    folded, found = _folded(text), list[str]()
    for number, gap, unit in _QUANTITY.findall(folded):
        found += [f"{number} {unit}"] if gap or unit == "%" else [f"{number} {unit}", number, unit]
    for run in [] if folded.isascii() else _DENSE_RUN.findall(folded):
        found += map("".join, pairwise(run))
    return found


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
