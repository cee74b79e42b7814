"""Scores for verdicts and choices: accuracy, F1 by label, and how good the evidence is."""

from collections.abc import Sequence
from dataclasses import dataclass

from quoth.answers import Answer
from quoth.documents.spans import Span
from quoth.evals.tallies import Scores, Tally, labelled, ratio, total

NOT_STATED = "not_stated"
Opposites = Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Marked:
    """An answer beside its label. Where `said` is None, it is never right."""

    answer: Answer
    group: str
    label: str
    said: str | None
    evidence: Sequence[Span] = ()


def said(answer: Answer, *, strict: bool = True) -> str | None:
    """Unless `strict`, every `not_found` stands for "not stated", as a data set with that label needs."""
    if answer.status == "not_found":
        return None if strict and answer.reason != "absent" else NOT_STATED
    return next(iter(answer.values), None)


def tally(row: Marked, opposites: Opposites = (("yes", "no"),)) -> Tally:
    """From 0 to 1. Evidence is scored where some is labelled, and a piece is right if it overlaps any of that."""
    found = (
        labelled(row.group, row.label, row.said)
        | ratio("strict_accuracy", row.said == row.label and said(row.answer) is not None)
        | ratio("swapped", (row.label, row.said) in opposites or (row.said, row.label) in opposites)
        | ratio("unsure", row.answer.reason in ("unsure", "unverified"))
    )
    if row.evidence:
        hits = [any(Span(one.start, one.end).overlaps(span) for span in row.evidence) for one in row.answer.evidence]
        found |= ratio("evidence_precision", sum(hits), len(hits))
        found |= ratio("evidence_first", any(hits[:1])) | ratio("evidence_in_three", any(hits[:3]))
    return found


def score(marked: Sequence[Marked], opposites: Opposites = (("yes", "no"),)) -> Scores:
    return total(tally(row, opposites) for row in marked)
