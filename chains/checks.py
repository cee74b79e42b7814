"""What an answer passes, whichever strategy gave it: its evidence lies in the period, stands, and bears it out."""

import re
from collections.abc import Iterator
from dataclasses import replace

from quoth.chains.job import Job
from quoth.chains.typed import typed
from quoth.chains.verification import Verification
from quoth.documents.pages import is_partly_read, page_at
from quoth.documents.spans import holding
from quoth.documents.structure import structure
from quoth.documents.timeline import Window
from quoth.documents.windows import Passage
from quoth.tools.findings import Finding
from quoth.tools.judge.amendments import amendments, may_amend
from quoth.tools.judge.judge import Judge
from quoth.tools.quantities.values import is_one_step
from quoth.tools.questions import is_negated
from quoth.tools.reader.owners import is_of_another, owner_at

_OF_REMARKS = re.compile(r"\b(?:comment|note|remark|annotat|stamp|sign)", re.IGNORECASE)
_OF_A_STEP = re.compile(r"\b(?:first|initial|start\w*|loading|induction|original\w*|before|from)\b", re.IGNORECASE)


class Checks:
    def __init__(self, judge: Judge) -> None:
        self._judge, self._verification = judge, Verification(judge)

    def apply_to(self, job: Job) -> bool:
        if job.error or job.route.type == "keyphrases":
            return False
        if job.size:
            return job.size != "summary" and self._may_be_amended(job)
        if job.route.strategy != "reader" or not job.finding.values:
            return job.route.strategy != "reader" and bool(job.passages)
        return bool(job.route.value_type or self._window(job) or self._may_be_amended(job) or any(_doubts(job)))

    def check_evidence(self, job: Job) -> Job:
        if job.size:
            return replace(job, finding=self._unless_amended(job))
        if job.route.strategy != "reader" and self._judge.settings.check_answers:
            job = self._verification.verified(job)
        if not job.finding.values:
            return job
        job = typed(job, self._judge.settings.date_order)
        if doubts := list(dict.fromkeys(_doubts(job))):
            job = replace(job, finding=job.finding.doubted(*doubts))
        if window := self._window(job):
            job = replace(job, finding=self._dated(job, window))
            if not self._judge.settings.as_of:
                job = job.warned(f"The look-back period was counted from today, {window.last}; as_of sets another day.")
        if self._may_be_amended(job):
            job = replace(job, finding=self._unless_amended(job))
        return job

    def _window(self, job: Job) -> Window | None:
        return self._judge.selector.select(job.request.texts, job.request.brief.look_back).period

    def _may_be_amended(self, job: Job) -> bool:
        """The judge looks for itself, where there are options."""
        return bool(job.finding.values) and not job.query.options and may_amend(job.request.texts)

    def _unless_amended(self, job: Job) -> Finding:
        finding, selection = job.finding, self._judge.selector.select(job.request.texts, job.request.brief.look_back)
        own = {unit for piece in finding.quoted for unit in selection.index.overlapping(piece)}
        later = {other for unit in own for other in amendments(selection.index, unit, selection.counts)} - own
        if not later:
            return finding
        return finding.contested(selection.index.units[min(later)])

    def _dated(self, job: Job, window: Window) -> Finding:
        """Withhold an answer whose quotes all lie outside the period, and flag one that is not surely within it."""
        finding, index, provenance = job.finding, self._judge.selector.index(job.request.texts), job.request.provenance
        grounds = finding.quoted or (() if "silence" in finding.flags else finding.retrieved[:1])
        placed = {index.timeline.is_within(unit, window) for piece in grounds for unit in index.overlapping(piece)}
        if placed == {False} and "silence" not in finding.flags:
            warning = f"The answer was {'; '.join(finding.values)}, from passages dated outside the period {window}."
            return Finding(reason="unsure", quoted=finding.quoted, warnings=(warning,))
        is_unplaced = provenance and any(provenance.excerpts[piece.document].is_undated for piece in grounds)
        return (
            finding.undated(window) if is_unplaced or (placed - {True} and "silence" not in finding.flags) else finding
        )


def _doubts(job: Job) -> Iterator[str]:
    """Why the place in which the evidence stands calls for a person."""
    finding, query = job.finding, job.query
    for number, span in (finding.quoted or finding.retrieved[:1]) if finding.values else ():
        document, text = job.request.documents[number], query.texts[number]
        if holding(structure(text).remarks, span.end - 1, lambda one: one) and not _OF_REMARKS.search(query.question):
            yield "The evidence is a comment or a stamp, and not the document's own text."
        if is_partly_read(document, page_at(document, span.start)):
            yield "Something on the same page could not be read, and may change the answer."
        field = structure(text).field_at(span.start) if query.type == "verdict" else None
        if (
            field
            and field.state is False
            and finding.values == ("yes",)
            and not is_negated(f"{query.question} {field.label.of(text)}")
        ):
            yield "The line of the form says no."
        if (
            re.search(r"\bpatient['’]s\b", query.question)
            and not is_of_another(query.question)
            and owner_at(query.texts, Passage(number, span)) == "another"
        ):
            yield "The field seems to be someone else's than the patient's."
        is_single = query.type == "spans" and len(finding.values) == 1 and not finding.reasoning
        if is_single and is_one_step(text, span) and not _OF_A_STEP.search(query.question):
            yield "This is one step of a schedule, which the sentence goes on with."
        if query.focus(number).lacks_clause:
            yield "The evidence is not from the clause that the question names."
        if query.type == "spans" and query.focus(number).hides(span):
            yield "The form rules this out: it is not ticked, is denied, or is about someone or something else."
