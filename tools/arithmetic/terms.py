"""What speaks for an operand being the one that a part of a question means."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from quoth.documents.dates import dates
from quoth.documents.structure import structure
from quoth.models.t5 import Beam
from quoth.retrievers.terms import FUNCTION_WORDS
from quoth.tools.arithmetic.operands import MONTHS, ORDINALS, YEAR, Operand, Operands, tokens
from quoth.tools.arithmetic.plans import Part, Plan
from quoth.tools.arithmetic.series import SUMMARY, Series
from quoth.tools.calibration import Features
from quoth.tools.focus import foci
from quoth.tools.quantities.figures import figures
from quoth.tools.questions import is_negated

_UNTELLING = {*tokens(" ".join(FUNCTION_WORDS)), ",", ";", "(", ")"}
_TOTAL = {"total", "subtotal", "overall"}
_NOT_SO = re.compile(
    r"\b(?:if|goal|target|limit|plan\w*|would|should|miss\w+|fail\w*|attempt\w*|cancel\w*|stopp\w+|discontinu\w+)\b",
    re.I,
)
# In words: how fast a term's bearing on an operand fades.
_REACH, _CLOSE = 8, 3


class Term(NamedTuple):
    """An operand in one role. The names of its features begin with the role's kind."""

    operand: Operand
    features: Features


