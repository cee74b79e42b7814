"""The exact match and F1 of DROP (Dua et al., 2019) and QUOREF (Dasigi et al., 2019), over bags of spans."""

import re
import string
from collections.abc import Sequence

import numpy as np

from quoth.evals.tallies import Tally, ratio

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


def tally(alternatives: Sequence[Sequence[str]], said: Sequence[str] | None) -> Tally:
    """From 0 to 100. The best alternative counts, for each score separately. None is a question that failed."""
    pairs = [_compared(spans, said) for spans in alternatives if said is not None and (not spans or spans[0].strip())]
    exact, f1 = np.max([(0, 0), *pairs], axis=0)
    return ratio("exact_match", 100 * exact) | ratio("f1", 100 * f1)


def _compared(gold: Sequence[str], said: Sequence[str]) -> tuple[float, float]:
    """Spans are paired one to one so that the sum of their F1 is greatest, and one that is left over scores 0."""
    from scipy.optimize import linear_sum_assignment

    right, given = ([_words(span) for span in spans] for spans in (gold, said))
    exact = len(right) == len(given) and set(right) == set(given)
    if not right or not given:
        return exact, exact
    table = np.array([[_f1(set(one), set(other)) for other in given] for one in right])
    paired = table[linear_sum_assignment(table, maximize=True)].sum()
    return exact, float(np.round(paired / max(table.shape), 2))


def _f1(right: set[str], given: set[str]) -> float:
    """If the label holds numbers and none of them is given, its other words earn nothing."""
    if (numbers := set(filter(_is_number, right))) and not numbers & given:
        return 0
    precision, recall = (len(right & given) / len(bag) if bag else 1 for bag in (given, right))
    return 2 * precision * recall / ((precision + recall) or 1)


def _words(span: str) -> tuple[str, ...]:
    """Without case, punctuation or articles, and with "5" and "5.0" alike."""
    found: list[str] = []
    for token in re.split("[ -]", span.lower()):
        bare = token if _is_number(token) else token.translate(_NO_PUNCTUATION)
        found += re.sub(r"\b(?:a|an|the)\b", " ", str(float(bare)) if _is_number(bare) else bare).split()
    return tuple(found)


def _is_number(token: str) -> bool:
    try:
        float(token)
    except ValueError:
        return False
    return True
