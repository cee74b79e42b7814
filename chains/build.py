"""From settings to the components that answer: the local models, the chat model, the router and the steps."""

import logging
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from langchain_core.runnables import Runnable

from quoth.answers import Answer
from quoth.chains import running
from quoth.chains.checks import Checks
from quoth.chains.collection.retrieval import Retrieval
from quoth.chains.job import Job
from quoth.chains.router import Router
from quoth.chains.strategies import reader
from quoth.config import Settings
from quoth.documents.examples import Example
from quoth.errors import ConfigError
from quoth.prompts import PromptLibrary
from quoth.tools.judge.judge import Judge
from quoth.tools.judge.learned import LABEL
from quoth.tools.reader import Reader
from quoth.tracing import Step

# What only a chat model needs is imported on first use, so that one question starts sooner.
if TYPE_CHECKING:
    from quoth.chains.llm.toolkit import Toolkit
    from quoth.tools.feedback import FeedbackTool

logger = logging.getLogger("quoth")


class Components:
    """No model is loaded until a question needs it."""

    def __init__(self, settings: Settings, llm: object, examples: Sequence[Example]) -> None:
        self.settings, self.prompts = settings, PromptLibrary(settings.prompt_dir, settings.pinned_prompts)
        self.reader = Reader.of(settings, self.prompts)
        self.selector, self.learned = self.reader.selector, self.reader.learned
        self._weights = None
        if self.learned and self.learned.manifest.verdicts:
            # Imported here, so that a question without it does not wait for SciPy.
            from quoth.tools.judge.learned.weights import LearnedWeights

            self._weights = LearnedWeights(self.learned, self.selector)
        elif settings.precision:
            raise ConfigError("precision needs learned verdicts; set learned to a folder that `quoth learn` gave them.")
        self.judge = Judge(self.reader, self.prompts, learned=self._weights)
        self._kit = kit = None if llm in (None, "") else self._toolkit(llm, examples)
        self.llm = kit.model if kit else None
        example_types = kit.examples.selectors if kit else lambda access: ()
        self.router = Router.of(settings, self.llm.name if self.llm else None, example_types, self.learned)
        self._warn(examples)

    @cached_property
    def feedback(self) -> "FeedbackTool":
        from quoth.tools.feedback import FeedbackTool

        return FeedbackTool(judge=self.judge)

    @property
    def model_name(self) -> str:
        if self.llm:
            return self.llm.name
        return self.learned.name if self.learned and not self.learned.manifest.is_empty else self.settings.reader

    def model_for(self, answer: Answer, strategy: str) -> str:
        """The model with which `strategy` gave `answer`, or voted on it."""
        if self.llm and strategy != "reader":
            return self.llm.name
        if self.learned and (answer.type in self.reader.skills or LABEL in (answer.prompt or "")):
            return self.learned.name
        return self.judge.models if answer.type in ("verdict", "choice") else self.settings.reader

    def steps(self, retrieval: Retrieval) -> list[Runnable[Job, Job]]:
        """What lies between routing a question and building its answer."""
        local = reader.build(self.reader, self.judge)
        strategies, bound, checks = {"reader": local}, None, Checks(self.judge)
        steps: list[Runnable[Job, Job]] = [Step[Job, Job](retrieval.retrieve)]
        if self._kit:
            from quoth.chains.strategies import cascade, table

            strategies, bound = table.build(local, self._kit, self.judge), self._kit.context.bounded
            steps += [cascade.build(local, checks, self._weights, self.settings)] if self.settings.cascade else []
        return [*steps, running.build(strategies, bound, checks, self.settings.concurrency)]

    def _toolkit(self, llm: object, examples: Sequence[Example]) -> "Toolkit":
        from quoth.chains.llm.context import Context
        from quoth.chains.llm.examples import Examples
        from quoth.chains.llm.toolkit import Toolkit
        from quoth.models.chat import ChatModel

        finder = self._weights.finder if self._weights else None
        context = Context(self.selector, self.prompts["briefing"], finder)
        model = ChatModel(llm, self.settings)
        return Toolkit(model, self.prompts, Examples(examples, self.settings), self.feedback, context)

    def _warn(self, examples: Sequence[Example]) -> None:
        if examples and not self.llm:
            logger.warning("Examples are shown to chat models only; the embedded reader does not use them.")
        if self.settings.cascade and not self.llm:
            logger.warning("A cascade needs a chat model, and none is set, so the local models answer everything.")
        if self.llm and self.settings.strategy != "reader" and self._weights and self._weights.has_precision:
            logger.warning("The chosen precision holds for the learned model's answers, not for the chat model's.")
