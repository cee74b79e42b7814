"""Implicit RAG (Vatsal, Singh and Tafreshi, arXiv 2402.18419): copy out extracts, then answer, in one call.

Here the extracts are checked against the document and become the evidence.
"""

from langchain_core.runnables import Runnable

from quoth.chains.job import Job
from quoth.chains.llm.toolkit import Toolkit


def build(kit: Toolkit) -> Runnable[Job, Job]:
    settings = kit.context.settings
    sizes = {
        "count": str(settings.extract_count),
        "shortest": str(settings.extract_min_words),
        "longest": str(settings.extract_max_words),
    }
    steps = kit.steps("implicit_rag", reasons_first=True, extracts=settings.extract_count, fields=sizes)
    return steps.chain("implicit_rag")
