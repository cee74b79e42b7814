"""What the strategies are built from."""

from collections.abc import Mapping
from dataclasses import dataclass

from quoth.answers import AnswerType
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
