"""Scores as functions of sums. Each answer gets a tally, so any subset or resample of a run is scored by adding."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

from quoth.answers import NOT_STATED, VERDICTS

Tally = dict[str, float]
Scores = dict[str, float]
_UNRATED, _BINS = -1, 10


def ratio(name: str, top: float, bottom: float = 1) -> Tally:
    """The score `name` is the sum of the tops over the sum of the bottoms. By default, that is a mean."""
    return {f"+{name}": float(top), f"/{name}": float(bottom)}


def labelled(group: str, label: str, said: str | None) -> Tally:
    """One cell of the confusion table of `group`."""
    return {json.dumps([group, label, said]): 1}


def rated(confidence: float | None, is_right: bool) -> Tally:
    """One answer in a histogram of confidence, by thousandths."""
    bin = _UNRATED if confidence is None else round(1000 * confidence)
    return {f"#{bin}": 1, f"={bin}": float(is_right)}


def summed(tallies: Iterable[Mapping[str, float]]) -> Tally:
    sums: Tally = defaultdict(float)
    for tally in tallies:
        for name, value in tally.items():
            sums[name] += value
    return dict(sums)


def total(tallies: Iterable[Mapping[str, float]]) -> Scores:
    return scores(summed(tallies))


def scores(sums: Mapping[str, float]) -> Scores:
    """Every ratio, the F1 of each precision and recall, and what the confusion tables and confidences give."""
    cells = {_cell(name): count for name, count in sums.items() if name[0] == "[" and count}
    found = _of_labels(cells) if cells else {}
    if bins := {
        int(name[1:]): (count, sums[f"={name[1:]}"]) for name, count in sums.items() if name[0] == "#" and count
    }:
        found |= _of_confidence(bins)
    for name in (name[1:] for name in sums if name[0] == "+"):
        found[name] = sums[f"+{name}"] / (sums[f"/{name}"] or 1)
        for recall, precision, f1 in (("_recall", "_precision", "_f1"), ("_r@", "_p@", "_f1@")):
            if recall in name:
                pair = found[name], found[name.replace(recall, precision)]
                found[name.replace(recall, f1)] = 2 * pair[0] * pair[1] / (sum(pair) or 1)
    return found


def _of_confidence(bins: Mapping[int, tuple[float, float]]) -> Scores:
    """The expected calibration error is over ten equal ranges, of the answers that have a confidence."""
    half = sum(count for count, _ in bins.values()) / 2
    left, surest, rated, gaps = half, 0.0, 0.0, [0.0] * _BINS
    for bin, (count, right) in sorted(bins.items(), reverse=True):
        surest, left = surest + right * min(left / count, 1), max(left - count, 0)
        if bin != _UNRATED:
            rated += count
            gaps[min(bin * _BINS // 1000, _BINS - 1)] += count * bin / 1000 - right
    return {"confident_half": surest / half, "calibration_error": sum(map(abs, gaps)) / rated} if rated else {}


Cell = tuple[str, str, str | None]


@cache
def _cell(name: str) -> Cell:
    group, label, said = json.loads(name)
    return group, label, said


def _of_labels(cells: Mapping[Cell, float]) -> Scores:
    """`commonest` is the accuracy of giving each group its commonest label, counted on these same rows."""
    groups: dict[str, dict[Cell, float]] = defaultdict(dict)
    for cell, count in cells.items():
        groups[cell[0]][cell] = count
    commonest = sum(max(summed({label: n} for (_, label, _), n in own.items()).values()) for own in groups.values())
    found = _of_table(cells) | {"commonest": commonest / sum(cells.values())}
    by_group = {group: _of_table(own) for group, own in groups.items()}
    return found | {f"{name}/{g}": by_group[g][name] for name in ("accuracy", "weighted_f1") for g in groups}


def _of_table(cells: Mapping[Cell, float]) -> Scores:
    """F1 is averaged over the labels that occur in the data, as in Vatsal et al. with weights."""
    support: Tally = defaultdict(float)
    given: dict[str | None, float] = defaultdict(float)
    right: Tally = defaultdict(float)
    for (_, label, said), count in cells.items():
        support[label] += count
        given[said] += count
        right[label] += count * (said == label)
    f1 = {label: 2 * right[label] / (count + given[label]) for label, count in support.items()}
    size = sum(support.values())
    return {
        "accuracy": sum(right.values()) / size,
        "weighted_f1": sum(f1[label] * count for label, count in support.items()) / size,
        "macro_f1": sum(f1.values()) / len(f1),
    } | {f"recall_{label}": right[label] / support[label] for label in (*VERDICTS, NOT_STATED) if label in support}
