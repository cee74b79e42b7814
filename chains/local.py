"""The models on this machine, with what a learned folder adds to them."""

import logging

from langchain_core.runnables import Runnable

from quoth.answers import Answer
from quoth.chains import reader
from quoth.chains.job import Job
from quoth.config import Settings
from quoth.errors import ConfigError
from quoth.models.learned import Learned
from quoth.prompts import PromptLibrary
from quoth.retrievers.record import Indexer
from quoth.tools.judge.judge import Judge
from quoth.tools.tuned.reader import reader_for
from quoth.tools.verdicts import LABEL

logger = logging.getLogger("quoth")


class Local:
    def __init__(self, settings: Settings, prompts: PromptLibrary, *, has_llm: bool) -> None:
        self.settings, self.indexer = settings, Indexer(settings)
        self.learned = Learned(settings.learned) if settings.learned else None
        self.reader = reader_for(settings, prompts, self.learned)
        self.judge, self.learned_judge = Judge(self.reader, prompts["judge"], self.indexer), None
        self._skills = self.learned.manifest.skills if self.learned else {}
        if self.learned and self.learned.manifest.verdicts:
            # Imported here, so that a question without it does not wait for SciPy.
            from quoth.tools.verdicts.judge import LearnedJudge

            self.learned_judge = LearnedJudge(self.learned, self.judge)
        elif settings.precision:
            raise ConfigError("precision needs learned verdicts; set learned to a folder that `quoth learn` gave them.")
        if settings.cascade and not has_llm:
            logger.warning("A cascade needs a chat model, and none is set, so the local models answer everything.")
        if has_llm and settings.strategy != "reader" and self.learned_judge and self.learned_judge.acceptances:
            logger.warning("The chosen precision holds for the learned model's answers, not for the chat model's.")

    @property
    def name(self) -> str:
        return self.learned.name if self.learned and (self._skills or self.learned_judge) else self.settings.reader

    def name_for(self, answer: Answer) -> str:
        """The model that gave `answer`, or voted on it."""
        if self.learned and (answer.type in self._skills or LABEL in (answer.prompt or "")):
            return self.learned.name
        return self.judge.name if answer.type in ("verdict", "choice") else self.settings.reader

    def strategy(self) -> Runnable[Job, Job]:
        return reader.build(self.reader, self.judge, self.learned_judge.decide if self.learned_judge else None)

    def cascade(self) -> Runnable[Job, Job]:
        from quoth.chains import cascade

        if not (self._skills or self.learned_judge):
            raise ConfigError("cascade needs a learned model; set learned to a folder that `quoth learn` gave one.")
        alone = reader.build(self.reader, self.judge, self.learned_judge.alone if self.learned_judge else None)
        return cascade.build(alone, self._skills.keys(), self.learned_judge, self.settings)