class Role:
    """One part of a plan, with the reader's `beams` for its question."""

    def __init__(self, plan: Plan, part: Part, operands: Operands, beams: Sequence[Beam]) -> None:
        self.plan, self.part, self._operands, self._index = plan, part, operands, operands.index
        self._replies = [(beam.text, math.exp(beam.log_probability)) for beam in beams]
        self._said = {unit: tokens(self._with_headers(unit)) for unit in operands.units}
        counts = Counter(term for said in self._said.values() for term in {*said})
        asked = {*tokens(part.words)} - _UNTELLING
        self.missing = len(asked - counts.keys()) / max(len(asked), 1)
        self._weights = {term: 1 / math.sqrt(counts[term]) for term in asked & counts.keys()}
        shared = {term for other in plan.parts if other != part for term in tokens(other.words)}
        self._own = {term: weight for term, weight in self._weights.items() if term not in shared} or self._weights
        self._theirs = dict.fromkeys((shared - asked - _UNTELLING) & counts.keys(), 1.0)
        names = {*tokens(" ".join(re.findall(r"(?<=\s)[A-Z]\w+", f" {part.words}")))}
        self._names = {term: weight for term, weight in self._weights.items() if term in names}
        self._focus = foci(tuple(self._index.texts), part.question)

    @property
    def abstains(self) -> float:
        return sum(chance for text, chance in self._replies if text.lower().startswith("unanswer"))

    def described(self, candidates: Sequence[Operand]) -> list[Features]:
        nearest = {term: min((_distance(one, term) for one in candidates), default=math.inf) for term in self._weights}
        found = [self._lexical(one, nearest) | self._setting(one) | self._voted(one) for one in candidates]
        for name in ("near", "own_near", "sentence", "voted"):
            best = max((features[name] for features in found), default=0)
            for features in found:
                features[f"{name}_best"] = float(features[name] == best > 0)
        return found

    def of_series(self, series: Series) -> Features:
        """How well its label, and the words round all of its members, cover the question's."""
        label = {*tokens(series.label)} - _UNTELLING
        common = set.intersection(*({term for side in one.distances for term in side} for one in series.members))
        return {
            series.kind: 1,
            "label": _share(self._weights, dict.fromkeys(label, 1.0)),
            "named": len(label & self._weights.keys()) / max(len(label), 1),
            "any_named": float(bool(label & self._weights.keys())),
            "common": _share(self._weights, dict.fromkeys(common, 1.0)),
            "size": math.log(len(series.members)),
        }

    def _lexical(self, one: Operand, nearest: dict[str, float]) -> Features:
        before, after = one.distances
        earlier = {
            term for unit in self._index.around(one.unit) if unit < one.unit for term in self._said.get(unit, ())
        }
        section = structure(self._index.texts[one.place.document]).section_at(one.place.span.start)
        wider = {*self._said[one.unit], *earlier, *tokens(section.title if section else "")}

        distances = {term: _distance(one, term) for term in (*self._weights, *self._theirs)}
        near = {term: math.exp(-distance / _REACH) for term, distance in distances.items()}
        within = {term: float(distance < math.inf) for term, distance in distances.items()}
        return {
            "near": _share(self._weights, near),
            "own_near": _share(self._own, near),
            "before": _share(self._own, {term: math.exp(-far / _CLOSE) for term, far in before.items()}),
            "after": _share(self._own, {term: math.exp(-far / _CLOSE) for term, far in after.items()}),
            "sentence": _share(self._weights, within),
            "own_sentence": _share(self._own, within),
            "wider": _share(self._weights, dict.fromkeys(wider, 1.0)),
            "nearest": _share(self._own, {t: float(distances[t] == far < math.inf) for t, far in nearest.items()}),
            "theirs": _share(self._theirs, near),
            "name_near": _share(self._names, near),
            "name_missing": float(bool(self._names)) - _share(self._names, within),
        }

    def _setting(self, one: Operand) -> Features:
        words, (before, after) = one.place.of(self._index.texts), one.distances
        asked, unit, focus = (
            {*tokens(self.part.words)},
            [*tokens(self.plan.unit), ""][0],
            self._focus[one.place.document],
        )
        own = {*tokens(words)}
        years, given = {*YEAR.findall(self.part.words)}, [t for t in (*before, *after) if YEAR.fullmatch(t)]
        row = structure(self._index.texts[one.place.document]).row_at(one.place.span.start)
        months = {MONTHS[day.month - 1][:3] for day in dates(f"in {self.part.words}", False) if day.month}
        has_unit = unit in own or after.get(unit, 9) < 3
        return {
            "bias": 1,
            "asked": float(bool({term for term in own if term[0].isdigit()} & asked)),
            "year": float(bool(YEAR.fullmatch(words))),
            "in_words": float(not re.search(r"\d", words)),
            "end": float(bool(one.whole)),
            "unit": float(has_unit),
            "other_share": float(("percent" in asked or unit == "percent") != (one.measure == "%")),
            "same_year": 0
            if not (years and given)
            else 1
            if min(given, key=lambda t: _distance(one, t)) in years
            else -1,
            "ordinal": self._under_ordinal(one),
            "named_cell": float(any(map(one.place.span.overlaps, focus.cells))),
            "barred": float(focus.bars(one.place.span)),
            "a_total": float(bool(_TOTAL & {term for term, far in before.items() if far < 4})),
            "not_so": float(bool(_NOT_SO.search(one.before[-40:])) and not _NOT_SO.search(self.part.words)),
            "negated": float(is_negated(one.before[-40:]) and not is_negated(self.part.words)),
            "inexact": float(bool(one.doubt)),
            "summary": float(bool(row and SUMMARY.match(row.texts[0])) and not SUMMARY.search(self.part.words)),
            "cell": float(bool(row)),
            "in_cell": _share(self._own, dict.fromkeys((*before, *after), 1.0)) if row else 0,
            "same_month": 0 if not (months and one.day_words) else 1 if months & {*tokens(one.day_words)} else -1,
            "exact_day": float(bool(one.day and one.day.day)),
        }

    def _under_ordinal(self, one: Operand) -> float:
        """1 if the question's "second visit" is the one that the text last spoke of, and -1 if that was another."""
        ordinals = {*ORDINALS.values()}
        for ordinal, noun in (pair for pair in pairwise(tokens(self.part.words)) if pair[0] in ordinals):
            said = [term for unit, own in self._said.items() if unit <= one.unit for term in own]
            if given := [first for first, second in pairwise(said) if second == noun and first in ordinals]:
                return 1 if given[-1] == ordinal else -1
        return 0

    def _voted(self, one: Operand) -> Features:
        """By the share of the reader's replies that give it."""
        words = one.place.of(self._index.texts)
        share = sum(chance for text, chance in self._replies if _gives(text, one, words))
        return {"voted": share, "voted_log": math.log(share + 0.003) / 3 + 2}

    def _with_headers(self, unit: int) -> str:
        document, span = self._index.units[unit]
        return structure(self._index.texts[document]).with_headers(span)


def _share(weights: dict[str, float], bearing: dict[str, float]) -> float:
    return sum(weight * bearing.get(term, 0) for term, weight in weights.items()) / (sum(weights.values()) or 1)


def _distance(one: Operand, term: str) -> float:
    return min(side.get(term, math.inf) for side in one.distances)


def _gives(reply: str, one: Operand, words: str) -> bool:
    if one.day:
        named = [day for day in dates(reply, False) if day.month]
        is_year = {str(one.day.year)} == {*YEAR.findall(reply)} and str(one.day.year) in words
        return words in reply or any(day[2:] == one.day[2:] for day in named) or (is_year and not named)
    if digits := re.search(r"\d+(?:[.,]\d+)*", words):
        return digits[0].replace(",", "") in re.findall(r"\d+(?:\.\d+)?", reply.replace(",", ""))
    return words.lower() in reply.lower() or any(figure.least == one.value > 0 for figure in figures(reply))
