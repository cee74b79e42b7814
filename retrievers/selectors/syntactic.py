"""Examples whose questions have the same form as the one asked. English only."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from quoth.retrievers.selectors.base import ExampleSelector, Ranker
from quoth.retrievers.selectors.lexical import tfidf
from quoth.retrievers.terms import FUNCTION_WORDS, stem, words

_ASKING = ("who", "whom", "whose", "what", "which", "when", "where", "why", "how")
_AUXILIARIES = frozenset(
    "is are was were do does did has have had can could may might must shall should will would".split()
)
_PREPOSITIONS = frozenset("in on at by for from to of with during under since until after before about".split())
_NOUNS = {
    stem(noun): kind
    for kind, nouns in {
        "person": "person people individual man men woman women author writer doctor physician surgeon nurse patient "
        "president king queen leader founder owner artist actor singer player scientist official employee tenant",
        "time": "year month day date time century decade period era season deadline",
        "place": "place city town village country nation state county region area continent island river street "
        "location address site building hospital",
        "amount": "number percentage percent proportion share amount price cost fee rate size age dose length height "
        "weight distance population temperature",
        "reason": "reason cause purpose",
    }.items()
    for noun in nouns.split()
}
_BY_WORD = {"who": "person", "whom": "person", "whose": "person", "when": "time", "where": "place", "why": "reason"}
_MOST_MODIFIERS = 3


class OpeningWordsExampleSelector(ExampleSelector):
    """The paper's rule: at random among the questions that open with the same word, such as "who" or "what"."""

    def fit(self, questions: Sequence[str]) -> Ranker:
        openings = [_opening(question) for question in questions]

        def rank(question: str) -> list[int]:
            own = _opening(question)
            return sorted(self.shuffled(range(len(questions)), question), key=lambda other: openings[other] != own)

        return rank


class SyntacticExampleSelector(ExampleSelector):
    """Questions that ask for the same kind of thing, and among them those with the most similar clauses.

    "What individuals signed?" asks who, and "When it rains, what is closed?" does not ask when.
    """

    def fit(self, questions: Sequence[str]) -> Ranker:
        kinds, by_shape = [asks_for(question) for question in questions], tfidf([*map(_shape, questions)], _shape)

        def rank(question: str) -> list[int]:
            own = asks_for(question)
            return sorted(by_shape(question), key=lambda other: kinds[other] != own)

        return rank


def asks_for(question: str) -> str:
    """One of person, time, place, amount, reason, manner, truth and thing."""
    asked = _main_clause(question)
    if asked and asked[0] in _AUXILIARIES and not {"what", "which"} & set(asked):
        return "truth"
    places = [place for place, word in enumerate(asked) if word in _ASKING]
    if not places:
        return _named(asked[1:])
    # A question word that is not at the front is at the end, and any before it begins a relative clause.
    word, *rest = asked[places[0] if _PREPOSITIONS.issuperset(asked[: places[0]]) else places[-1] :]
    if word == "how":
        return "manner" if not rest or rest[0] in _AUXILIARIES | {"to"} else "amount"
    return _BY_WORD.get(word) or _named(rest)


def _main_clause(question: str) -> list[str]:
    """The last clause that opens as a question does, unless it is an aside such as ", who signed,"."""
    clauses = [found for clause in re.split(r"[,;:]\s|\.\s+(?=[A-Z])", question) if (found := words(clause))]

    def opens(clause: list[str]) -> bool:
        return clause[0] in _ASKING or (clause[0] in _PREPOSITIONS and bool(set(clause[1:2]) & set(_ASKING)))

    asking = [clause for clause in clauses if opens(clause)]
    if asking and asking[0] is clauses[0] and (clauses[0][0] != "when" or _AUXILIARIES & set(clauses[0][1:2])):
        return clauses[0]
    if clauses and (opens(clauses[-1]) or (clauses[-1][0] in _AUXILIARIES and not asking[1:])):
        return clauses[-1]
    return asking[-1] if asking and asking[-1] is not clauses[0] else words(question)


def _named(following: Sequence[str]) -> str:
    """The kind of the noun in "what year" or "what is the price of"."""
    phrase = re.sub(r"^(?:(?:is|are|was|were|s) )?(?:(?:the|a|an) )?(?:names? of (?:the )?)?", "", " ".join(following))
    kind = "thing"
    for word in phrase.split()[: _MOST_MODIFIERS + 1]:
        if word in FUNCTION_WORDS:
            break
        kind = _NOUNS.get(stem(word), kind)
    return kind


def _opening(question: str) -> str:
    first = next(iter(words(question)), "")
    return first if first in _ASKING else "other"


def _shape(question: str) -> list[str]:
    """Pairs of neighbours, once each run of words of substance has become a blank."""
    marked = (word if word in FUNCTION_WORDS else "_ed" if word.endswith("ed") else "_" for word in words(question))
    return [" ".join(pair) for pair in pairwise(["^", *(word for word, _ in groupby(marked)), "$"])]
