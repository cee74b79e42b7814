"""Analogical prompting, as in Vatsal, Singh and Tafreshi (arXiv 2402.18419).

The model first writes three similar questions on the record, with their answers. It is also asked to quote the
sentences that it relies on, which the paper does not do.
"""

from langchain_core.runnables import Runnable

from quoth.chains.job import Job
from quoth.chains.llm.toolkit import Toolkit


def build(kit: Toolkit) -> Runnable[Job, Job]:
    return kit.steps("analogical", reasons_first=True, practises=True).chain("analogical")
