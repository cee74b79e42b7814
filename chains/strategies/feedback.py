"""Feedback few-shot (FBPrompt; Huang, Zhou, Xiao and Cheng, arXiv 2306.04508), and its ablations.

Each demonstration shows what T5 got right, got wrong and missed on it. Unlike in the paper, that is computed once for
each example and stands before its answer, and verdicts and choices may be demonstrated as well as spans.
"""

from langchain_core.runnables import Runnable, RunnableConfig

from quoth.chains.job import Job
from quoth.chains.llm.demonstrations import Remarks, with_demonstrations
from quoth.chains.llm.toolkit import Toolkit
from quoth.documents.examples import Example
from quoth.tools.feedback import mark, random_attempt
from quoth.tools.keyphrases.presence import half_of


def build(kit: Toolkit) -> Runnable[Job, Job]:
    settings = kit.context.settings

    def marks(example: Example, job: Job, config: RunnableConfig) -> Remarks:
        if settings.feedback_source == "random":
            sets = mark(random_attempt(example, settings.seed), example.answers)
        else:
            fields = {name: getattr(example, name) for name in ("question", "document", "answers", "type", "choices")}
            sets = kit.feedback.invoke(fields, config)
            if job.half:
                sets["incorrect"] = half_of(sets["incorrect"], example.document, job.half)
        return Remarks({name: _on_one_line(sets[name]) for name in ("correct", "incorrect", "missed")})

    return with_demonstrations("feedback", kit, marks)


def _on_one_line(values: list[str]) -> str:
    return "; ".join(" ".join(value.split()) for value in values) or "-"
