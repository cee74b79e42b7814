"""With the real encoder."""

from itertools import islice, product

import pytest

from quoth.config import load_settings
from quoth.models.encoder import Encoder
from quoth.retrievers.record import RecordIndex

NEEDLE, ASKED = "A glioblastoma was resected two years ago.", "The patient has had cancer."
WHO = "clerk porter driver cook cleaner gardener plumber painter joiner roofer".split()
WHAT = "door gate fence roof van shed stairs window boiler carpet lamp kettle".split()
CHORES = [f"The {who} {did} the {what}." for who, did, what in product(WHO, ("saw", "mended", "moved"), WHAT)]


@pytest.fixture
def indexed(monkeypatch):
    for name, value in (("_WORTH_SCREENING", 100), ("_LIKELIEST", 10), ("_SAMPLE", 20)):
        monkeypatch.setattr(f"quoth.retrievers.record.{name}", value)
    encoder, read = Encoder(load_settings()), []
    encode = encoder.encode
    encoder.encode = lambda texts: read.extend(texts) or encode(texts)

    def make(sentences, **settings):
        return RecordIndex(["\n\n".join(sentences)], lambda: encoder, load_settings(**settings))

    make.read = read
    return make


def best(index, count=1, **more):
    return [index.units[hit.unit].of(index.texts) for hit in islice(index.search(ASKED, **more), count)]


def test_a_sentence_in_other_words_is_found_though_few_are_encoded(indexed):
    index = indexed([*CHORES, NEEDLE, "12 34"])
    assert best(index) == [NEEDLE]
    assert len({*CHORES} & {*indexed.read}) < 35
    assert sorted(hit.unit for hit in index.search(ASKED)) == list(range(len(CHORES) + 2))


def test_thorough_ranks_every_sentence(indexed):
    assert best(indexed([*CHORES, NEEDLE], thorough=True)) == [NEEDLE]
    assert {*CHORES} <= {*indexed.read}


def test_a_line_that_every_note_repeats_crowds_nothing_out(indexed):
    repeated = [f"The patient has had cancer leaflet {number}." for number in range(30)]
    assert NEEDLE in best(indexed([*repeated, *CHORES, NEEDLE]), 12)


def test_sentences_outside_the_period_crowd_nothing_out(indexed):
    outside = [f"The {who} has had cancer of the {part}." for who, part in product(WHO, ("lung", "skin"))]
    assert best(indexed([*outside, *CHORES, NEEDLE]), allowed=lambda unit: unit >= len(outside)) == [NEEDLE]
