"""A second look, by the same T5, at the values that it found. Regressions weigh what it says against the first.

Asked a question, T5 gives the nearest thing to an answer that the passage has. Shown one sentence and asked whether
it entails that answer, it is stricter. This follows Chen, Choi and Durrett, "Can NLI Models Verify QA Systems'
Predictions?" (2021), but a template joins the question and the answer, and the sentence is not rewritten.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import regex

from quoth.documents.sentences import BULLET, around, index_at, sentences
from quoth.documents.spans import Span
from quoth.documents.windows import Passage
from quoth.models.t5 import T5
from quoth.prompts import Prompt
from quoth.retrievers.terms import content_terms
from quoth.tools.calibration import Calibrator, Features, log_odds
from quoth.tools.questions import expected_number, is_bare, owners
from quoth.tools.reader.edges import trimmed
from quoth.tools.reader.enumerations import NAME, name_ending
from quoth.tools.reader.query import Query
from quoth.tools.reader.spans import Extraction
from quoth.tools.reader.stand_ins import masked, stand_ins
from quoth.tools.reader.view import as_question, plain

_HYPOTHESIS = 'The answer to "{question}" is {value}.'
OPTIONS = ("yes", "it is not possible to tell", "no")
# T5 cannot say whether "Pike and Ferrell" is one name, but it knows whether to go on with "is" or with "are".
_SUBJECT, _VERBS = "Write a sentence about {}.", ("is", "are")
_AND = regex.compile(rf"\s+and\s+(?:the\s+)?{NAME}")
# A check costs about an eighth of the first look. So beside the best value it is spent only on the few that T5
# hardly named, and not at all on a passage that plainly has no answer.
_RARE, _MOST_RARE, _HOPELESS = 0.02, 2, 0.03
_DEPENDENT = regex.compile(rf"(?:He|She|It|They)\b|{BULLET}")
_REACH = 6  # in sentences
_FEW_TERMS = 3
_PARAGRAPH = 500  # in characters


class Check:
    """What is asked about one window's values, and once `run` has asked it, what follows."""

    def __init__(self, query: Query, first: Extraction, prompt: Prompt, *, is_skipped: bool) -> None:
        self.first, self._query, self._passage = first, query, first.window.passage
        # The best is the one that T5 itself names most. The first look may rank its neighbour in a list above it.
        self._best, *self._further = sorted(first.values, key=lambda place: -round(first.window.probability(place), 1))
        self._text, self._asked = self._passage.of(query.texts), content_terms(query.question)
        self._sentences, self._names = sentences(self._text), stand_ins(self._text, query.question)
        rare = [place for place in self._further if first.window.probability(place) < _RARE]
        wanted = [self._best, *rare[:_MOST_RARE]] if first.answerable > _HOPELESS and not is_skipped else []
        self.entailments = {place: self._entailment(prompt, place) for place in wanted}
        self.pairs = {pair: masked(plain(pair.of(query.texts)), self._names) for pair in self._pairs() if wanted}
        # Log odds: that its sentence entails a value, and that a pair of names is singular.
        self.entailed: dict[Passage, float] = {}
        self.singular: dict[Passage, float] = {}

    def prompts(self) -> list[str]:
        return [*self.entailments.values(), *(_SUBJECT.format(words) for words in self.pairs.values() for _ in _VERBS)]

    def passage_features(self) -> Features:
        """One sentence seldom settles a long question or a long passage, so there the check has less `weight`."""
        premise, first = self._premise(self._best).of(self._text), log_odds(self.first.answerable)
        brevity = _FEW_TERMS / max(len(self._asked), _FEW_TERMS)
        weight = brevity * math.sqrt(len(premise) / len(self._text))
        elsewhere = (self._asked & content_terms(self._text)) - content_terms(premise)
        return {
            "bias": 1,
            "first": first,
            "bare": is_bare(self._query.question),
            "weight": weight,
            "first_weighted": weight * first,
            "entailed": weight * self.entailed[self._best] / 3,
            "asked_elsewhere": weight * len(elsewhere) / max(len(self._asked), 1),
            "other_owner": brevity * bool(elsewhere & owners(self._query.question)),
        }

    def value_features(self) -> dict[Passage, Features]:
        """For each value but the best. Those of its check come again, named for how many values are wanted."""
        number, sure = expected_number(self._query.question), self.first.window.probability(self._best) ** 4
        found = {}
        for place in self._further:
            found[place] = {
                number: 1,
                "first": log_odds(self.first.values[place]),
                "same_sentence": self._premise(place) == self._premise(self._best),
            }
            if (entailed := self.entailed.get(place)) is not None:
                behind = (self.entailed[self._best] - entailed) / 3
                own = {
                    "checked": 1,
                    "entailed": entailed / 3,
                    "behind": behind,
                    "sure": sure,
                    "behind_sure": behind * sure,
                }
                found[place] |= own | {f"{name}@{number}": value for name, value in own.items()}
        return found

    def pair_features(self) -> dict[Passage, Features]:
        """What tells one name that holds "and" from two names."""
        return {
            pair: {
                "bias": 1,
                "singular": singular,
                expected_number(self._query.question): 1,
                "one_value": sum(pair.span.overlaps(place.span) for place in self.first.values) == 1,
            }
            for pair, singular in self.singular.items()
        }

    def revised(self, calibrator: Calibrator) -> Extraction:
        if not self.entailed:
            return self.first
        chances = {place: calibrator.chance("checked_value", own) for place, own in self.value_features().items()}
        dropped = {place: chance for place, chance in chances.items() if chance <= self.first.window.least_chance()}
        values = {place: chances.get(place, old) for place, old in self.first.values.items() if place not in dropped}
        for pair, features in self.pair_features().items():
            values = _joined(values, pair) if calibrator.chance("one_name", features) > 0.5 else values
        length = max(len(self._text) / _PARAGRAPH, 1)
        outcome = {"dropped": sum(dropped.values()), "length": math.log(length)}
        answerable = calibrator.chance("checked_answerable", self.passage_features())
        return replace(self.first, values=values, answerable=answerable, outcome=outcome)

    def _entailment(self, prompt: Prompt, place: Passage) -> str:
        premise = self._query.view(place._replace(span=self._premise(place).shifted(self._passage.span.start)))
        return masked(entailment(prompt, premise, self._query.question, place.of(self._query.texts)), self._names)

    def _pairs(self) -> Iterator[Passage]:
        """Each two names around an "and" at which a value ends or begins."""
        text = self._query.texts[self._passage.document]
        for second in _AND.finditer(text, *self._passage.span):
            if first := name_ending(text, second.start()):
                pair = trimmed(text, Span(first.start, second.end()))
                parts = [place.span for place in self.first.values if place.span.overlaps(pair)]
                if parts and not any(part.start < first.end < part.end for part in parts):
                    yield Passage(self._passage.document, pair)

    def _premise(self, place: Passage) -> Span:
        """The sentence of `place`, in the passage. One that cannot stand alone, as "Phone: 555-0100", "She left"
        or an item of a list, begins at the nearest one before it that has another of the question's terms."""
        own = around(self._sentences, place.span.shifted(-self._passage.span.start))
        said, index = content_terms(own.of(self._text)), index_at(self._sentences, own.start)
        if _DEPENDENT.match(self._text, own.start) or said <= self._asked | content_terms(place.of(self._query.texts)):
            for earlier in reversed(self._sentences[max(index - _REACH, 0) : index]):
                if (self._asked - said) & content_terms(earlier.of(self._text)):
                    return Span(earlier.start, own.end)
        return own


