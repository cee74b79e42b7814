"""Chain of thought, as in Vatsal, Singh and Tafreshi (arXiv 2402.18419): reason in steps, then answer.

The model is also asked to quote the sentences that it relies on, which the paper does not do.
"""

from langchain_core.runnables import Runnable

from quoth.chains.job import Job
from quoth.chains.llm.toolkit import Toolkit


def build(kit: Toolkit) -> Runnable[Job, Job]:
    return kit.steps("cot", reasons_first=True).chain("cot")
