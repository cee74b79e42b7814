"""What a run of learning found: before and after on the held-out examples, and the likeliest label mistakes."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pydantic import BaseModel, Field

from quoth.answers import AnswerType
from quoth.documents.examples import Example
from quoth.evals import bootstrap, custom
from quoth.evals.tallies import summed, total
from quoth.learning.labels import by_document
from quoth.learning.routing import RoutingResult
from quoth.learning.scores import Band, Change, Mistake, bands
from quoth.learning.verdicts.results import VerdictResult
from quoth.models.learned import Group
from quoth.tools.feedback import mark
from quoth.tools.findings import Finding
from quoth.tools.keyphrases.presence import half_of

# The first score of a type decides whether the tuned model is used.
SCORES: dict[AnswerType, tuple[str, ...]] = {
    "spans": ("exact_match_f1", "overlap_f1"),
    "keyphrases": ("macro_avg_f1@5_present", "macro_avg_f1@M_present", "macro_avg_f1@5_absent"),
}
_BANDS = 4
_MISTAKES = 20


class Outcome(NamedTuple):
    example: Example
    before: Sequence[str]
    after: Finding


class Result(BaseModel):
    """For one type. `confident_half` is its first score on the half of the examples with the highest confidence."""

    used: bool
    examples: int
    documents: int
    scores: dict[str, Change]
    confident_half: float
    calibration: list[Band]


class Kept(BaseModel):
    """Of some general questions of one kind, how many were answered rightly."""

    questions: int
    before: int
    after: int


class Report(BaseModel):
    """`kept_earlier`: nothing got better, so the model that the folder already held is still there."""

    base_model: str
    examples: int
    trained_on: int = 0
    passes: float = 0
    planned_passes: int = 0
    minutes: float = 0
    results: dict[AnswerType, Result] = Field(default_factory=dict)
    verdicts: dict[Group, VerdictResult] = Field(default_factory=dict)
    routing: RoutingResult | None = None
    general: dict[str, Kept] = Field(default_factory=dict)
    mistakes: list[Mistake] = Field(default_factory=list)
    warnings: list[str]
    losses: list[float] = Field(default_factory=list)
    kept_earlier: bool = False
    page: str = ""

    @property
    def used(self) -> bool:
        """Whether anything was learned that changes the answers with `learned`."""
        return any(one.used for one in (*self.results.values(), *self.verdicts.values(), self.routing) if one)


def result(kind: AnswerType, outcomes: Sequence[Outcome]) -> Result:
    said = {one.example: (one.before, one.after.values) for one in outcomes}
    groups, columns = by_document(list(said)), {name: [name] for name in SCORES[kind]}
    weights = bootstrap.draws(len(groups))
    before, after = (
        bootstrap.resampled([summed(custom.listed(e, said[e][when]) for e in own) for own in groups], weights, columns)
        for when in (0, 1)
    )
    scores = {name: Change.of(before[name], after[name]) for name in columns}
    half = sorted(outcomes, key=lambda one: -(one.after.confidence or 0))[: (len(outcomes) + 1) // 2]
    return Result(
        used=scores[SCORES[kind][0]].difference.value > 1e-9,
        examples=len(outcomes),
        documents=len(groups),
        scores=scores,
        confident_half=total(custom.listed(one.example, one.after.values) for one in half)[SCORES[kind][0]],
        calibration=bands(
            ((c, _share_right(one)) for one in outcomes if (c := one.after.confidence) is not None), _BANDS
        ),
    )


def kept(outcomes: Sequence[Outcome]) -> dict[str, Kept]:
    """Whether the reader still gives one answer where there is one, and none where there is none."""
    found = {}
    for name, size in (("not_found", 0), ("single answer", 1)):
        if own := [one for one in outcomes if len(one.example.answers) == size]:
            before = sum(_is_right(one.example, one.before) for one in own)
            after = sum(_is_right(one.example, one.after.values) for one in own)
            found[name] = Kept(questions=len(own), before=before, after=after)
    return found


def mistakes(answered: Iterable[tuple[str, Example, Sequence[str], float]]) -> list[Mistake]:
    """Where a model that had not seen the example is surest of something else, worst first."""
    scored = []
    for place, example, values, confidence in answered:
        labels, said = (_quotable(example, own) for own in (example.answers, values))
        marks = mark(said, labels, by_stems=example.type == "keyphrases")
        if wrong := len(marks["incorrect"]) + len(marks["missed"]):
            found = Mistake(place=place, question=example.question, labels=labels, said=said, confidence=confidence)
            # A model that finds nothing has more often missed the answer than caught a mistake.
            scored.append(((1 if said else 0.5) * confidence * wrong / (wrong + 2 * len(marks["correct"])), found))
    return [found for _, found in sorted(scored, key=lambda pair: -pair[0])[:_MISTAKES]]


def _share_right(outcome: Outcome) -> float:
    if outcome.example.type == "keyphrases":
        return total([custom.listed(outcome.example, outcome.after.values)])["macro_avg_p@M_present"]
    return _is_right(outcome.example, outcome.after.values)


def _is_right(example: Example, values: Sequence[str]) -> bool:
    marks = mark(values, example.answers)
    return not marks["incorrect"] and not marks["missed"]


def _quotable(example: Example, values: Sequence[str]) -> list[str]:
    return half_of(values, example.document, "present") if example.type == "keyphrases" else list(values)
