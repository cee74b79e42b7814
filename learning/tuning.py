"""Tune the reader on spans and keyphrases: assess the start, train, fit, and assess again."""

import json
import shutil
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from quoth.answers import AnswerType
from quoth.config import Settings
from quoth.documents.examples import Example
from quoth.learning import assessment, course, fitting, labels, report
from quoth.learning.assessment import Start
from quoth.learning.folder import Folder
from quoth.learning.labels import Labels, key_of
from quoth.learning.lessons import Teacher
from quoth.learning.report import Outcome, Report
from quoth.models.conversion import converted
from quoth.models.hub import checkpoint
from quoth.models.learned import ATTEMPTS, UNTUNED, Skill
from quoth.models.t5 import Vocabulary
from quoth.progress import activity, timed
from quoth.prompts import PromptLibrary
from quoth.storage import write_whole
from quoth.tools.reader import Reader
from quoth.tools.reader.tuned.model import TunedModel

if TYPE_CHECKING:
    from quoth.learning.training import State

# Of the time allowed. Assessing the tuned model takes about twice as long as assessing the start.
_START_SHARE, _LEAST_TRAINING_SHARE, _AFTERWARDS, _EXPORT_SECONDS = 0.06, 0.25, 2, 30


class Tuning:
    def __init__(self, checked: Labels, folder: Folder, settings: Settings, seconds: float, passes: int | None) -> None:
        self.labels, self.folder, self.settings, self.seconds = checked, folder, settings, seconds
        self.examples, self.began = checked.tuned, time.monotonic()
        # A few examples need more passes to add up to enough steps.
        self.passes = passes or min(max(250 // len(self.examples), 3), 6)
        library = PromptLibrary(settings.prompt_dir, settings.prompt_versions)
        self.reader = Reader(settings, library)
        self.prompts = {"spans": library["reader"].label, "keyphrases": library["subject"].label}
        templates = {"spans": library["reader"].parts["spans"], "keyphrases": library["subject"].parts["user"]}
        self.templates = {kind: own for kind, own in templates.items() if any(e.type == kind for e in self.examples)}

    def run(self, found: Report) -> dict[AnswerType, Skill]:
        """Adds its results to `found`, and leaves the model in the folder's draft if any type got better."""
        start = self._start()
        own, others = self.examples, course.general()
        held = [[one for one in examples if key_of(one) in start.answers] for examples in (own, others)]
        state = self._train(
            start, *([e for e in examples if key_of(e) not in start.answers] for examples in (own, others))
        )
        trials = assessment.trials(TunedModel(self.folder.model, self.templates, self.settings), self.reader, *held)
        findings = fitting.cross_validated(trials)
        outcomes = [Outcome(e, start.answers[key_of(e)], f) for e, f in zip(held[0] + held[1], findings, strict=True)]
        self._report(found, outcomes[: len(held[0])], outcomes[len(held[0]) :], state)
        used, coefficients = [kind for kind, result in found.results.items() if result.used], fitting.fitted(trials)
        if used:
            attempts = {key: attempt and attempt[0] for key, attempt in state.seen.items()}
            write_whole(self.folder.model / ATTEMPTS, json.dumps(attempts).encode())
        else:
            self.folder.clear_model()
        return {k: Skill(prompt=self.prompts[k], template=self.templates[k], coefficients=coefficients) for k in used}

    def _start(self) -> Start:
        if saved := self.folder.plan():
            return Start.model_validate(saved)
        start = assessment.assess_start(self.reader, self.examples, self.settings.seed, self.seconds * _START_SHARE)
        self.folder.keep_plan(start.model_dump())
        return start

    def _train(self, start: Start, own: Sequence[Example], others: Sequence[Example]) -> "State":
        # Imported here, so that bad input is refused without waiting for torch.
        from quoth.learning.export import export
        from quoth.learning.network import loaded
        from quoth.learning.training import Trainer

        source = checkpoint(self.settings.reader)
        vocabulary = Vocabulary(source)
        trainer = Trainer(loaded(source, self.settings), self.folder.checkpoint)
        spent = max(time.monotonic() - self.began, start.seconds)
        left = self.seconds - spent - _AFTERWARDS * start.seconds - _EXPORT_SECONDS
        batches = course.batches(own, others, Teacher(vocabulary, self.templates), self.passes, self.settings.seed)
        timed(trainer.train(batches, max(left, self.seconds * _LEAST_TRAINING_SHARE), vocabulary), "Training")
        with activity("Exporting the model as int8."):
            self.folder.clear_model()
            export(trainer.network, source, self.folder.model)
            if "spans" in self.templates:
                shutil.copytree(converted(self.settings.reader, self.settings.cache_dir), self.folder.model / UNTUNED)
        return trainer.state

    def _report(self, found: Report, own: Sequence[Outcome], general: Sequence[Outcome], state: "State") -> None:
        places = self.labels.places
        answered = {key: attempt for key, attempt in state.seen.items() if attempt}
        answered |= {key_of(one.example): (list(one.after.values), one.after.confidence or 0) for one in own}
        keyed = ((key_of(example), example) for example in self.examples)
        by_type = {kind: [one for one in own if one.example.type == kind] for kind in labels.LEARNED_TYPES}
        found.trained_on += len(state.seen)
        found.passes, found.planned_passes = round(state.covered * self.passes, 2), self.passes
        found.minutes += state.earlier_seconds / 60
        found.results = {kind: report.result(kind, outcomes) for kind, outcomes in by_type.items() if outcomes}
        found.general, found.losses = report.kept(general), [round(loss, 2) for loss in state.losses]
        found.mistakes += report.mistakes((places[key], one, *answered[key]) for key, one in keyed if key in answered)
