"""Load the judge, put a question to it, and turn its verdict into a finding."""

from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from quoth.answers import Flag, Usage
from quoth.checklists.brief import Brief
from quoth.config import DEFAULT_JUDGE, DEFAULT_READER
from quoth.documents.windows import Passage
from quoth.forks import Lazy
from quoth.models.conversion import identity
from quoth.models.t5 import T5
from quoth.prompts import PromptLibrary
from quoth.storage import digest
from quoth.tools.calibration import Calibrator
from quoth.tools.findings import DISAGREE, Finding
from quoth.tools.judge.amendments import amendments, endings
from quoth.tools.judge.choices import choose
from quoth.tools.judge.comparison import compared
from quoth.tools.judge.inquiry import Inquiry
from quoth.tools.judge.memo import Memo
from quoth.tools.judge.statements import rewordings, statements
from quoth.tools.judge.verdicts import Verdict, decide
from quoth.tools.judge.verifier import Verifier
from quoth.tools.quantities.thresholds import Threshold
from quoth.tools.reader import Query, Reader
from quoth.tools.reader.legibility import if_legible
from quoth.tools.reader.view import as_question

CALIBRATION = Path(__file__).with_name("calibration.json")
_LEAST_CHANCE, DISPUTED = 0.55, 0.5


class Judged(NamedTuple):
    finding: Finding
    read: tuple[Passage, ...]
    skipped: tuple[Passage, ...]
    usage: Usage
    prompt: str | None = None


class Judge:
    """flan-t5-large, unless `name` or the settings name another T5, or the reader is not the default."""

    def __init__(self, reader: Reader, prompts: PromptLibrary, name: str | None = None) -> None:
        self.reader, self.selector, self._prompts, self.prompt = reader, reader.selector, prompts, prompts["judge"]
        own_reader = reader.settings.reader != DEFAULT_READER
        self.name = name or reader.settings.judge or (reader.settings.reader if own_reader else DEFAULT_JUDGE)
        self.settings = reader.settings.model_copy(update={"judge": self.name})
        self.calibrator, self._memo = Calibrator.load(CALIBRATION), Memo()
        self._model = Lazy(lambda: reader.model if self.name == self.settings.reader else T5(self.settings, "judge"))
        self.statement = lru_cache(maxsize=1024)(self._statement)

    @property
    def model(self) -> T5:
        return self._model()

    @cached_property
    def identity(self) -> str:
        """Differs between judges that may answer differently."""
        how = self.settings.reader_backend, self.prompt.parts, self.calibrator.coefficients
        return digest(identity(self.name), how)

    def named(self, name: str) -> "Judge":
        """This judge, or one like it on the T5 `name`."""
        return self if name == self.name else Judge(self.reader, self._prompts, name)

    def attempt(self, query: Query) -> tuple[str, ...]:
        return self.decide(query, Brief()).finding.values

    def inquiry(self, query: Query, brief: Brief) -> Inquiry:
        verifier = Verifier(self.model, self._memo, self.prompt, self._prompts["second_look"])
        return Inquiry(query, brief, self.selector.select(query.texts, brief.look_back), verifier, self.calibrator)

    def decide(self, query: Query, brief: Brief) -> Judged:
        inquiry = self.inquiry(query, brief)
        selection, verdict = inquiry.selection, self._verdict(inquiry)
        if verdict.value and verdict.evidence:
            verdict = _unless_taken_back(inquiry, verdict)
        finding = _finding(inquiry, verdict)
        if (self.name, self.prompt.label) != (self.calibrator.model, self.calibrator.prompt):
            finding = replace(finding, confidence=None)
        read = tuple(selection.passages(inquiry.premises.read))
        finding = if_legible(finding, query, read, self.model.respell)
        return Judged(finding, read, selection.outside, inquiry.verifier.usage, self.prompt.label)

    def _verdict(self, inquiry: Inquiry) -> Verdict:
        if not inquiry.selection.units:
            return Verdict(None, _LEAST_CHANCE, (), not_yes=_LEAST_CHANCE)
        if inquiry.query.type == "choice":
            return choose(inquiry)
        parts = statements(inquiry.query.question, inquiry.brief, self.statement)
        return compared(inquiry, parts) if any(Threshold.of(part.text) for part in parts) else decide(inquiry, parts)

    def _statement(self, question: str) -> str:
        """No rule says where a question's subject ends, but T5 knows which rewording is English."""
        if len(options := rewordings(question)) == 1:
            return options[0]
        asked = self.prompt.fill("reword", question=as_question(question, ""))
        return max(zip(self.model.score([asked] * len(options), options), options, strict=True))[1]


def _unless_taken_back(inquiry: Inquiry, verdict: Verdict) -> Verdict:
    index, first, counts = inquiry.index, verdict.evidence[0], inquiry.selection.counts
    if verdict.value == "yes" and (ended := endings(index, first, inquiry.query.question, counts)):
        return Verdict("no", verdict.chance, ended[-1:], [first])
    return replace(verdict, against=verdict.against or amendments(index, first, counts)[:1])


def _finding(inquiry: Inquiry, verdict: Verdict) -> Finding:
    value, chance, warnings = verdict.value, verdict.chance, verdict.warnings
    flags: list[Flag] = ["silence"] * verdict.is_partial
    if value != "yes" and inquiry.brief.silence_means_no and not warnings:
        flags = ["silence"] if value is None or verdict.is_partial or chance < _LEAST_CHANCE else []
        value, chance = "no", max(chance, verdict.not_yes)
    units = [*verdict.evidence[:1], *verdict.against, *verdict.evidence[1:]]
    evidence = tuple(inquiry.index.units[unit] for unit in dict.fromkeys(units))
    is_sure = chance >= _LEAST_CHANCE and (value is None or value in inquiry.query.options)
    if verdict.against:
        flags, warnings, chance = ["conflict"], (*warnings, DISAGREE), DISPUTED
    if value is None and is_sure and not verdict.doubt:
        closest = evidence if inquiry.brief.terms else ()
        return Finding(reason="absent", retrieved=closest, confidence=chance, warnings=warnings)
    if value is None or not is_sure:
        warnings += (verdict.doubt,) if verdict.doubt else ()
        return Finding(
            reason="unsure", retrieved=evidence, warnings=warnings, flags=("conflict",) if verdict.against else ()
        )
    finding = Finding((value,), None, (), evidence, chance, warnings, tuple(flags), verdict.reasoning)
    return finding.doubted(verdict.doubt) if verdict.doubt else finding
