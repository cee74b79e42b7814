"""The reader with a learned folder: the tuned model takes the types that it learned, and the untuned one the rest."""

import logging
import threading
from collections.abc import Callable, Sequence
from functools import cached_property

from quoth.answers import Usage
from quoth.config import Settings
from quoth.models.learned import Learned, attempt_key
from quoth.models.t5 import T5
from quoth.prompts import Prompt, PromptLibrary
from quoth.storage import digest
from quoth.tools.findings import Finding
from quoth.tools.reader import ranked
from quoth.tools.reader import spans as untuned
from quoth.tools.reader.calibration import Calibration
from quoth.tools.reader.query import Query
from quoth.tools.reader.reader import Reader, Task
from quoth.tools.tuned import keyphrases, spans
from quoth.tools.tuned.model import Sighting, TunedModel


class TunedReader(Reader):
    def __init__(self, settings: Settings, prompt: Prompt, subject: Prompt, learned: Learned) -> None:
        super().__init__(settings, prompt, subject)
        self.learned, self._skills = learned, learned.manifest.skills
        self._untuned = Reader(settings, prompt, subject)
        self._tuned: TunedModel | None = None
        self._opening = threading.Lock()

    @property
    def model(self) -> T5:
        return self._untuned.model

    @property
    def tuned(self) -> TunedModel:
        with self._opening, self.learned.reading():
            templates: dict[str, str] = {kind: skill.template for kind, skill in self._skills.items()}
            self._tuned = self._tuned or TunedModel(self.learned.model, templates, self.settings)
            return self._tuned

    @cached_property
    def identity(self) -> str:
        return digest(self._untuned.identity, self.learned.identity)

    def model_for(self, query: Query) -> T5:
        return self.tuned.t5 if query.type in self._skills else self.model

    def label_for(self, query: Query) -> str:
        return f"{self._skills[query.type].prompt}+learned" if query.type in self._skills else super().label_for(query)

    def attempt(self, query: Query) -> Sequence[str]:
        """A model that was trained on an example makes no mistakes on it, so an earlier one answers."""
        key = attempt_key(query.question, query.texts[0])
        if query.type not in self._skills or key not in self.learned.attempts:
            return super().attempt(query)
        earlier = self.learned.attempts[key]
        return self._untuned.attempt(query) if earlier is None else earlier

    def read(self, tasks: Sequence[Task]) -> list[tuple[Finding, Usage]]:
        own = [task for task in tasks if task[0].type in self._skills]
        tuned = map(self._concluded, own, self.tuned.look(own) if own else [])
        others = iter(self._untuned.read([task for task in tasks if task[0].type not in self._skills]))
        return [next(tuned if query.type in self._skills else others) for query, _ in tasks]

    def _concluded(self, task: Task, seen: Sequence[Sighting]) -> tuple[Finding, Usage]:
        query, model = task[0], self.tuned.t5
        calibration = Calibration("", "", self._skills[query.type].coefficients)
        usage = self._usage(model, [one.sheet.prompt for one in seen], [one.beams[0].text for one in seen])
        return self._finished(task, conclude(query, seen, calibration, model.respell), is_calibrated=True), usage


def reader_for(settings: Settings, prompts: PromptLibrary, learned: Learned | None) -> Reader:
    if learned and learned.manifest.skills:
        return TunedReader(settings, prompts["reader"], prompts["subject"], learned)
    if learned and learned.manifest.is_empty:
        logging.getLogger("quoth").warning("%s holds no model, as learning gave none that was better.", learned.folder)
    return Reader(settings, prompts["reader"], prompts["subject"])


def conclude(
    query: Query, seen: Sequence[Sighting], calibration: Calibration, respell: Callable[[str], str]
) -> Finding:
    if query.type == "keyphrases":
        return keyphrases.conclude(query, seen, keyphrases.described(query, seen, respell), calibration)
    windows = [spans.Window(query, one, respell) for one in seen]
    return (ranked.conclude if query.relevance else untuned.conclude)(query, windows, calibration)
