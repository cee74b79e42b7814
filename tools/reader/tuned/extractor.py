"""The extractor for a type of answer that a learned folder has a tuned model for."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from quoth.answers import Usage
from quoth.forks import Lazy
from quoth.models.encoder import Encoder
from quoth.models.learned import Skill
from quoth.models.t5 import T5
from quoth.tools.calibration import Calibrator
from quoth.tools.findings import Finding
from quoth.tools.reader.extractors import Result, Task, concluded, usage_of
from quoth.tools.reader.query import Query
from quoth.tools.reader.tuned import fallback, keyphrases, spans
from quoth.tools.reader.tuned.model import Prediction, TunedModel

_NOT_ASKED: Result = Finding(), Usage()


class TunedExtractor:
    def __init__(self, tuned: Callable[[], TunedModel], skill: Skill) -> None:
        self._tuned, self.label, self.is_calibrated = tuned, f"{skill.prompt}+learned", True
        self._calibrator, self._scope = Calibrator("", "", skill.coefficients), skill.scope
        named = {"encoder": skill.scope.encoder} if skill.scope else {}
        self._encoder = Lazy(lambda: Encoder(tuned().settings.model_copy(update=named)))

    def model(self) -> T5:
        return self._tuned().t5

    def extract(self, tasks: Sequence[Task]) -> list[Result]:
        routes = [self._weights_for(query) for query, _ in tasks]
        tuned = iter(self._by_tuned([task for task, own in zip(tasks, routes, strict=True) if own != "untuned"]))
        base = iter(self._by_untuned([task for task, own in zip(tasks, routes, strict=True) if own != "tuned"]))
        results = []
        for weights in routes:
            first, usage = _NOT_ASKED if weights == "untuned" else next(tuned)
            second, more = _NOT_ASKED if weights == "tuned" else next(base)
            results.append((fallback.chosen(weights, first, second), usage + more))
        return results

    def _weights_for(self, query: Query) -> fallback.Weights:
        if query.type == "keyphrases":
            return "tuned"
        scope = self._scope
        score = np.dot(self._encoder().encode([query.question])[0], scope.weights) + scope.bias if scope else 0
        return fallback.weights_for(query.question, scope, score)

    def _by_tuned(self, tasks: Sequence[Task]) -> list[Result]:
        model = self.model()
        return [
            (
                conclude(query, seen, self._calibrator, model.respell),
                usage_of(model, [one.model_input.prompt for one in seen], [one.beams[0].text for one in seen]),
            )
            for (query, _), seen in zip(tasks, self._tuned().predict(tasks), strict=True)
        ]

    def _by_untuned(self, tasks: Sequence[Task]) -> list[Result]:
        if not tasks:
            return []
        base = self._tuned().untuned
        return [(f if base.is_calibrated else replace(f, confidence=None), usage) for f, usage in base.extract(tasks)]


def conclude(
    query: Query, seen: Sequence[Prediction], calibrator: Calibrator, respell: Callable[[str], str]
) -> Finding:
    if query.type == "keyphrases":
        return keyphrases.conclude(query, seen, keyphrases.described(query, seen, respell), calibrator)
    windows = [spans.Window(query, one, respell) for one in seen]
    return concluded(query, windows, calibrator)
