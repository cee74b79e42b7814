"""Tune the reader on spans and keyphrases: assess the start, train, fit, and assess again."""

import json
import shutil
import time
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from quoth.answers import AnswerType
from quoth.config import Settings
from quoth.documents.examples import Example
from quoth.learning import assessment, course, fitting, labels, report
from quoth.learning.assessment import Start
from quoth.learning.fitting import Trial
from quoth.learning.folder import Folder
from quoth.learning.labels import Labels, key_of
from quoth.learning.lessons import Teacher
from quoth.learning.report import Outcome, Report
from quoth.learning.scores import Mistake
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
_ENOUGH_TO_REJECT, _FOLDS = 30, 3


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
        state, trials = self._fold(start, self.folder.model, self.folder.checkpoint)
        before, took = dict(start.answers), time.monotonic() - self.began
        outcomes = self._report(found, trials, before, state)
        for number, held in enumerate(self._further_folds(found, before)):
            if time.monotonic() - self.began + took > self.seconds:
                break
            before |= (answers := assessment.answers(self.reader, held))
            fold, scratch = Start(answers=answers, seconds=start.seconds), self.folder.work / f"fold-{number}"
            trials += self._fold(fold, scratch, scratch.with_suffix(".safetensors"))[1]
            shutil.rmtree(scratch)
            outcomes = self._report(found, trials, before, state)
        found.trained_on += len(state.seen)
        found.minutes += state.earlier_seconds / 60
        found.mistakes += self._mistakes(state, outcomes)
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

    def _further_folds(self, found: Report, tried: Collection[str]) -> list[list[Example]]:
        """A few held-out examples are too few to reject a model, so the others are held out in turn as well."""
        if all(result.used or result.examples >= _ENOUGH_TO_REJECT for result in found.results.values()):
            return []
        groups = labels.by_document([example for example in self.examples if key_of(example) not in tried])
        folds = ([example for group in groups[first::_FOLDS] for example in group] for first in range(_FOLDS))
        return list(filter(None, folds))

    def _fold(self, start: Start, out: Path, checkpoint_file: Path) -> tuple["State", list[Trial]]:
        """Train on the examples that `start` does not hold out, and try the model on those that it does."""
        sources = self.examples, course.general()
        own, others = ([one for one in examples if key_of(one) not in start.answers] for examples in sources)
        held = [[one for one in examples if key_of(one) in start.answers] for examples in sources]
        state = self._train(start, own, others, out, checkpoint_file)
        return state, assessment.trials(TunedModel(out, self.templates, self.settings), self.reader, *held)

    def _train(
        self, start: Start, own: Sequence[Example], others: Sequence[Example], out: Path, checkpoint_file: Path
    ) -> "State":
        # Imported here, so that bad input is refused without waiting for torch.
        from quoth.learning.export import export
        from quoth.learning.network import loaded
        from quoth.learning.training import Trainer

        source = checkpoint(self.settings.reader)
        vocabulary = Vocabulary(source)
        trainer = Trainer(loaded(source, self.settings), checkpoint_file)
        spent = max(time.monotonic() - self.began, start.seconds)
        left = self.seconds - spent - _AFTERWARDS * start.seconds - _EXPORT_SECONDS
        batches = course.batches(own, others, Teacher(vocabulary, self.templates), self.passes, self.settings.seed)
        timed(trainer.train(batches, max(left, self.seconds * _LEAST_TRAINING_SHARE), vocabulary), "Training")
        with activity("Exporting the model as int8."):
            shutil.rmtree(out, ignore_errors=True)
            out.mkdir(mode=0o700)
            export(trainer.network, source, out)
            if "spans" in self.templates:
                shutil.copytree(converted(self.settings.reader, self.settings.cache_dir), out / UNTUNED)
        return trainer.state

    def _report(
        self, found: Report, trials: Sequence[Trial], before: Mapping[str, list[str]], state: "State"
    ) -> list[Outcome]:
        findings, own = fitting.cross_validated(trials), set(self.examples)
        outcomes = [Outcome(t.example, before[key_of(t.example)], f) for t, f in zip(trials, findings, strict=True)]
        mine = [one for one in outcomes if one.example in own]
        by_type = {kind: [one for one in mine if one.example.type == kind] for kind in labels.LEARNED_TYPES}
        found.passes, found.planned_passes = round(state.covered * self.passes, 2), self.passes
        found.results = {kind: report.result(kind, outcomes) for kind, outcomes in by_type.items() if outcomes}
        found.general = report.kept([one for one in outcomes if one.example not in own])
        found.losses = [round(loss, 2) for loss in state.losses]
        return mine

    def _mistakes(self, state: "State", own: Sequence[Outcome]) -> list[Mistake]:
        answered = {key: attempt for key, attempt in state.seen.items() if attempt}
        answered |= {key_of(one.example): (list(one.after.values), one.after.confidence or 0) for one in own}
        keyed = ((key_of(example), example) for example in self.examples)
        return report.mistakes((self.labels.places[key], one, *answered[key]) for key, one in keyed if key in answered)
