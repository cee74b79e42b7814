"""A choice among options, by the chance that T5 gives to each option's letter."""

from collections.abc import Sequence
from itertools import islice

from quoth.checklists.brief import Part
from quoth.tools.judge.case import Case
from quoth.tools.judge.verdicts import Verdict
from quoth.tools.quotes import locate
from quoth.tools.reader.calibration import Calibration, Features, log_odds
from quoth.tools.reader.view import as_question, plain

_LETTERS = "ABCDEFGHIJ"
_PASSAGE_TOKENS, _WINDOW_TOKENS = 450, 500
_PLAIN = 0.95


def choose(case: Case, calibration: Calibration) -> Verdict:
    value, features, evidence, against = read_choice(case)
    chance = calibration.chance("choice", features)
    return Verdict(value, chance, evidence, against) if chance > 0.3 else Verdict(None, 1 - chance, evidence)


def read_choice(case: Case) -> tuple[str, Features, list[int], list[int]]:
    """The likeliest option, what tells whether it is right, and the sentences for and against it."""
    query, terms = case.query, case.brief.terms
    best = [hit.unit for hit in islice(case.search(Part(query.topic, (*terms, *query.choices))), 5)]
    if case.thorough and not case.fits:
        windows = list(case.windows(_WINDOW_TOKENS))
        shown = [case.show(window, query.question) for window in windows]
        said = [max(_chances(case, text, query.choices)[:-1]) for text in shown]
        inside = set(windows[said.index(max(said))])
        best[2:2] = islice((hit.unit for hit in case.search(Part(query.topic, terms)) if hit.unit in inside), 2)
    passage = case.show(case.units if case.fits else case.gathered(best, _PASSAGE_TOKENS), query.question)
    options = list(query.choices)
    while len(options) >= len(_LETTERS):
        group, options = options[: len(_LETTERS) - 1], options[len(_LETTERS) - 1 :]
        options.append(max(zip(_chances(case, passage, group), group, strict=False))[1])
    *chances, unstated = _chances(case, passage, options)
    chance, value = max(zip(chances, options, strict=True))
    alone = {unit: _chances(case, case.show([unit], query.question), options) for unit in best[:3]}
    place = options.index(value)
    evidence = sorted(alone, key=lambda unit: -alone[unit][place])
    against = [
        unit
        for unit in evidence[1:]
        for option, other in zip(options, alone[unit], strict=False)
        if option != value and other > _PLAIN and locate(option, case.raw(unit))
    ]
    [borne_out] = case.weigh([(passage, f"{as_question(query.question, passage)} {value}.")])
    features = {"bias": 1, "option": log_odds(chance), "borne_out": log_odds(borne_out.yes)}
    supporting = evidence[:1] + [unit for unit in evidence[1:] if alone[unit][place] > 0.5]
    return value, features | {"unstated": log_odds(unstated)}, supporting, against[:1]


def _chances(case: Case, text: str, options: Sequence[str]) -> list[float]:
    """One for each option, and last that the text does not say."""
    if not text:
        return [0.0] * len(options) + [1.0]
    offered = [*map(plain, options), case.prompt.fill("unstated")]
    listed = "\n".join(f"{letter}). {option}" for letter, option in zip(_LETTERS, offered, strict=False))
    prompt = case.prompt.fill("choice", document=text, question=as_question(case.query.question, text), choices=listed)
    return case.choose([prompt], _LETTERS[: len(offered)])[0]
