"""Fit a chat model out with its examples, its feedback and its view of a long record."""

from collections.abc import Sequence

from langchain_core.language_models import BaseChatModel

from quoth.chains.context import Context
from quoth.chains.demonstrations import selectors_by_type
from quoth.chains.local import Local
from quoth.chains.toolkit import Toolkit
from quoth.documents.examples import Example
from quoth.errors import ConfigError
from quoth.models.chat import ChatModel
from quoth.prompts import PromptLibrary
from quoth.tools.feedback import FeedbackTool


def toolkit_for(
    llm: object, examples: Sequence[Example], prompts: PromptLibrary, local: Local, feedback: FeedbackTool
) -> Toolkit:
    if not isinstance(llm, str | BaseChatModel):
        raise ConfigError(f"llm: expected provider:model or a LangChain chat model, not {type(llm).__name__}.")
    settings, finder = local.settings, local.learned_judge.finder if local.learned_judge else None
    selectors = selectors_by_type(examples, settings.example_count, settings)
    context = Context(settings, prompts["briefing"], local.indexer, finder)
    return Toolkit(ChatModel(llm, settings), prompts, selectors, feedback, context)
