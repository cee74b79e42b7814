"""The phrases of an English text that could be keyphrases, and what their form and places say of each."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import regex

from quoth.documents.spans import Span
from quoth.documents.windows import Passage
from quoth.retrievers.terms import FUNCTION_WORDS, stem
from quoth.tools.calibration import Features
from quoth.tools.keyphrases.presence import key
from quoth.tools.quotes import is_inside

_TOKEN = regex.compile(r"\w+(?:[-'’.]\w+|\+\+)*|\n\s*\n|\S")
_BREAKS = FUNCTION_WORDS | frozenset(
    "above across against along already although always am among another around because become becomes below between "
    "both but cannot e.g either enough especially etc even ever every few further given hence here him however i.e "
    "include included includes including itself just less like made make makes me might more moreover most my neither "
    "never no nor not now off often once one ones only other others out over own per rather same several show showed "
    "shown shows since still such then thereby therefore though three through throughout thus together too toward "
    "towards two under unless unlike until up upon us use used uses using various very via well whereas whether while "
    "within without yet".split()
)
_ARTICLES = frozenset("a an the this these those its their our his her each such some any".split())
_VERBS = frozenset("is are was were be been has have had can may will must should could would do does did".split())
_ENDINGS = regex.compile(r"(?:ed|ing|ly|al|ic|ive|ous|[ai]ble|[ae]nt|ar|ary|ion|ity|ize|ate|er|(?<![su])s)$")
_LONGEST = 5


class Token(NamedTuple):
    word: str
    span: Span

    @property
    def is_content(self) -> bool:
        return self.word[0].isalnum() and (self.word.lower() not in _BREAKS or self.word[1:].isupper())


@dataclass
class Candidate:
    """`place` is its first occurrence. `around` counts what stands before and after each occurrence."""

    place: Passage
    words: tuple[str, ...]
    position: int
    count: int = 0
    around: Counter[str] = field(default_factory=Counter)


def gather(passages: Sequence[Passage], texts: Sequence[str]) -> dict[str, Candidate]:
    """Every run of up to five words of substance, with at most one "of" inside, by its `key`."""
    found: dict[str, Candidate] = {}
    position = 0
    for document, span in passages:
        text = texts[document]
        tokens = [Token(token[0], Span(*token.span())) for token in _TOKEN.finditer(text, *span)]
        for first, last in _runs(tokens):
            own = Span(tokens[first].span.start, tokens[last].span.end)
            if any(is_inside(text, edge) for edge in own) or not any(map(str.isalpha, own.of(text))):
                continue
            words = tuple(token.word for token in tokens[first : last + 1])
            one = found.setdefault(key(own.of(text)), Candidate(Passage(document, own), words, position + first))
            before, after = _kind(tokens, first - 1), _kind(tokens, last + 1)
            one.count += 1
            one.around.update([f"before {before}", f"after {after}"])
            if not before.startswith("word") and not after.startswith("word"):
                one.around["whole"] += 1
        position += len(tokens)
    return found


def features(candidate: Candidate, frequencies: Counter[str]) -> Features:
    words, count = candidate.words, candidate.count
    described: Features = {name: times / count for name, times in candidate.around.items()}
    return (
        described
        | {
            "bias": 1,
            f"{len(words)} words": 1,
            "count": math.log(count),
            "count, one word": math.log(count) * (len(words) == 1),
            "ever whole": bool(candidate.around["whole"]),
            "often whole": math.log1p(candidate.around["whole"]),
            "position": math.log(1 + candidate.position / 10),
            "common words": sum(math.log(frequencies[stem(word.lower())] or 1) for word in words) / len(words),
            "word length": min(sum(map(len, words)) / len(words), 12) / 6,
            "of": "of" in words,
            "capitals": all(word[0].isupper() for word in words),
            "acronym": any(word[1:].isupper() for word in words),
            "digits": any(word[0].isdigit() for word in words),
            "hyphen first": "-" in words[0] and len(words) > 1,
            "hyphen last": "-" in words[-1],
            f"first {_ending(words[0])}": len(words) > 1,
            f"last {_ending(words[-1])}": 1,
        }
        | {f"inner {_ending(word)}": 1 for word in words[1:-1]}
    )


def word_frequencies(found: dict[str, Candidate]) -> Counter[str]:
    return Counter({own.strip(): one.count for own, one in found.items() if len(one.words) == 1})


def _runs(tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
    for first in range(len(tokens)):
        may_join = False
        for last in range(first, min(first + _LONGEST, len(tokens))):
            if tokens[last].is_content:
                yield first, last
                may_join = may_join or last == first
            elif may_join and tokens[last].word == "of":
                may_join = False
            else:
                break


def _kind(tokens: Sequence[Token], position: int) -> str:
    if not 0 <= position < len(tokens):
        return "."
    word = tokens[position].word.lower()
    if tokens[position].is_content:
        return f"word {_ending(word)}{'-' * ('-' in word)}"
    if not word[0].isalnum():
        return word if word in ",(" else "."
    if word in ("of", "and", "to", "that", "we"):
        return word
    return "article" if word in _ARTICLES else "verb" if word in _VERBS else "other"


def _ending(word: str) -> str:
    """With no tagger, this stands for the part of speech."""
    return ending[0] if (ending := _ENDINGS.search(word.lower(), 2)) else "plain"
