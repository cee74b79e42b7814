"""Keyphrases by the embedded models: a regression ranks the text's own phrases, and T5 names its subject."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from quoth.documents.windows import Passage, merged, windows
from quoth.models.encoder import Encoder
from quoth.models.t5 import UNKNOWN, Beam
from quoth.tools.calibration import Calibrator, Features
from quoth.tools.findings import Finding
from quoth.tools.keyphrases import candidates
from quoth.tools.keyphrases.presence import half_of, key, ranked

FILE = Path(__file__).with_name("calibration.json")
BEAMS, REPLY_TOKENS = 8, 12
_EMBEDDED = 80
_FEWEST, _MOST, _LEAST_CHANCE = 5, 15, 0.17
_ABSENT, _LEAST_ABSENT_CHANCE = 3, 0.01
_WINDOW_WORDS = 180


class Described(NamedTuple):
    key: str
    place: Passage
    features: Features


def by_form(passages: Sequence[Passage], texts: Sequence[str]) -> list[Described]:
    found = candidates.gather(merged(passages, texts), texts)
    frequencies = candidates.word_frequencies(found)
    return [Described(own, one.place, candidates.features(one, frequencies)) for own, one in found.items()]


def by_meaning(
    found: Sequence[Described], read: Sequence[str], texts: Sequence[str], encoder: Encoder, calibration: Calibrator
) -> list[Described]:
    """The likeliest by form, each with how near it is in meaning to all that was `read`."""
    best = sorted(found, key=lambda one: -calibration.chance("form", one.features))[:_EMBEDDED]
    if not best:
        return []
    parts = [span.of(text) for text in read for span in windows(text, lambda part: len(part.split()), _WINDOW_WORDS)]
    vectors = encoder.encode([*(one.place.of(texts) for one in best), *parts])
    subject = vectors[len(best) :].mean(axis=0)
    near = vectors[: len(best)] @ subject / np.linalg.norm(subject)
    return [
        one._replace(features=one.features | {"near": 4 * cosine, "behind": 4 * (float(near.max()) - cosine)})
        for one, cosine in zip(best, near.tolist(), strict=True)
    ]


def chosen(found: Sequence[Described], calibration: Calibrator) -> list[Passage]:
    """Best first, without a phrase that is part of a better one or holds one."""
    kept: list[Described] = []
    for chance, one in sorted(((calibration.chance("meaning", one.features), one) for one in found), reverse=True):
        if len(kept) == _MOST or (len(kept) >= _FEWEST and chance < _LEAST_CHANCE):
            break
        if not any(one.key in other.key or other.key in one.key for other in kept):
            kept.append(one)
    return [one.place for one in kept]


def conclude(passages: Sequence[Passage], texts: Sequence[str], subjects: Sequence[Beam], encoder: Encoder) -> Finding:
    read = [passage.of(texts) for passage in merged(passages, texts)]
    places = chosen(by_meaning(by_form(passages, texts), read, texts, encoder, fitted()), fitted())
    named = [
        beam.text.rstrip(".")
        for beam in sorted(subjects, key=lambda beam: -beam.log_probability)
        if math.exp(beam.log_probability) > _LEAST_ABSENT_CHANCE and UNKNOWN not in beam.text
        if 0 < len(key(beam.text).split()) <= 4
    ]
    absent = ranked(half_of(named, "\n".join(texts), "absent"), (), texts)
    if not places:
        return Finding(reason="absent")
    return replace(
        absent, values=(*(p.of(texts) for p in places), *absent.values[:_ABSENT]), quoted=tuple(places), reason=None
    )


@cache
def fitted() -> Calibrator:
    return Calibrator.load(FILE)
