"""What the strategies are built from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from quoth.answers import AnswerType
from quoth.chains.context import Context
from quoth.chains.steps import ChatSteps
from quoth.models.chat import ChatModel
from quoth.prompts import PromptLibrary
from quoth.retrievers import BM25ExampleSelector
from quoth.tools.feedback import FeedbackTool


@dataclass(frozen=True)
class Toolkit:
    model: ChatModel
    prompts: PromptLibrary
    selectors: Mapping[AnswerType, BM25ExampleSelector]
    feedback: FeedbackTool
    context: Context = field(default_factory=Context)

    def steps(self, prompt: str, **options: Any) -> ChatSteps:
        return ChatSteps(self.model, self.prompts[prompt], context=self.context, **options)
