"""Zero-shot: the document and the question, with no examples and no reasoning asked for.

On a checklist, this is the "per question" method of Vatsal, Singh and Tafreshi (arXiv 2402.18419).
"""

from langchain_core.runnables import Runnable

from quoth.chains.job import Job
from quoth.chains.llm.toolkit import Toolkit


def build(kit: Toolkit) -> Runnable[Job, Job]:
    return kit.steps("zero_shot").chain("zero_shot")
