"""Zero-shot: the document and the question, with no examples and no reasoning asked for.

On a checklist, this is the "per question" method of Vatsal, Singh and Tafreshi (arXiv 2402.18419).
"""

from langchain_core.runnables import Runnable, RunnableBranch

from quoth.chains.job import Job
from quoth.chains.llm.toolkit import Toolkit
from quoth.documents.structure import structure
from quoth.tools.questions import expected_number


def build(kit: Toolkit) -> Runnable[Job, Job]:
    listed = kit.steps("zero_shot").chain("zero_shot")
    if not kit.model.is_local:
        return listed
    return RunnableBranch((_wants_one_value, kit.steps("zero_shot", one_value=True).chain("zero_shot")), listed)


def _wants_one_value(job: Job) -> bool:
    """In prose, a question in the singular often has several answers."""
    if job.route.value_type:
        return True
    if job.route.type != "spans" or job.half:
        return False
    is_form = any(structure(text).is_form for text in job.request.texts)
    return is_form and expected_number(job.request.question) != "several"
