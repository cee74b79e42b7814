"""A user's own labelled examples, each scored as its type asks."""

from collections.abc import Sequence
from functools import partial

from quoth.answers import NOT_STATED, Answer
from quoth.chains.llm.examples import typed
from quoth.documents.examples import Example
from quoth.evals import keyphrases, multispanqa, squad, verdicts
from quoth.evals.multispanqa import normalize
from quoth.evals.samples import Sample, sample_of, values_of
from quoth.evals.tallies import Tally, ratio
from quoth.evals.verdicts import Marked, said
from quoth.tools.quotes import Locator

HEADLINES = {
    "spans": ("exact_match_f1", "overlap_f1"),
    "verdict": ("accuracy",),
    "choice": ("accuracy",),
    "free": ("f1",),
    "keyphrases": ("macro_avg_f1@5_present",),
}


def sample(id: str, example: Example) -> Sample:
    """It is asked as it stands, so a type that the file leaves out is not taken from the labels."""
    known = typed(example)
    return sample_of(id, example, partial(_tally, known), known.type)


def listed(example: Example, values: Sequence[str] | None) -> Tally:
    """For spans and keyphrases."""
    if example.type == "keyphrases":
        return keyphrases.tally(example.document, example.answers, values or ())
    return multispanqa.tally(example.answers, values)


def _tally(example: Example, answer: Answer) -> Tally:
    values = values_of(answer)
    is_right = values is not None and set(map(_plain, values)) == set(map(_plain, example.answers))
    return ratio("right", is_right) | _by_type(example, answer, values)


def _by_type(example: Example, answer: Answer, values: list[str] | None) -> Tally:
    if example.type in ("spans", "keyphrases"):
        return listed(example, values)
    if example.type == "free":
        return squad.tally(example.answers, None if values is None else " ".join(values))
    label, given = next(iter(example.answers), NOT_STATED), said(answer)
    locator = Locator(example.document)
    evidence = [span for quote in example.evidence for span in locator.find_all(quote)]
    return verdicts.tally(Marked(answer, str(example.type), label.casefold(), given and given.casefold(), evidence))


def _plain(value: str) -> str:
    """An option such as "A" is no article."""
    return normalize(value) or value.casefold()
