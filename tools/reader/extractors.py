"""From a question and its passages to spans with their chances. One extractor serves each type of answer."""

from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import Protocol

from quoth.answers import Usage
from quoth.config import Settings
from quoth.documents.windows import Passage
from quoth.forks import Lazy
from quoth.models.encoder import Encoder
from quoth.models.t5 import T5
from quoth.prompts import Prompt
from quoth.tools.calibration import Calibrator
from quoth.tools.findings import Finding
from quoth.tools.keyphrases import picking
from quoth.tools.reader import ranked, spans
from quoth.tools.reader.free import as_free
from quoth.tools.reader.query import Query
from quoth.tools.reader.view import view

BEAMS = 15
CALIBRATION = Path(__file__).with_name("calibration.json")

Task = tuple[Query, Sequence[Passage]]
Result = tuple[Finding, Usage]


class Extractor(Protocol):
    """`label` names its prompt. One that is not calibrated for its model and prompt gives no confidence."""

    label: str
    is_calibrated: bool

    def model(self) -> T5: ...

    def extract(self, tasks: Sequence[Task]) -> list[Result]: ...


class SpanExtractor:
    def __init__(self, model: Callable[[], T5], name: str, prompt: Prompt) -> None:
        self.model, self._prompt, self.label = model, prompt, prompt.label
        self.calibrator = Calibrator.load(CALIBRATION)
        self.is_calibrated = (name, prompt.label) == (self.calibrator.model, self.calibrator.prompt)

    def extract(self, tasks: Sequence[Task]) -> list[Result]:
        model = self.model()
        prompts = [[query.prompt(self._prompt, "spans", p) for p in passages] for query, passages in tasks]
        replies = iter(model.generate([prompt for group in prompts for prompt in group], BEAMS))
        results = []
        for (query, passages), asked in zip(tasks, prompts, strict=True):
            beams = list(islice(replies, len(passages)))
            read = [spans.Window(query, p, b, model.respell) for p, b in zip(passages, beams, strict=True)]
            finding = (ranked if query.relevance else spans).conclude(query, read, self.calibrator)
            usage = usage_of(model, asked, [found[0].text for found in beams])
            results.append((as_free(query, finding) if query.type == "free" else finding, usage))
        return results


class KeyphraseExtractor:
    def __init__(self, base: SpanExtractor, prompt: Prompt, settings: Settings) -> None:
        self.model, self.is_calibrated, self._prompt, self.label = base.model, base.is_calibrated, prompt, prompt.label
        self._encoder = Lazy(lambda: Encoder(settings))

    def extract(self, tasks: Sequence[Task]) -> list[Result]:
        """The subject is asked of the first window alone."""
        prompts = [self._prompt.fill("user", document=view(q.texts[p[0].document], p[0].span)) for q, p in tasks]
        replies = self.model().generate(prompts, picking.BEAMS, picking.REPLY_TOKENS)
        return [
            (
                picking.conclude(passages, query.texts, beams, self._encoder()),
                usage_of(self.model(), [prompt], [beams[0].text]),
            )
            for (query, passages), prompt, beams in zip(tasks, prompts, replies, strict=True)
        ]


def usage_of(model: T5, prompts: Sequence[str], replies: Sequence[str] = ()) -> Usage:
    size = model.size
    return Usage(calls=len(prompts), input_tokens=sum(map(size, prompts)), output_tokens=sum(map(size, replies)))
