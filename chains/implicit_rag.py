"""Implicit RAG (Vatsal, Singh and Tafreshi, arXiv 2402.18419): copy out extracts, then answer, in one call.

Here the extracts are checked against the document and become the evidence.
"""

from langchain_core.runnables import Runnable

from quoth.chains.job import Job
from quoth.chains.steps import ChatSteps
from quoth.chains.toolkit import Toolkit

# The paper's number of extracts, and their length in words.
_EXTRACTS = {"count": "3", "shortest": "50", "longest": "200"}


def build(kit: Toolkit) -> Runnable[Job, Job]:
    steps = ChatSteps(kit.model, kit.prompts["implicit_rag"], reasons_first=True, fields=_EXTRACTS)
    return steps.chain("implicit_rag")
