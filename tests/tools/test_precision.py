import random
from statistics import fmean

import pytest

from quoth.tools.judge.learned.precision import HeldOut, acceptance


def calibrated(draw, count):
    chances = [1 - 0.5 * draw.random() ** 3 for _ in range(count)]
    return [HeldOut(chance, draw.random() < chance, number) for number, chance in enumerate(chances)]


@pytest.mark.parametrize(("count", "share"), [(58, 0), (59, 1)])
def test_it_takes_59_right_answers_to_show_95_per_cent(count, share):
    found = acceptance([HeldOut(0.99, True, number) for number in range(count)], 0.95)
    assert (found.share, found.needed, found.accepts(1.0)) == (share, 59, bool(share))


@pytest.mark.parametrize("chance", [lambda rank: 0.895, lambda rank: 0.91 - 0.03 * rank, lambda rank: 1 - rank**3 / 2])
def test_the_true_precision_falls_below_the_chosen_one_in_one_run_of_twenty_at_most(chance):
    """`chance` is that an answer is right, by the share of answers that are surer."""
    draw, missed = random.Random(0), 0
    for _ in range(200):
        ranks = [draw.random() for _ in range(400)]
        held = [HeldOut(1 - rank, draw.random() < chance(rank), number) for number, rank in enumerate(ranks)]
        if (threshold := acceptance(held, 0.9).threshold) is not None:
            missed += fmean(chance((1 - threshold) * step / 100) for step in range(101)) < 0.9
    assert missed <= 10


def test_most_answers_of_a_calibrated_model_are_accepted():
    draw = random.Random(0)
    assert fmean(acceptance(calibrated(draw, 400), 0.9).share for _ in range(30)) > 0.6


def test_mistakes_that_cluster_in_documents_count_for_less():
    apart = [HeldOut(0.9, number >= 20, number) for number in range(400)]
    together = [one._replace(document=one.document // 20) for one in apart]
    assert (acceptance(apart, 0.92).share, acceptance(together, 0.92).share) == (1, 0)


def test_answers_of_one_confidence_are_accepted_together_or_not_at_all():
    assert acceptance([HeldOut(0.9, number < 100, number) for number in range(150)], 0.95).threshold is None
