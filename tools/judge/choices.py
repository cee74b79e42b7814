"""A choice among options, by the chance that T5 gives to each option's letter."""

from itertools import islice

from quoth.checklists.brief import Part
from quoth.tools.calibration import Features, log_odds
from quoth.tools.judge.inquiry import Inquiry
from quoth.tools.judge.verdicts import Verdict
from quoth.tools.judge.verifier import LETTERS
from quoth.tools.quotes import locate
from quoth.tools.reader.view import as_question

_PASSAGE_TOKENS = 450
_PLAIN = 0.95


def choose(inquiry: Inquiry) -> Verdict:
    value, features, evidence, against = read_choice(inquiry)
    chance = inquiry.calibrator.chance("choice", features)
    return Verdict(value, chance, evidence, against) if chance > 0.3 else Verdict(None, 1 - chance, evidence)


def read_choice(inquiry: Inquiry) -> tuple[str, Features, list[int], list[int]]:
    """The likeliest option, what tells whether it is right, and the sentences for and against it."""
    query, terms, premises, verifier = inquiry.query, inquiry.brief.terms, inquiry.premises, inquiry.verifier
    best = [hit.unit for hit in islice(inquiry.search(Part(query.topic, (*terms, *query.choices))), 5)]
    if inquiry.selection.is_thorough and not inquiry.fits:
        runs = inquiry.runs()
        shown = [premises.show(run, query.question) for run in runs]
        said = [max(verifier.choose(text, query.question, query.choices)[:-1]) for text in shown]
        inside = runs[said.index(max(said))]
        best[2:2] = islice((hit.unit for hit in inquiry.search(Part(query.topic, terms)) if hit.unit in inside), 2)
    units = inquiry.selection.units if inquiry.fits else inquiry.gathered(best, _PASSAGE_TOKENS)
    passage = premises.show(units, query.question)
    options = list(query.choices)
    while len(options) >= len(LETTERS):
        group, options = options[: len(LETTERS) - 1], options[len(LETTERS) - 1 :]
        options.append(max(zip(verifier.choose(passage, query.question, group), group, strict=False))[1])
    *chances, unstated = verifier.choose(passage, query.question, options)
    likeliest, value = max(zip(chances, options, strict=True))
    alone = {unit: verifier.choose(premises.show([unit], query.question), query.question, options) for unit in best[:3]}
    place = options.index(value)
    evidence = sorted(alone, key=lambda unit: -alone[unit][place])
    against = [
        unit
        for unit in evidence[1:]
        for option, other in zip(options, alone[unit], strict=False)
        if option != value and other > _PLAIN and locate(option, inquiry.selection.text(unit))
    ]
    [borne_out] = verifier.verify([(passage, f"{as_question(query.question, passage)} {value}.")])
    features = {"option": log_odds(likeliest), "borne_out": log_odds(borne_out.yes), "unstated": log_odds(unstated)}
    supporting = evidence[:1] + [unit for unit in evidence[1:] if alone[unit][place] > 0.5]
    return value, {"bias": 1} | features, supporting, against[:1]
