import random

import pytest

from quoth.tools.verdicts.precision import HeldOut, acceptance


def calibrated(draw, count):
    chances = [1 - 0.5 * draw.random() ** 3 for _ in range(count)]
    return [HeldOut(chance, draw.random() < chance, number) for number, chance in enumerate(chances)]


@pytest.mark.parametrize(("count", "share"), [(58, 0), (59, 1)])
def test_it_takes_59_right_answers_to_show_95_per_cent(count, share):
    found = acceptance([HeldOut(0.99, True, number) for number in range(count)], 0.95)
    assert (found.share, found.needed, found.accepts(1.0)) == (share, 59, bool(share))


def test_the_true_precision_seldom_falls_below_the_chosen_one():
    draw = random.Random(0)
    fresh = [one.confidence for one in calibrated(draw, 5000)]
    found = [acceptance(calibrated(draw, 400), 0.9) for _ in range(60)]
    accepted = [[chance for chance in fresh if one.accepts(chance)] for one in found]
    assert sum(sum(own) < 0.9 * len(own) for own in accepted) <= 6
    assert sum(one.share for one in found) / len(found) > 0.6


def test_mistakes_that_cluster_in_documents_count_for_less():
    apart = [HeldOut(0.9, number >= 20, number) for number in range(400)]
    together = [one._replace(document=one.document // 20) for one in apart]
    assert (acceptance(apart, 0.92).share, acceptance(together, 0.92).share) == (1, 0)


def test_answers_of_one_confidence_are_accepted_together_or_not_at_all():
    assert acceptance([HeldOut(0.9, number < 100, number) for number in range(150)], 0.95).threshold is None