def entailment(prompt: Prompt, premise: str, question: str, value: str) -> str:
    """The prompt that asks whether `premise` gives `value` for the answer."""
    hypothesis = _HYPOTHESIS.format(question=as_question(question, premise), value=plain(value))
    return prompt.fill("verdict", document=premise, question=hypothesis)


def run(checks: Sequence[Check], model: T5) -> None:
    """Put the prompts of all `checks` to the model together."""
    asked = [(check, place, prompt) for check in checks for place, prompt in check.entailments.items()]
    for (check, place, _), (yes, *_) in zip(asked, model.choose([one for *_, one in asked], OPTIONS), strict=True):
        check.entailed[place] = log_odds(yes)
    pairs = [(check, pair, words) for check in checks for pair, words in check.pairs.items()]
    prompts = [_SUBJECT.format(words) for *_, words in pairs]
    scores = (model.score(prompts, [f"{words} {verb}" for *_, words in pairs]) for verb in _VERBS)
    for (check, pair, _), singular, plural in zip(pairs, *scores, strict=True):
        check.singular[pair] = singular - plural


def _joined(values: dict[Passage, float], pair: Passage) -> dict[Passage, float]:
    """`values`, with those that overlap `pair` as one, in the place and with the chance of the first."""
    edges = [edge for place in (pair, *values) if place.span.overlaps(pair.span) for edge in place.span]
    whole, joined = pair._replace(span=Span(min(edges), max(edges))), dict[Passage, float]()
    for place, chance in values.items():
        joined.setdefault(whole if place.span.overlaps(pair.span) else place, chance)
    return joined
