"""The sentences of one record, ranked for a question: BM25 and a checklist's terms first, then the encoder."""

import math
import re
import threading
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from quoth.config import Settings
from quoth.documents.dates import orders
from quoth.documents.sentences import BULLET, MAX_SENTENCE_CHARACTERS, sentences
from quoth.documents.spans import Span, between
from quoth.documents.structure import structure
from quoth.documents.timeline import Timeline
from quoth.documents.windows import Passage
from quoth.errors import ConfigError
from quoth.models.vectors import Vectors, normed
from quoth.progress import counted
from quoth.retrievers.bm25 import BM25
from quoth.retrievers.screening import Screen
from quoth.retrievers.terms import query_terms, terms

if TYPE_CHECKING:
    from quoth.models.encoder import Encoder

# Beside a cosine, which for related sentences is 0.3 to 0.7.
_WORDS_WEIGHT, _TERMS_WEIGHT = 0.15, 0.3
_HEADING, _HEADING_PENALTY = re.compile(r"(?:[^\s:?☐☒☑\[(]+ ){0,5}[^\s:?☐☒☑\[(]*[^\W\d]:?|\S+"), 0.15
_NEAR_COPY = 0.93
_SHORT_RECORD, _SAMPLE = 200, 400
# In sentences. Of a shorter record, a checklist's questions together would pick most anyway.
_WORTH_SCREENING, _LIKELIEST = 10_000, 1000
_CHUNK, _BLOCK, _LONGEST_LIST = 4000, 1000, 15
_ITEM, _GOES_ON = re.compile(BULLET), re.compile(r"[;,](?: and| or)?$")
_FORM_ANSWER = re.compile(r"[☐☑☒□■_]|[\[(][ xX]?[\])]|(?i:yes|no|y|n|none|n/a)\b(?:$|[.,;]|\s+[-–(☐☒\[])")


class Hit(NamedTuple):
    """A sentence by its position in `RecordIndex.units`, with those of the terms that it holds."""

    unit: int
    score: float
    named: tuple[str, ...]


