"""Precision, recall and F1 of keyphrases at 5 and at M, as Chan et al. (2019) define them. M is all that were given."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from quoth.evals.tallies import Tally, ratio

_WORD = re.compile(r"[^\W_]+")


def tally(text: str, gold: Iterable[str], said: Iterable[str]) -> Tally:
    """From 0 to 1. Precision at 5 divides by 5 however few are given, and no label of a kind gives a recall of 0."""
    document, found = _stems(text), Tally()
    right, given = ([*dict.fromkeys(filter(str.strip, map(_stems, phrases)))] for phrases in (gold, said))
    for kind, wanted in (("all", (True, False)), ("present", (True,)), ("absent", (False,))):
        labels, ranked = ([one for one in phrases if (one in document) in wanted] for phrases in (right, given))
        found |= _at("5", kind, labels, ranked[:5], 5) | _at("M", kind, labels, ranked, len(ranked))
    return found


def _at(cut: str, kind: str, labels: Sequence[str], ranked: Sequence[str], size: int) -> Tally:
    hits = len(set(labels) & set(ranked))
    precision, recall = hits / (size or 1), hits / (len(labels) or 1)
    return ratio(f"macro_avg_p@{cut}_{kind}", precision) | ratio(f"macro_avg_r@{cut}_{kind}", recall)


def _stems(text: str) -> str:
    return f" {' '.join(map(_stemmer(), _WORD.findall(text.lower())))} "


@cache
def _stemmer() -> Callable[[str], str]:
    from nltk.stem.porter import PorterStemmer

    return cache(PorterStemmer().stem)
