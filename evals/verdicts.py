"""Scores for verdicts and choices: accuracy, F1 by label, and how good the evidence is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from quoth.answers import Answer
from quoth.documents.spans import Span

NOT_STATED = "not_stated"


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


def score(marked: Sequence[Marked], opposites: Sequence[tuple[str, str]] = (("yes", "no"),)) -> dict[str, float]:
    """From 0 to 1. F1 is averaged over the labels that occur in the data, as in Vatsal et al. with weights.

    `commonest` is the accuracy of giving each group its commonest label, counted on these same rows.
    """
    support = Counter(row.label for row in marked)
    given = Counter(row.said for row in marked)
    right = Counter(row.label for row in marked if row.said == row.label)
    f1 = {label: 2 * right[label] / (count + given[label]) for label, count in support.items()}
    groups: dict[str, Counter[str]] = {}
    for row in marked:
        groups.setdefault(row.group, Counter())[row.label] += 1
    swapped = sum((row.label, row.said) in opposites or (row.said, row.label) in opposites for row in marked)
    return {
        "accuracy": right.total() / len(marked),
        "weighted_f1": sum(f1[label] * count for label, count in support.items()) / len(marked),
        "macro_f1": fmean(f1.values()),
        "strict_accuracy": fmean(row.said == row.label and said(row.answer) is not None for row in marked),
        "swapped": swapped / len(marked),
        "unsure": fmean(row.answer.reason in ("unsure", "unverified") for row in marked),
        "commonest": sum(max(labels.values()) for labels in groups.values()) / len(marked),
        **_evidence([row for row in marked if row.evidence]),
        **{f"accuracy/{group}": fmean(r.said == r.label for r in marked if r.group == group) for group in groups},
    }


def _evidence(marked: Sequence[Marked]) -> dict[str, float]:
    """Over the questions that have labelled evidence. A piece is right if it overlaps any of that."""
    hits = [
        [any(Span(piece.start, piece.end).overlaps(span) for span in row.evidence) for piece in row.answer.evidence]
        for row in marked
    ]
    if not hits:
        return {}
    pieces = [hit for row in hits for hit in row]
    return {
        "evidence_precision": fmean(pieces) if pieces else 0,
        "evidence_first": fmean(any(row[:1]) for row in hits),
        "evidence_in_three": fmean(any(row[:3]) for row in hits),
    }
