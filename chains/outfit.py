"""Fit a chat model out with its examples, its feedback and its view of a long record."""

from collections.abc import Sequence

from quoth.chains.context import Context
from quoth.chains.examples import Examples
from quoth.chains.local import Local
from quoth.chains.toolkit import Toolkit
from quoth.documents.examples import Example
from quoth.models.chat import ChatModel
from quoth.prompts import PromptLibrary
from quoth.tools.feedback import FeedbackTool


def toolkit_for(
    llm: object, examples: Sequence[Example], prompts: PromptLibrary, local: Local, feedback: FeedbackTool
) -> Toolkit:
    settings, finder = local.settings, local.learned_judge.finder if local.learned_judge else None
    context = Context(settings, prompts["briefing"], local.indexer, finder)
    return Toolkit(ChatModel(llm, settings), prompts, Examples(examples, settings), feedback, context)
