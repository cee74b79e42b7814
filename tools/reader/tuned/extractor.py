"""The extractor for a type of answer that a learned folder has a tuned model for."""

from collections.abc import Callable, Sequence

from quoth.models.learned import Skill
from quoth.models.t5 import T5
from quoth.tools.calibration import Calibrator
from quoth.tools.findings import Finding
from quoth.tools.reader import ranked
from quoth.tools.reader import spans as untuned
from quoth.tools.reader.extractors import Result, Task, usage_of
from quoth.tools.reader.query import Query
from quoth.tools.reader.tuned import keyphrases, spans
from quoth.tools.reader.tuned.model import Prediction, TunedModel


class TunedExtractor:
    def __init__(self, tuned: Callable[[], TunedModel], skill: Skill) -> None:
        self._tuned, self.label, self.is_calibrated = tuned, f"{skill.prompt}+learned", True
        self._calibrator = Calibrator("", "", skill.coefficients)

    def model(self) -> T5:
        return self._tuned().t5

    def extract(self, tasks: Sequence[Task]) -> list[Result]:
        model = self.model()
        return [
            (
                conclude(query, seen, self._calibrator, model.respell),
                usage_of(model, [one.model_input.prompt for one in seen], [one.beams[0].text for one in seen]),
            )
            for (query, _), seen in zip(tasks, self._tuned().look(tasks), strict=True)
        ]


def conclude(
    query: Query, seen: Sequence[Prediction], calibrator: Calibrator, respell: Callable[[str], str]
) -> Finding:
    if query.type == "keyphrases":
        return keyphrases.conclude(query, seen, keyphrases.described(query, seen, respell), calibrator)
    windows = [spans.Window(query, one, respell) for one in seen]
    return (ranked.conclude if query.relevance else untuned.conclude)(query, windows, calibrator)
