"""Fit the regressions by which the embedded models pick keyphrases.

Usage: python benchmarks/fit_keyphrases.py INSPEC_TRAIN.jsonl
"""

import json
import sys
from pathlib import Path

from quoth.config import Settings
from quoth.documents.windows import entire
from quoth.evals import inspec
from quoth.learning.regression import Point, regress
from quoth.models.encoder import Encoder
from quoth.tools.calibration import Calibrator
from quoth.tools.keyphrases import picking
from quoth.tools.keyphrases.presence import key

DOCUMENTS = 600


def main(file: str) -> None:
    examples, settings = inspec.load(Path(file))[:DOCUMENTS], Settings()
    labels = [set(map(key, example.answers)) for example in examples]

    def fitted(described: list[list[picking.Described]]) -> dict[str, float]:
        return regress(
            [Point(one.features, one.key in own) for found, own in zip(described, labels, strict=True) for one in found]
        )

    forms = [picking.by_form(entire([example.document]), [example.document]) for example in examples]
    first, encoder = Calibrator(settings.encoder, "", {"form": fitted(forms)}), Encoder(settings)
    meanings = [
        picking.by_meaning(found, [example.document], [example.document], encoder, first)
        for found, example in zip(forms, examples, strict=True)
    ]
    coefficients = {**first.coefficients, "meaning": fitted(meanings)}
    picking.FILE.write_text(
        json.dumps({"model": settings.encoder, "prompt": "", "coefficients": coefficients}, indent=1) + "\n"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
