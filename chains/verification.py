"""The embedded models check a chat model's answer, code overrules it on figures and ticks, and it gets a confidence."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from quoth.chains.job import Job
from quoth.documents.dates import dates
from quoth.documents.sentences import sentence_of
from quoth.documents.structure import structure
from quoth.documents.windows import Passage, entire, merged
from quoth.tools.calibration import Calibrator, Features, log_odds
from quoth.tools.findings import Finding
from quoth.tools.judge.judge import Judge
from quoth.tools.judge.recency import Recency
from quoth.tools.judge.support import objection, read_quotes, rests_on_absence
from quoth.tools.quantities.figures import figures
from quoth.tools.quantities.thresholds import Threshold
from quoth.tools.questions import wants_explanation
from quoth.tools.reader.candidates import key
from quoth.tools.reader.forms import unless_blank
from quoth.tools.reader.labels import by_meaning
from quoth.tools.reader.reader import look_up
from quoth.wording import words_for

CALIBRATION = Path(__file__).with_name("verification.json")
_MOST_WINDOWS = 3
_HEDGE = re.compile(r"\bnot (?:\w+ly )?(?:stated?|say|mention(?:ed)?|specif(?:y|ied))\b", re.IGNORECASE)
_OTHER_FIGURE = "The model relied on another figure or date than the one that was compared."
_OVERRULED = "The model answered {}, but this is what stands under the question's label."
_NOT_WORKED_OUT = "The model answered {}, but no figures or dates were found to work that out from."


class Checked(NamedTuple):
    """`features` are for the regression that `kind` names. There is none where code decided."""

    finding: Finding
    kind: str | None = None
    features: Features | None = None


class Verification:
    def __init__(self, judge: Judge) -> None:
        self._judge, self._reader, self._calibrator = judge, judge.reader, Calibrator.load(CALIBRATION)

    def verified(self, job: Job) -> Job:
        try:
            finding, kind, features = self.checked(job)
        except (RuntimeError, MemoryError) as error:
            cause = f"The embedded models failed to check the answer: {type(error).__name__}."
            return replace(job, finding=job.finding.unsupported(cause))
        if kind and features:
            chance = self._calibrator.chance(kind, features)
            is_low = kind == "options" and chance < self._judge.settings.min_judged_confidence and not finding.flags
            finding = replace(finding.doubted() if is_low else finding, confidence=chance)
        return replace(job, finding=finding)

    def checked(self, job: Job) -> Checked:
        finding = job.finding
        if job.route.type == "verdict" and (decided := self._compared(job)):
            return Checked(decided)
        if job.route.type == "spans" and (looked_up := self._looked_up(job)):
            return Checked(looked_up)
        if not finding.values:
            return Checked(finding, "absent", {"bias": 1}) if finding.reason == "absent" else Checked(finding)
        if job.route.type == "free" and _HEDGE.search(finding.values[0]) and not _HEDGE.search(_sentences(job)[0]):
            job = replace(job, finding=finding.doubted("The model also says that the text does not state this."))
        return self._judged(job) if job.query.options else self._read_again(job)

    def _compared(self, job: Job) -> Finding | None:
        """A threshold is tested on the whole record, which has its dates and its other readings, or else the quotes."""
        if not _has_threshold(job):
            return None
        found = self._judge.unlearned(job.query, job.request.brief).finding
        if not found.reasoning and job.finding.quoted:
            own = self._judge.unlearned(replace(job.query, texts=_sentences(job)), job.request.brief).finding
            found = replace(own, quoted=job.finding.quoted, retrieved=()).doubted() if own.reasoning else found
        if not (found.values and found.reasoning):
            # A figure that code saw and could not compare is no silence.
            return found if job.finding.reason == "absent" and found.reason == "unsure" and found.retrieved else None
        claimed, decided = job.finding, _instead(job.finding, found)
        is_apart = claimed.quoted and claimed.values != found.values and not _meet(claimed.quoted, _evidence(found))
        return (
            decided.doubted(_OTHER_FIGURE)
            if is_apart and any(figures(own) or dates(own, False) for own in _sentences(job))
            else decided
        )

    def _looked_up(self, job: Job) -> Finding | None:
        """What the record's structure makes of the question, unless that leaves the model's answer as it is."""
        claimed, query, everything = job.finding, job.query, entire(job.request.texts)
        if known := look_up(query, everything):
            is_disputed = claimed.values and not _agreement(claimed, known)
            return known.doubted(_OVERRULED.format("; ".join(claimed.values))) if is_disputed else known
        meant = by_meaning(query, everything, unless_blank(claimed, query), self._reader.selector.encoder)
        return meant if meant != claimed else None

    def _judged(self, job: Job) -> Checked:
        """The judge reads whole sentences, since a quote may stop short of a denial. Against silence, it reads all."""
        finding, brief, claimed = job.finding, job.request.brief, job.finding.values[0]
        if "unsupported" in finding.flags:
            return Checked(finding, "options", {"bias": 1, "objection": 1})
        quoted = job.query if "silence" in finding.flags else replace(job.query, texts=_sentences(job))
        found = read_quotes(self._judge, quoted, brief, claimed)
        if found.values and found.values != finding.values and _has_ticks(job):
            return Checked(_instead(finding, replace(found, quoted=finding.quoted, retrieved=())))
        if cause := objection(found, quoted, brief, claimed):
            if _has_threshold(job):
                warning = _NOT_WORKED_OUT.format(words_for(claimed))
                return Checked(Finding(reason="unsure", retrieved=finding.quoted, warnings=(warning,)))
            return Checked(finding.unsupported(cause), "options", {"bias": 1, "objection": 1})
        if found.confidence is None:
            return Checked(finding)
        # For an absence, the judge's finding is that the text is silent, or says no.
        name = "absence" if rests_on_absence(claimed, brief) else "agreed"
        return Checked(finding, "options", {"bias": 1, name: log_odds(found.confidence)})

    def _read_again(self, job: Job) -> Checked:
        """The reader answers the same question from the windows in which the evidence stands."""
        finding, query = job.finding, job.query
        selection = self._reader.selector.select(query.texts, job.request.brief.look_back)
        windows = [one for one in self._reader.passages(query, selection) if _meet([one], _evidence(finding))]
        found = self._reader.read([(query, windows[:_MOST_WINDOWS])])[0][0] if windows else Finding()
        if found.is_computed and not found.flags:
            return Checked(_instead(finding, found))
        if not self._reader.extractor(query).is_calibrated:
            return Checked(finding)
        is_explained = query.type == "free" and wants_explanation(query.question)
        same = float(_meet(_evidence(found), finding.quoted)) if is_explained else _agreement(finding, found)
        # What is looked up has no confidence, and is seldom wrong.
        sure = float(bool(found.values)) if found.confidence is None else found.confidence
        features = {
            "bias": 1,
            "same": same,
            "same_and_sure": same * sure,
            "other_and_sure": (1 - same) * sure * bool(found.values),
            "absent_and_sure": sure * (found.reason == "absent"),
            "values": math.log(len(finding.values)),
            "warned": float(bool(finding.warnings)),
        }
        return Checked(finding, "values", features)


def _has_threshold(job: Job) -> bool:
    statement = job.request.brief.statement or job.request.question
    return job.route.type == "verdict" and bool(Threshold.of(statement) or Recency.of(statement))


def _has_ticks(job: Job) -> bool:
    fields = (structure(job.request.texts[number]).field_at(span.start) for number, span in job.finding.quoted)
    return any(field and field.ticks for field in fields)


def _sentences(job: Job) -> list[str]:
    """The quotes as one text, each with the rest of its sentence."""
    texts = job.request.texts
    whole = [Passage(document, sentence_of(span, texts[document])) for document, span in job.finding.quoted]
    return ["\n".join(passage.of(texts) for passage in merged(whole, texts))]


def _instead(claimed: Finding, decided: Finding) -> Finding:
    if not claimed.values or _agreement(claimed, decided):
        return decided
    warning = f"The model answered {words_for('; '.join(claimed.values))}, but this was worked out in code."
    return replace(decided, warnings=(*decided.warnings, warning))


def _evidence(finding: Finding) -> tuple[Passage, ...]:
    return finding.quoted or finding.retrieved


def _meet(these: Sequence[Passage], those: Sequence[Passage]) -> bool:
    return any(one.document == other.document and one.span.overlaps(other.span) for one in these for other in those)


def _agreement(one: Finding, other: Finding) -> float:
    """F1 of their words."""
    own, others = ({word for value in finding.values for word in key(value).split()} for finding in (one, other))
    return 2 * len(own & others) / (len(own) + len(others) or 1)
