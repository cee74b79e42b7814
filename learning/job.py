"""`learn`: check the labels, share the time out among what they can teach, and publish what got better."""

import logging
import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from langchain_core.language_models import BaseChatModel

import quoth
from quoth.answers import AnswerType
from quoth.chains.quoth import Quoth
from quoth.checklists import Checklist, load_checklist
from quoth.checklists.brief import Brief
from quoth.config import Settings, load_settings
from quoth.documents.examples import ExampleSource
from quoth.errors import ConfigError, InputError, at
from quoth.learning import labels
from quoth.learning.folder import Folder
from quoth.learning.labels import Labels
from quoth.learning.report import Report
from quoth.learning.routing import MAX_CALLS, learn_routes
from quoth.learning.tuning import Tuning
from quoth.learning.verdicts.job import Studied, learn_verdicts
from quoth.models.conversion import identity
from quoth.models.learned import Routing, Skill, question_key
from quoth.prompts import PromptLibrary
from quoth.rows import from_home
from quoth.storage import digest, write_whole
from quoth.web.learning import learning_html

MINUTES = 50
# Of the time that is left, at most: for the routes, and then for verdicts beside spans.
_ROUTING_SHARE, _VERDICT_SHARE = 0.4, 0.4
_WARNINGS_SHOWN = 50

logger = logging.getLogger("quoth")


def learn(
    examples: ExampleSource,
    out: str | os.PathLike[str],
    *,
    minutes: float = MINUTES,
    passes: int | None = None,
    checklist: str | os.PathLike[str] | Checklist | None = None,
    llm: str | BaseChatModel | None = None,
    max_calls: int = MAX_CALLS,
    demonstrations: ExampleSource | None = None,
    config: str | Path | None = None,
    **settings: Any,
) -> Report:
    """Learn from labelled examples, and write the folder `out` for `Quoth(learned=out)`.

    `examples` is a file or a list of rows; with `checklist`, they may be labelled records. With a chat model, at most
    `max_calls` go to comparing its strategies, among them those that show `demonstrations`. After an interruption, the
    same call goes on where it stopped. Any setting may be given by name, such as `precision`, `reader` or `seed`.

        report = learn("labelled.jsonl", "tuned", precision=0.95)
        report.used, report.verdicts["recurring"].accuracy
    """
    began = time.monotonic()
    if not 0 < minutes < float("inf") or (passes is not None and passes < 1):
        raise ConfigError("minutes and passes must be above 0.")
    if max_calls < 0:
        raise ConfigError("max_calls must be 0 or more.")
    loaded = load_settings(config, llm=llm if isinstance(llm, str) else None, **settings)
    model = llm or loaded.llm
    chat = _chat(model, demonstrations, config, loaded, settings) if model and max_calls else None
    questions = None if checklist is None else load_checklist(checklist)
    checked = labels.check(examples, questions, for_routes=chat is not None)
    for warning in checked.warnings[:_WARNINGS_SHOWN]:
        logger.warning("%s", warning)
    if checked.warnings[_WARNINGS_SHOWN:]:
        logger.warning("%s more such warnings are in the report.", len(checked.warnings) - _WARNINGS_SHOWN)
    with at(str(examples) if isinstance(examples, str | os.PathLike) else "examples"):
        labels.require_enough(checked)
        if loaded.precision and not checked.judged:
            raise InputError("a precision is for verdicts and choices, and there are none to learn from.")
    briefs = {question_key(item.text): item.brief for item in questions.questions} if questions else {}
    folder = Folder(from_home(out))
    with folder.opened():
        return _Job(checked, briefs, folder, loaded, began, began + 60 * minutes).run(passes, chat, max_calls)


def _chat(
    llm: str | BaseChatModel,
    shown: ExampleSource | None,
    config: str | Path | None,
    loaded: Settings,
    given: Mapping[str, Any],
) -> Quoth:
    """With the default routes, which the others are compared with."""
    cached = loaded.cache_replies or "cache_replies" not in loaded.model_fields_set
    own: dict[str, Any] = {
        "strategy": "auto",
        "routes": {},
        "learned": "",
        "index": "",
        "precision": 0,
        "cascade": False,
    }
    return Quoth(llm, examples=shown, config=config, **{**given, **own, "cache_replies": cached})


class _Job:
    def __init__(
        self, checked: Labels, briefs: Mapping[str, Brief], folder: Folder, settings: Settings, began: float, end: float
    ) -> None:
        self.labels, self.briefs, self.folder, self.settings = checked, briefs, folder, settings
        self.began, self.end = began, end

    def run(self, passes: int | None, chat: Quoth | None, max_calls: int) -> Report:
        own, settings = self.labels, self.settings
        if self.folder.resume(self._fingerprint(passes)):
            logger.warning("Going on with the unfinished run in %s.", self.folder.path)
        found = Report(base_model=settings.reader, examples=len(own.examples), warnings=list(own.warnings))
        routing, studied, skills = None, Studied(), {}
        if chat:
            seconds = self._left(_ROUTING_SHARE if own.judged or own.tuned else 1)
            routing, found.routing = learn_routes(chat, own.examples, self.briefs, max_calls, seconds)
        if own.judged:
            studied = learn_verdicts(
                own, self.briefs, settings, self.folder.work, self._left(_VERDICT_SHARE if own.tuned else 1)
            )
            found.verdicts, found.mistakes = studied.results, studied.mistakes
            found.trained_on = sum(result.examples for result in studied.results.values())
            found.warnings += studied.warnings
            for warning in studied.warnings:
                logger.warning("%s", warning)
        self.folder.clear_model()
        if own.tuned:
            skills = Tuning(own, self.folder, settings, self._left(1), passes).run(found)
        found.minutes = round(found.minutes + (time.monotonic() - self.began) / 60, 1)
        self._publish(found, skills, studied, routing)
        return found

    def _left(self, share: float) -> float:
        return share * max(self.end - time.monotonic(), 1)

    def _fingerprint(self, passes: int | None) -> str:
        own = self.settings
        library = PromptLibrary(own.prompt_dir, own.prompt_versions)
        templates = [library[name].parts for name in ("reader", "subject", "judge")]
        rows = [digest(tuple(example.content().values())) for example in self.labels.examples]
        return digest(
            rows, identity(own.reader), own.encoder, own.thorough, own.seed, passes, templates, quoth.__version__
        )

    def _publish(
        self, found: Report, skills: Mapping[AnswerType, Skill], studied: Studied, routing: Routing | None
    ) -> None:
        """What is no better is dropped, and does not replace a model that was."""
        found.kept_earlier = not found.used and self.folder.has_model
        if not found.kept_earlier:
            for group, classifier in studied.classifiers.items():
                classifier.save(self.folder.model, group)
            self.folder.publish(
                quoth=quoth.__version__,
                base_model=self.settings.reader,
                skills=skills,
                span_wordings=self.labels.span_wordings if "spans" in skills else [],
                verdicts=studied.manifest,
                routing=routing,
            )
        page = self.folder.path / ("rejected.html" if found.kept_earlier else "report.html")
        found.page = str(page)
        write_whole(page.with_suffix(".json"), found.model_dump_json(indent=1, exclude={"page"}).encode())
        write_whole(page, learning_html(found.model_dump()).encode())
        self.folder.finish()
