"""Label-induced demonstrations, a baseline of Huang et al. (arXiv 2306.04508).

The chat model first writes, for each example, a clue that links its question to its labels. A clue is written once,
and its cost goes to the first question that needs it.
"""

import threading

from langchain_core.messages import HumanMessage
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda

from quoth.answers import Usage
from quoth.chains.job import Job
from quoth.chains.llm.demonstrations import Remarks, fields_of, with_demonstrations
from quoth.chains.llm.toolkit import Toolkit
from quoth.documents.examples import Example
from quoth.models.faults import CallFailedError
from quoth.prompts.replies import UnreadableError, without_thinking


def build(kit: Toolkit) -> Runnable[Job, Job]:
    clues: dict[Example, str] = {}
    locks: dict[Example, threading.Lock] = {}

    def write_clue(example: Example, config: RunnableConfig) -> Usage:
        messages = [HumanMessage(kit.prompts["label_induced"].fill("clue", **fields_of(example)))]
        reply = kit.model.call(messages, config)
        try:
            clue = " ".join(without_thinking(reply.text).split()).removeprefix("Clue:").strip()
        except UnreadableError:
            clue = ""
        if not clue:
            raise CallFailedError("The model wrote no clue for an example.")
        kit.model.keep(messages, reply)
        clues[example] = clue
        return reply.usage

    def remarks(example: Example, job: Job, config: RunnableConfig) -> Remarks:
        with locks.setdefault(example, threading.Lock()):
            usage = Usage() if example in clues else RunnableLambda(write_clue).invoke(example, config)
        # After a clue, a bare list or "None" could not be told from the clue's end.
        lead = "Answer:\n" if job.route.type == "spans" else ""
        return Remarks({"clue": clues[example], "answer": lead + fields_of(example)["answer"]}, usage)

    return with_demonstrations("label_induced", kit, remarks, reasons_first=True)
