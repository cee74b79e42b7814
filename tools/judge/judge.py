"""Load the judge, put a question to it, and turn its verdict into a finding."""

from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from quoth.answers import Flag, Usage
from quoth.checklists.brief import Brief
from quoth.config import DEFAULT_JUDGE, DEFAULT_READER
from quoth.documents.windows import Passage
from quoth.models.conversion import identity
from quoth.models.lazy import Lazy
from quoth.models.t5 import T5
from quoth.prompts import PromptLibrary
from quoth.storage import digest
from quoth.tools.calibration import Calibrator
from quoth.tools.findings import DISAGREE, Finding
from quoth.tools.judge.amendments import amendments
from quoth.tools.judge.choices import choose
from quoth.tools.judge.inquiry import Inquiry
from quoth.tools.judge.memo import Memo
from quoth.tools.judge.statements import rewordings, statements
from quoth.tools.judge.verdicts import Verdict, decide
from quoth.tools.judge.verifier import Verifier
from quoth.tools.reader import Query, Reader
from quoth.tools.reader.legibility import if_legible
from quoth.tools.reader.view import as_question

CALIBRATION = Path(__file__).with_name("calibration.json")
_LEAST_CHANCE = 0.5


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
        self.calibrator, self.memo = Calibrator.load(CALIBRATION), Memo()
        self.fitted_for = self.name, f"{self.prompt.label} {prompts['second_look'].label}"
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

    def decide(self, query: Query, brief: Brief) -> Judged:
        selection = self.selector.select(query.texts, brief.look_back)
        verifier = Verifier(self.model, self.memo, self.prompt, self._prompts["second_look"])
        inquiry = Inquiry(query, brief, selection, verifier, self.calibrator)
        if query.type == "choice":
            verdict = choose(inquiry)
        else:
            verdict = decide(inquiry, statements(query.question, brief, self.statement))
        if verdict.value and verdict.evidence and not verdict.against:
            verdict = replace(verdict, against=amendments(inquiry.index, verdict.evidence[0], selection.counts)[:1])
        finding = _finding(inquiry, verdict)
        if finding.values and verdict.chance < self.settings.min_confidence and not verdict.against:
            finding = replace(finding, flags=tuple(dict.fromkeys([*finding.flags, "doubtful"])))
        if self.fitted_for != (self.calibrator.model, self.calibrator.prompt):
            finding = replace(finding, confidence=None)
        read = tuple(selection.passages(inquiry.premises.read))
        finding = if_legible(finding, query, read, self.model.respell)
        return Judged(finding, read, selection.outside, verifier.usage, self.prompt.label)

    def _statement(self, question: str) -> str:
        """No rule says where a question's subject ends, but T5 knows which rewording is English."""
        if len(options := rewordings(question)) == 1:
            return options[0]
        asked = self.prompt.fill("reword", question=as_question(question, ""))
        return max(zip(self.model.score([asked] * len(options), options), options, strict=True))[1]


def _finding(inquiry: Inquiry, verdict: Verdict) -> Finding:
    value, doubts = verdict.value, (verdict.doubt,) if verdict.doubt else ()
    units = dict.fromkeys([*verdict.evidence[:1], *verdict.against, *verdict.evidence[1:]])
    evidence = tuple(inquiry.index.units[unit] for unit in units)
    if value is None and verdict.chance >= _LEAST_CHANCE and not doubts:
        closest = evidence if inquiry.brief.terms else ()
        return Finding(reason="absent", retrieved=closest, confidence=verdict.chance, is_screened=inquiry.is_screened)
    flags: tuple[Flag, ...] = ("conflict",) if verdict.against else ("silence",) if verdict.is_silence else ()
    warnings = (DISAGREE,) if verdict.against else ()
    is_guess = verdict.chance < _LEAST_CHANCE and not (verdict.against or inquiry.brief.silence_means_no)
    if value is None or is_guess or value not in inquiry.query.options:
        return Finding(reason="unsure", retrieved=evidence, warnings=(*warnings, *doubts), flags=flags[: len(warnings)])
    finding = Finding((value,), None, (), evidence, verdict.chance, warnings, flags, verdict.reasoning)
    return finding.doubted(verdict.doubt) if verdict.doubt else finding
