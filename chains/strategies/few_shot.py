"""Few-shot: by its selector, the random, BM25 or KATE baseline of Huang et al. (arXiv 2306.04508)."""

from langchain_core.runnables import Runnable

from quoth.chains.job import Job
from quoth.chains.llm.demonstrations import Remarks, with_demonstrations
from quoth.chains.llm.toolkit import Toolkit


def build(kit: Toolkit) -> Runnable[Job, Job]:
    return with_demonstrations("few_shot", kit, lambda example, job, config: Remarks({}))
