"""Typed answers. A strategy finds the words, as it does for spans, and code reads the value from them."""

from dataclasses import replace

from quoth.answers import ValueType
from quoth.chains.job import Job
from quoth.documents.dates import TIMES
from quoth.documents.windows import Passage
from quoth.tools.findings import Finding
from quoth.tools.quantities.values import Conventions, in_unit, is_qualified, value_at


def typed(job: Job, date_order: str) -> Job:
    """With one value and its data. A further value that differs leaves the choice to a person."""
    kind, finding, texts = job.route.value_type, job.finding, job.request.texts
    if not kind or not finding.values or job.error:
        return job
    if finding.is_computed:
        return replace(job, finding=_in_unit(finding, kind, job.request.unit))
    conventions = Conventions.of(texts, date_order)
    read = [
        (number, value_at(kind, texts[number], span, conventions, job.request.unit)) for number, span in finding.quoted
    ]
    found = [(Passage(number, value.span), value) for number, value in read if value]
    if not found or found[0][1].data is None:
        cause = found[0][1].doubt if found else _not_of_its_kind(finding, kind)
        return replace(job, finding=Finding(reason="unsure", retrieved=finding.quoted, warnings=(cause or "",)))
    (place, value), *others = found
    said = next(one.span for one in finding.quoted if one.document == place.document and one.span.overlaps(place.span))
    if is_qualified(kind, texts[place.document], said, place.span, job.request.question):
        finding = finding.doubted("The words round the value may change what it means, so check the evidence.")
    finding = replace(finding, values=(place.of(texts),), quoted=(place,), data=(value.data,))
    if rival := next((other for other, own in others if own.data != value.data), None):
        finding = finding.contested(rival)
    return replace(job, finding=finding.doubted(value.doubt) if value.doubt else finding)


def _in_unit(finding: Finding, kind: ValueType, wanted: str | None) -> Finding:
    [entry] = finding.data
    if kind == "duration" and entry["unit"] not in TIMES.values():
        return Finding(reason="unsure", retrieved=finding.quoted, warnings=(_not_of_its_kind(finding, kind),))
    data, doubt = in_unit(entry, wanted, finding.values[0])
    if data is None:
        return Finding(reason="unsure", retrieved=finding.quoted, warnings=(doubt or "",))
    finding = replace(finding, data=(data,))
    return finding.doubted(doubt) if doubt else finding


def _not_of_its_kind(finding: Finding, kind: ValueType) -> str:
    return (
        f"The text gives {' '.join(finding.values[0].split())!r}, which is not a {'whole ' * (kind == 'date')}{kind}."
    )
