"""Feedback few-shot (FBPrompt; Huang, Zhou, Xiao and Cheng, arXiv 2306.04508).

Each demonstration is followed by what T5 got right, got wrong and missed on it. Unlike in the paper, that
is computed once for each example, and verdicts and choices may be demonstrated as well as spans.
"""

from langchain_core.runnables import Runnable, RunnableConfig

from quoth.chains.demonstrations import with_demonstrations
from quoth.chains.job import Job
from quoth.chains.toolkit import Toolkit
from quoth.documents.examples import Example


def build(kit: Toolkit) -> Runnable[Job, Job]:
    def marks(example: Example, config: RunnableConfig) -> dict[str, str]:
        fields = ("question", "document", "answers", "type", "choices")
        sets = kit.feedback.invoke({field: getattr(example, field) for field in fields}, config)
        return {name: "; ".join(" ".join(v.split()) for v in values) or "none" for name, values in sets.items()}

    return with_demonstrations("feedback", kit, remarks=marks)
