"""Run a tuned model over the windows of a batch of questions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from quoth.config import Settings
from quoth.documents.windows import Passage
from quoth.models.learned import TAGGER, TUNED, UNTUNED
from quoth.models.t5 import T5, Beam
from quoth.models.tagger import Tagger
from quoth.tools.reader.reader import BEAMS, Task
from quoth.tools.tuned.marks import UNMARKED, Marks
from quoth.tools.tuned.sheets import LONGEST_REPLY, Sheet

_SPAN_BEAMS, _KEYPHRASE_BEAMS, _KEYPHRASE_TOKENS = 10, 7, 32

Shown = Sequence[tuple[Passage, Sheet]]


@dataclass(frozen=True)
class Sighting:
    """What the tuned model wrote for one window; for spans what the `untuned` one did, and for keyphrases the tags."""

    passage: Passage
    sheet: Sheet
    beams: Sequence[Beam]
    untuned: Sequence[Beam] = ()
    marks: Marks = UNMARKED


class TunedModel:
    def __init__(self, folder: Path, templates: Mapping[str, str], settings: Settings) -> None:
        """It answers the types that have `templates`."""
        self.t5, self._templates = T5(settings, folder=folder / TUNED), templates
        if "spans" in templates:
            self._untuned = T5(settings, folder=folder / UNTUNED)
        if "keyphrases" in templates:
            self._tagger = Tagger(folder / TAGGER, settings.threads)

    def look(self, tasks: Sequence[Task]) -> list[list[Sighting]]:
        ways, seen = {"spans": self._spans, "keyphrases": self._keyphrases}, {}
        for kind in {query.type for query, _ in tasks}:
            shown = [(one, Sheet.of(q, one, self._templates)) for q, own in tasks if q.type == kind for one in own]
            seen[kind] = iter(ways[kind](shown, [sheet.prompt for _, sheet in shown]))
        return [[next(seen[query.type]) for _ in passages] for query, passages in tasks]

    def _spans(self, shown: Shown, prompts: Sequence[str]) -> list[Sighting]:
        tuned, untuned = self.t5.generate(prompts, _SPAN_BEAMS, LONGEST_REPLY), self._untuned.generate(prompts, BEAMS)
        return [Sighting(*window, own, other) for window, own, other in zip(shown, tuned, untuned, strict=True)]

    def _keyphrases(self, shown: Shown, prompts: Sequence[str]) -> list[Sighting]:
        written = self.t5.generate(prompts, _KEYPHRASE_BEAMS, _KEYPHRASE_TOKENS)
        placed = [self.t5.placed(prompt) for prompt in prompts]
        logits = self._tagger.logits([ids for ids, _ in placed])
        return [
            Sighting(passage, sheet, beams, marks=Marks(sheet.text, sheet.tokens(places), own))
            for (passage, sheet), beams, (_, places), own in zip(shown, written, placed, logits, strict=True)
        ]
