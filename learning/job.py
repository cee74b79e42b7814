"""`learn`: check the labels, assess the start, train, fit, assess again, and publish what got better."""

import json
import logging
import os
import shutil
import time
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Any

import quoth
from quoth.config import Settings, load_settings
from quoth.documents.examples import Example, ExampleSource
from quoth.errors import ConfigError, at
from quoth.learning import assessment, course, fitting, labels, report
from quoth.learning.assessment import Start
from quoth.learning.folder import Folder
from quoth.learning.labels import Labels, key_of
from quoth.learning.lessons import Teacher
from quoth.learning.report import Outcome, Report
from quoth.models.conversion import converted, identity
from quoth.models.hub import checkpoint
from quoth.models.learned import ATTEMPTS, UNTUNED, Skill
from quoth.models.t5 import Vocabulary
from quoth.progress import activity, timed
from quoth.prompts import PromptLibrary
from quoth.storage import digest, write_whole
from quoth.tools.reader import Reader
from quoth.tools.tuned.model import TunedModel
from quoth.web.learning import learning_html

if TYPE_CHECKING:
    from quoth.learning.training import State

MINUTES = 50
# Of the time allowed. Assessing the tuned model takes about twice as long as assessing the start.
_START_SHARE, _LEAST_TRAINING_SHARE, _AFTERWARDS, _EXPORT_SECONDS = 0.06, 0.25, 2, 30
_WARNINGS_SHOWN = 50

logger = logging.getLogger("quoth")


def learn(
    examples: ExampleSource,
    out: str | os.PathLike[str],
    *,
    minutes: float = MINUTES,
    passes: int | None = None,
    config: str | Path | None = None,
    **settings: Any,
) -> Report:
    """Tune the reader on labelled spans and keyphrases, and write the folder `out` for `Quoth(learned=out)`.

    `examples` is a file or a list of rows. After an interruption, the same call goes on where it stopped.
    Any setting may be given by name, such as `reader` or `seed`.

        report = learn("labelled.jsonl", "tuned")
        report.used, report.results["spans"].scores["exact_match_f1"].after
    """
    began = time.monotonic()
    if not 0 < minutes < float("inf") or (passes is not None and passes < 1):
        raise ConfigError("minutes and passes must be above 0.")
    loaded, checked = load_settings(config, **settings), labels.check(examples)
    for warning in checked.warnings[:_WARNINGS_SHOWN]:
        logger.warning("%s", warning)
    if checked.warnings[_WARNINGS_SHOWN:]:
        logger.warning("%s more such warnings are in the report.", len(checked.warnings) - _WARNINGS_SHOWN)
    with at(str(examples) if isinstance(examples, str | os.PathLike) else "examples"):
        labels.require_enough(checked.examples)
    folder = Folder(Path(out).expanduser())
    with folder.opened():
        return _Job(checked, folder, loaded, 60 * minutes, passes, began).run()


class _Job:
    def __init__(
        self, checked: Labels, folder: Folder, settings: Settings, seconds: float, passes: int | None, began: float
    ) -> None:
        self.labels, self.folder, self.settings, self.seconds, self.began = checked, folder, settings, seconds, began
        # A few examples need more passes to add up to enough steps.
        self.passes = passes or min(max(250 // len(checked.examples), 3), 6)
        library = PromptLibrary(settings.prompt_dir, settings.prompt_versions)
        self.reader = Reader(settings, library["reader"], library["subject"])
        self.prompts = {"spans": library["reader"].label, "keyphrases": library["subject"].label}
        templates = {"spans": library["reader"].parts["spans"], "keyphrases": library["subject"].parts["user"]}
        self.templates = {kind: own for kind, own in templates.items() if any(e.type == kind for e in checked.examples)}

    def run(self) -> Report:
        start = self._start()
        own, others = self.labels.examples, course.general()
        held = [[one for one in examples if key_of(one) in start.answers] for examples in (own, others)]
        state = self._train(
            start, *([e for e in examples if key_of(e) not in start.answers] for examples in (own, others))
        )
        trials = assessment.trials(TunedModel(self.folder.model, self.templates, self.settings), self.reader, *held)
        findings = fitting.cross_validated(trials)
        outcomes = [Outcome(e, start.answers[key_of(e)], f) for e, f in zip(held[0] + held[1], findings, strict=True)]
        found = self._report(outcomes[: len(held[0])], outcomes[len(held[0]) :], state)
        self._publish(found, fitting.fitted(trials), state)
        return found

    def _start(self) -> Start:
        rows = [digest(astuple(example)) for example in self.labels.examples]
        how = (identity(self.settings.reader), self.settings.seed, self.passes, self.templates, quoth.__version__)
        fingerprint = digest(rows, how)
        if saved := self.folder.plan(fingerprint):
            logger.warning("Going on with the unfinished run in %s.", self.folder.path)
            return Start.model_validate(saved)
        start = assessment.assess_start(
            self.reader, self.labels.examples, self.settings.seed, self.seconds * _START_SHARE
        )
        self.folder.keep_plan(fingerprint, start.model_dump())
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

    def _report(self, own: Sequence[Outcome], general: Sequence[Outcome], state: "State") -> Report:
        places = self.labels.places
        answered = {key: attempt for key, attempt in state.seen.items() if attempt}
        answered |= {key_of(one.example): (list(one.after.values), one.after.confidence or 0) for one in own}
        keyed = ((key_of(example), example) for example in self.labels.examples)
        by_type = {kind: [one for one in own if one.example.type == kind] for kind in labels.LEARNED_TYPES}
        return Report(
            base_model=self.settings.reader,
            examples=len(self.labels.examples),
            trained_on=len(state.seen),
            passes=round(state.covered * self.passes, 2),
            planned_passes=self.passes,
            minutes=round((time.monotonic() - self.began + state.earlier_seconds) / 60, 1),
            results={kind: report.result(kind, outcomes) for kind, outcomes in by_type.items() if outcomes},
            general=report.kept(general),
            mistakes=report.mistakes((places[key], one, *answered[key]) for key, one in keyed if key in answered),
            warnings=self.labels.warnings,
            losses=[round(loss, 2) for loss in state.losses],
        )

    def _publish(self, found: Report, coefficients: fitting.Coefficients, state: "State") -> None:
        """A model that is no better is dropped, and does not replace one that was."""
        found.kept_earlier = not found.used and self.folder.has_model
        if not found.kept_earlier:
            if found.used:
                attempts = {key: attempt and attempt[0] for key, attempt in state.seen.items()}
                write_whole(self.folder.model / ATTEMPTS, json.dumps(attempts).encode())
            else:
                self.folder.clear_model()
            skills = {
                kind: Skill(prompt=self.prompts[kind], template=self.templates[kind], coefficients=coefficients)
                for kind, result in found.results.items()
                if result.used
            }
            self.folder.publish(
                quoth=quoth.__version__,
                base_model=self.settings.reader,
                skills=skills,
                span_wordings=self.labels.span_wordings if "spans" in skills else [],
            )
        page = self.folder.path / ("rejected.html" if found.kept_earlier else "report.html")
        found.page = str(page)
        write_whole(page.with_suffix(".json"), found.model_dump_json(indent=1, exclude={"page"}).encode())
        write_whole(page, learning_html(found.model_dump()).encode())
        self.folder.finish()