class RecordIndex:
    """Built once for all the questions on a record. A sentence that is repeated is indexed once."""

    def __init__(self, texts: Sequence[str], encoder: "Callable[[], Encoder | None]", settings: Settings) -> None:
        self.texts, self._encoder, self._candidates = texts, encoder, settings.encoder_candidates
        self.units = [Passage(number, span) for number, text in enumerate(texts) for span in units_of(text)]
        self.timeline = Timeline(self.units, texts, orders(texts, settings.date_order))
        copies: dict[str, list[int]] = defaultdict(list)
        layouts = list(map(structure, texts))
        for index, (document, span) in enumerate(self.units):
            copies[" ".join(layouts[document].with_headers(span).split())].append(index)
        self._distinct, self._copies = list(copies), list(copies.values())
        self._rows = np.zeros(len(self.units), dtype=int)
        for row, own in enumerate(self._copies):
            self._rows[own] = row
        self._bm25 = BM25(self._distinct)
        self._stems = [f" {' '.join(terms(text))} " for text in self._distinct]
        # A heading is close to any query on its subject, and says nothing.
        self._penalties = np.array([_HEADING_PENALTY * bool(_HEADING.fullmatch(text)) for text in self._distinct])
        self._vectors: dict[int, Vectors] = {}
        self._screen: Screen | None = None
        self._encoding, self._is_thorough = threading.Lock(), settings.thorough

    def search(
        self, query: str, wanted: Sequence[str] = (), allowed: Callable[[int], bool] = lambda unit: True
    ) -> Iterator[Hit]:
        """The allowed sentences, best first. Near copies of a better one, as in notes copied forward, come last."""
        scores = np.array(self._bm25.scores(query_terms(query)))
        scores *= _WORDS_WEIGHT / (scores.max() or 1)
        named, rarity = self._named(wanted)
        scores += _TERMS_WEIGHT * rarity - self._penalties
        ranked = np.zeros(len(scores), dtype=bool)
        if encoder := self._encoder():
            asked = _asked(encoder.encode([query, *wanted]))
            rows = self._likeliest(asked, scores, allowed, encoder)
            scores[rows] += self._likeness(rows, asked, encoder)
            ranked[rows] = True
        given: dict[tuple[str, ...], list[Vectors]] = defaultdict(list)
        postponed = []
        for row in np.lexsort((-scores, ~ranked)).tolist():
            if (unit := next(filter(allowed, self._copies[row]), None)) is None:
                continue
            hit = Hit(unit, float(scores[row]), tuple(named.get(row, ())))
            vector = self._vectors[row] if ranked[row] else None
            # The encoder hardly tells 3 weeks from 9, or a finding from its denial.
            alike = given[(*hit.named, *re.findall(r" (?:no|not|\d{1,2}(?= (?:week|month|day))) ", self._stems[row]))]
            if vector is not None and any(vector @ other > _NEAR_COPY for other in alike[-50:]):
                postponed.append(hit)
                continue
            alike += [] if vector is None else [vector]
            yield hit
        yield from postponed

    def ranks(self, query: str) -> Callable[[Passage], int]:
        """The place of a passage's best sentence in the search, from 0. The search is made when first needed."""

        @cache
        def places() -> dict[int, int]:
            hits = sorted(self.search(query), key=lambda hit: -hit.score)
            return {int(self._rows[hit.unit]): place for place, hit in enumerate(hits)}

        return lambda passage: min(
            (places()[self._rows[unit]] for unit in self.overlapping(passage)), default=len(places())
        )

    def vectors(self) -> Vectors:
        """A row for each sentence."""
        return np.array(self._encoded(list(range(len(self._distinct))), self._required_encoder()))[self._rows]

    def vector(self, text: str) -> Vectors:
        found: Vectors = self._required_encoder().encode([text])[0]
        return found

    def matches(self, query: str) -> tuple[Vectors, Vectors]:
        """For each sentence, its BM25 score and its cosine with `query`."""
        encoder = self._required_encoder()
        cosines = self._likeness(list(range(len(self._distinct))), _asked(encoder.encode([query])), encoder)
        return np.array(self._bm25.scores(query_terms(query)))[self._rows], cosines[self._rows]

    def overlapping(self, passage: Passage) -> list[int]:
        end = bisect_left(self.units, Passage(passage.document, Span(passage.span.end, 0)))
        return list(takewhile(lambda unit: self._touches(unit, passage), range(end - 1, -1, -1)))

    def _touches(self, unit: int, passage: Passage) -> bool:
        return self.units[unit].document == passage.document and self.units[unit].span.overlaps(passage.span)

    def around(self, unit: int) -> list[int]:
        """A sentence and its neighbours in the same document."""
        near = range(max(unit - 1, 0), min(unit + 2, len(self.units)))
        return [index for index in near if self.units[index].document == self.units[unit].document]

    def is_heading(self, unit: int) -> bool:
        """A few words with no full stop, or the line that dates a note."""
        text = " ".join(self.units[unit].of(self.texts).split())
        return bool(_HEADING.fullmatch(text)) or (len(text) < 40 and self.timeline.dating(unit) == [unit])

    def lead_in(self, unit: int) -> int | None:
        """For an item of a list, the sentence that opens the list, such as "This does not apply to:"."""
        for index in range(unit, max(unit - _LONGEST_LIST, 0), -1):
            before = self.units[index - 1].of(self.texts)
            is_item = _ITEM.match(self.units[index].of(self.texts)) or _GOES_ON.search(before[-10:])
            if not is_item or self.units[index - 1].document != self.units[unit].document:
                break
            if before.endswith(":"):
                return index - 1
        return None

    @cached_property
    def _holding(self) -> dict[str, list[int]]:
        """The rows of each stem."""
        found: dict[str, list[int]] = defaultdict(list)
        for row, stems in enumerate(self._stems):
            for stem in set(stems.split()):
                found[stem].append(row)
        return found

    def _named(self, wanted: Sequence[str]) -> tuple[dict[int, list[str]], Vectors]:
        """A term counts only as a whole phrase, and for more the fewer sentences hold it."""
        named: dict[int, list[str]] = defaultdict(list)
        rarity = np.zeros(len(self._stems), dtype=np.float32)
        for term in wanted:
            phrase = f" {' '.join(terms(term))} "
            holding = min((self._holding.get(stem, ()) for stem in phrase.split()), key=len, default=())
            rows = [row for row in holding if phrase in self._stems[row]]
            for row in rows:
                named[row].append(term)
            if rows:
                worth = 1 - math.log(len(rows)) / (2 * math.log(len(self._stems) + 1))
                rarity[rows] = np.maximum(rarity[rows], worth)
        for row, held in named.items():
            rarity[row] += 0.15 * min(len(held) - 1, 3)
        return named, rarity

    def _likeliest(
        self, asked: Vectors, scores: Vectors, allowed: Callable[[int], bool], encoder: "Encoder"
    ) -> list[int]:
        """The rows that the encoder ranks: all, or in a long record those that a screen picks."""
        is_long = len(self._distinct) > _WORTH_SCREENING and not self._is_thorough
        count = min(self._candidates, _LIKELIEST) if is_long else self._candidates
        if len(self._distinct) <= count:
            return list(range(len(self._distinct)))
        with self._encoding:
            self._screen = self._screen or Screen(self._distinct, encoder.encode)
        return self._screen.best(asked, scores, count, lambda row: any(map(allowed, self._copies[row])))

    def _likeness(self, rows: list[int], asked: Vectors, encoder: "Encoder") -> Vectors:
        """Cosines with what is `asked`.

        All sentences of a record are somewhat alike, which drowns the one that differs, so their mean is taken out. A
        short record's mean is mostly its own subject, and counts for little. After a screen, a sample gives the mean.
        """
        total = len(self._distinct)
        sample = list(range(0, total, 1 if len(rows) == total else max(total // _SAMPLE, 1)))
        mean = sum(block.sum(axis=0) for block in self._blocks(sample, encoder)) / len(sample)
        mean *= total / (total + _SHORT_RECORD)
        centred = normed(asked - mean)
        return np.concatenate([[], *(normed(block - mean) @ centred for block in self._blocks(rows, encoder))])

    def _blocks(self, rows: list[int], encoder: "Encoder") -> Iterator[Vectors]:
        """Several questions search at once, and each would otherwise hold copies of all the vectors."""
        vectors = self._encoded(rows, encoder)
        return (np.array(vectors[start : start + _BLOCK]) for start in range(0, len(vectors), _BLOCK))

    def _required_encoder(self) -> "Encoder":
        if not (encoder := self._encoder()):
            raise ConfigError("encoder: learned verdicts need the sentence encoder; set encoder_candidates above 0.")
        return encoder

    def _encoded(self, rows: list[int], encoder: "Encoder") -> list[Vectors]:
        with self._encoding:
            new = [row for row in rows if row not in self._vectors]
            chunks = [new[start : start + _CHUNK] for start in range(0, len(new), _CHUNK)]
            for chunk in counted(chunks, len(chunks), "Indexing the record") if len(chunks) > 1 else chunks:
                self._vectors.update(zip(chunk, encoder.encode([self._distinct[row] for row in chunk]), strict=True))
        return [self._vectors[row] for row in rows]


def _asked(vectors: Vectors) -> Vectors:
    """The query, which is the first row, and its terms together."""
    return normed(vectors[0] + (normed(vectors[1:].mean(axis=0)) if len(vectors) > 1 else 0))


def units_of(text: str) -> list[Span]:
    """Sentences and rows, with a form's question and its answer as one."""
    units: list[Span] = []
    for span in _with_whole_rows(text):
        if units and _answers(text, units[-1], span):
            span = Span(units.pop().start, span.end)
        units.append(span)
    return units


def _with_whole_rows(text: str) -> list[Span]:
    """The sentences, except that a row is one however many it holds."""
    rows = [
        row.span.stripped(text)
        for row in structure(text).rows
        if row.span.end - row.span.start <= MAX_SENTENCE_CHARACTERS
    ]
    others = (one.shifted(part.start) for part in between(Span(0, len(text)), rows) for one in sentences(part.of(text)))
    return sorted([*filter(lambda row: row.start < row.end, rows), *others])


def _answers(text: str, asking: Span, span: Span) -> bool:
    gap, mark = text[asking.end : span.start], text[asking.end - 1]
    if "\n" not in gap and text.endswith("....", 0, asking.end):
        return True
    if mark not in "?:" or gap.count("\n") > 1:
        return False
    if "\n" not in gap:
        return bool(_FORM_ANSWER.match(span.of(text)))
    return bool(re.fullmatch(r"(?:\W*[xX]?\W*\b(?:yes|no|none|n/a)\b)+\W*[xX]?\W*", span.of(text)[:80], re.IGNORECASE))
