"""Zero-shot: the document and the question, with no examples and no reasoning asked for."""

from langchain_core.runnables import Runnable

from quoth.chains.job import Job
from quoth.chains.steps import ChatSteps
from quoth.chains.toolkit import Toolkit


def build(kit: Toolkit) -> Runnable[Job, Job]:
    return ChatSteps(kit.model, kit.prompts["zero_shot"]).chain("zero_shot")
