"""Score held-out answers of any type for the report."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from sklearn.metrics import confusion_matrix

from quoth.answers import NOT_STATED
from quoth.documents.examples import Example
from quoth.evals import bootstrap, custom
from quoth.evals.tallies import Tally, rated, ratio, summed, total
from quoth.learning.labels import by_document, by_question, key_of
from quoth.learning.report import Bin, ByQuestion, Change, Mistake, Result, Retention, VerdictResult
from quoth.learning.verdicts.labels import JUDGED_TYPES, label_of
from quoth.tools.feedback import mark
from quoth.tools.judge.learned.precision import Acceptance
from quoth.tools.keyphrases.presence import half_of

_SCORES = {
    "spans": ("exact_match_f1", "overlap_f1"),
    "keyphrases": ("macro_avg_f1@5_present", "macro_avg_f1@M_present", "macro_avg_f1@5_absent"),
}
_MISTAKES, _SURE_VERDICT = 20, 0.8
_FEWEST_OF_A_QUESTION, _MOST_LABELS, _CURVE_POINTS, _OTHER = 3, 10, 50, "(other)"


class Answered(NamedTuple):
    """The values from a model that was not trained on `example`, and from the unlearned one if it was asked.

    A verdict is one value, which may be NOT_STATED. `evidence` is the average precision of its evidence.
    """

    example: Example
    before: Sequence[str] | None
    after: Sequence[str]
    confidence: float | None = None
    evidence: float | None = None

    @property
    def is_right(self) -> bool:
        return not _errors(self.example, self.after)[0]


def result(answers: Sequence[Answered], bins: int = 4) -> Result:
    """Of one type, or of verdicts and choices."""
    scores = changes(answers)
    first = next(iter(scores))
    half = sorted(answers, key=lambda one: -(one.confidence or 0))[: (len(answers) + 1) // 2]
    return Result(
        used=scores[first].difference.value > 1e-9,
        examples=len(answers),
        documents=len(by_document([one.example for one in answers])),
        scores=scores,
        confident_half=total(_tally(one.example, one.after) for one in half)[first],
        calibration=_reliability(answers, bins),
    )


def changes(answers: Sequence[Answered]) -> dict[str, Change]:
    """By a paired bootstrap over documents, on the examples that both models answered."""
    pairs = {one.example: (one.before, one.after) for one in answers if one.before is not None}
    documents = by_document(list(pairs))
    columns = {name: [name] for name in _SCORES.get(str(answers[0].example.type), ["accuracy"])}
    draws = bootstrap.draws(len(documents))
    before, after = (
        bootstrap.resampled([summed(_tally(e, pairs[e][side]) for e in own) for own in documents], draws, columns)
        for side in (0, 1)
    )
    estimate = bootstrap.estimate
    return {
        n: Change(before=estimate(before[n]), after=estimate(after[n]), difference=estimate(after[n] - before[n]))
        for n in columns
    }


def verdict_result(
    answers: Sequence[Answered], model: str, losses: Mapping[str, float], chosen: Acceptance | None, *, recurs: bool
) -> VerdictResult:
    shared, questions = result(answers, bins=10), by_question(answers, lambda one: one.example).values()
    change = shared.scores["accuracy"]
    # Only a learned model can hold a precision, so then it need only be as good.
    shared.used |= bool(chosen) and change.difference.value > -1e-9
    surest = np.array([one.is_right for one in sorted(answers, key=lambda one: -(one.confidence or 0))])
    counts = np.unique(np.ceil(np.linspace(0, len(answers), _CURVE_POINTS + 1)[1:]).astype(int)).tolist()
    rows = [_of_question(own) for own in questions if len(own) >= _FEWEST_OF_A_QUESTION]
    return VerdictResult(
        **dict(shared),
        model=model,
        candidates={name: round(loss, 3) for name, loss in losses.items()},
        compared=sum(one.before is not None for one in answers),
        change=change,
        accuracy=changes([one._replace(before=one.after) for one in answers])["accuracy"].after,
        commonest=sum(map(_commonest, questions if recurs else [answers])) / len(answers),
        calibration_error=total(rated(one.confidence, one.is_right) for one in answers)["calibration_error"],
        evidence_map=_evidence(answers),
        by_question=sorted(rows, key=lambda row: row.accuracy),
        confusion=_confusion(answers),
        curve=[(count / len(answers), surest[:count].mean()) for count in counts],
        acceptance=chosen,
    )


def retention(answers: Sequence[Answered]) -> dict[str, Retention]:
    """Whether the reader still gives one answer where there is one, and none where there is none."""
    found = {}
    for name, size in (("not_found", 0), ("single answer", 1)):
        if own := [one for one in answers if len(one.example.answers) == size]:
            before = sum(not _errors(one.example, one.before or ())[0] for one in own)
            found[name] = Retention(questions=len(own), before=before, after=sum(one.is_right for one in own))
    return found


def mistakes(answers: Iterable[Answered], places: Mapping[str, str]) -> list[Mistake]:
    """Where a model that had not seen the example is surest of something else, worst first."""
    ranked = []
    for one in answers:
        example, confidence = one.example, one.confidence or 0
        wrong, right = _errors(example, one.after)
        if wrong and (example.type not in JUDGED_TYPES or confidence > _SURE_VERDICT):
            labels, said = _comparable(example, one.after)
            place, question = places[key_of(example)], example.question
            found = Mistake(place=place, question=question, labels=labels, said=said, confidence=confidence)
            # A model that finds nothing has more often missed the answer than caught a mistake.
            ranked.append(((1 if said else 0.5) * confidence * wrong / (wrong + 2 * right), found))
    return [found for _, found in sorted(ranked, key=lambda pair: -pair[0])[:_MISTAKES]]


def _comparable(example: Example, values: Sequence[str]) -> tuple[list[str], list[str]]:
    """The labels and the values. Of keyphrases, only those in the document can be called wrong."""
    if example.type == "keyphrases":
        return half_of(example.answers, example.document, "present"), half_of(values, example.document, "present")
    return [label_of(example)] if example.type in JUDGED_TYPES else list(example.answers), list(values)


def _errors(example: Example, values: Sequence[str]) -> tuple[int, int]:
    """How many values are wrong or missed, and how many are right."""
    labels, said = _comparable(example, values)
    if example.type in JUDGED_TYPES:
        return (0, 1) if said == labels else (1, 0)
    marks = mark(said, labels, by_stems=example.type == "keyphrases")
    return len(marks["incorrect"]) + len(marks["missed"]), len(marks["correct"])


def _tally(example: Example, values: Sequence[str]) -> Tally:
    is_verdict = example.type in JUDGED_TYPES
    return ratio("accuracy", not _errors(example, values)[0]) if is_verdict else custom.listed(example, values)


def _reliability(answers: Sequence[Answered], bins: int) -> list[Bin]:
    """Of `bins` equal ranges of confidence, those that hold an answer."""
    ranges = defaultdict(list)
    for one in answers:
        if one.confidence is not None:
            is_phrases = one.example.type == "keyphrases"
            right = total([_tally(one.example, one.after)])["macro_avg_p@M_present"] if is_phrases else one.is_right
            ranges[min(int(one.confidence * bins), bins - 1)].append((one.confidence, right))
    return [
        Bin(answers=len(own), confidence=fmean(c for c, _ in own), right=fmean(r for _, r in own))
        for _, own in sorted(ranges.items())
    ]


def _commonest(answers: Sequence[Answered]) -> int:
    return max(Counter(label_of(one.example) for one in answers).values())


def _evidence(answers: Sequence[Answered]) -> float | None:
    scores = [one.evidence for one in answers if one.evidence is not None]
    return fmean(scores) if scores else None


def _of_question(answers: Sequence[Answered]) -> ByQuestion:
    return ByQuestion(
        question=answers[0].example.question,
        examples=len(answers),
        commonest=_commonest(answers) / len(answers),
        accuracy=fmean(one.is_right for one in answers),
        evidence_map=_evidence(answers),
    )


def _confusion(answers: Sequence[Answered]) -> dict[str, dict[str, int]]:
    labels, said = [label_of(one.example) for one in answers], [one.after[0] for one in answers]
    counts = Counter(labels + said)
    shown = sorted((name for name, _ in counts.most_common(_MOST_LABELS)), key=NOT_STATED.__eq__)
    names = [*shown, _OTHER] if len(counts) > len(shown) else shown
    table = confusion_matrix(*([n if n in shown else _OTHER for n in side] for side in (labels, said)), labels=names)
    return {label: dict(zip(names, row, strict=True)) for label, row in zip(names, table.tolist(), strict=True)}
