"""Load the judge, put a question to it, and turn its verdict into a finding."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple, Protocol

from quoth.answers import NOT_STATED, Flag, Usage
from quoth.checklists.brief import Brief
from quoth.config import DEFAULT_JUDGE, DEFAULT_READER, DEFAULT_VERIFIER
from quoth.documents.windows import Passage
from quoth.forks import Lazy
from quoth.models.conversion import identity
from quoth.models.nli import load_nli
from quoth.models.t5 import T5
from quoth.prompts import PromptLibrary
from quoth.retrievers.passages import best_first
from quoth.storage import digest
from quoth.tools.calibration import Calibrator
from quoth.tools.findings import DISAGREE, Finding
from quoth.tools.judge import second_reading
from quoth.tools.judge.amendments import amendments
from quoth.tools.judge.choices import choose
from quoth.tools.judge.inquiry import Inquiry
from quoth.tools.judge.memo import Memo
from quoth.tools.judge.statements import rewordings, statements
from quoth.tools.judge.verdicts import Verdict, decide
from quoth.tools.judge.verifier import Verifier
from quoth.tools.quantities.thresholds import Threshold
from quoth.tools.reader import Query, Reader
from quoth.tools.reader.legibility import if_legible
from quoth.tools.reader.view import as_question
from quoth.wording import words_for

CALIBRATION = Path(__file__).with_name("calibration.json")
_LEAST_CHANCE = 0.4
# In passages.
_REREAD = 2


class Judged(NamedTuple):
    finding: Finding
    read: tuple[Passage, ...]
    skipped: tuple[Passage, ...]
    usage: Usage
    prompt: str | None = None


class Weights(Protocol):
    """What a learned folder supplies. They fit only the logits of `t5`."""

    label: str
    t5: str
    # It withholds the answers that fall short of a chosen precision.
    has_precision: bool

    def verdict(self, inquiry: Inquiry, general: Callable[[Inquiry], Finding]) -> Verdict | str:
        """Or else why they may not answer. `general` gives the finding of the judge's own weights."""


class Judge:
    """flan-t5-large and an NLI model. Another T5, named here or as `judge` or `reader`, works alone by default."""

    def __init__(
        self, reader: Reader, prompts: PromptLibrary, name: str | None = None, learned: Weights | None = None
    ) -> None:
        self.reader, self.selector, self._prompts, self.prompt = reader, reader.selector, prompts, prompts["judge"]
        own_reader = reader.settings.reader != DEFAULT_READER
        self.name = name or reader.settings.judge or (reader.settings.reader if own_reader else DEFAULT_JUDGE)
        self.settings = reader.settings.model_copy(update={"judge": self.name})
        self.nli = self.settings.verifier or (DEFAULT_VERIFIER if self.name == DEFAULT_JUDGE else None)
        self.models = " + ".join(filter(None, (self.nli, self.name)))
        self.calibrator, self.memo = Calibrator.load(CALIBRATION), Memo()
        self._nli = Lazy(lambda: load_nli(self.settings, self.nli) if self.nli else None)
        self._model = Lazy(lambda: reader.model if self.name == self.settings.reader else T5(self.settings, "judge"))
        self.statement = lru_cache(maxsize=1024)(self._statement)
        self.learned = learned
        self._taught = Judge(reader, prompts, learned.t5) if learned and learned.t5 != self.name else None

    @property
    def model(self) -> T5:
        return self._model()

    @cached_property
    def identity(self) -> str:
        """Differs between judges that may answer differently."""
        how = (
            self.settings.reader_backend,
            self.prompt.parts,
            self._prompts["second_look"].parts,
            self.calibrator.coefficients,
        )
        return digest(identity(self.name), self.nli and identity(self.nli), how)

    def attempt(self, query: Query) -> tuple[str, ...]:
        return self.unlearned(query, Brief()).finding.values

    def inquiry(self, query: Query, brief: Brief) -> Inquiry:
        verifier = Verifier(self.model, self._nli(), self.memo, self._prompts)
        selection = self.selector.select(query.texts, brief.look_back)
        return Inquiry(query, brief, selection, verifier, self.calibrator, self.statement, self.reader)

    def decide(self, query: Query, brief: Brief) -> Judged:
        """By the learned weights where they apply, and otherwise by the judge's own."""
        if not self.learned:
            return self.unlearned(query, brief)
        if not isinstance(cause := self._by(self.learned, query, brief), str):
            return cause
        judged = self.unlearned(query, brief)
        finding, warning = judged.finding, f"{cause}, so the unlearned judge answered."
        if self.learned.has_precision and (finding.values or finding.reason == "absent"):
            leaning = words_for(finding.values[0] if finding.values else NOT_STATED)
            warning = f"{cause}. The unlearned judge leans to {leaning}, but no precision is known for it."
            finding = replace(finding, values=(), reason="unsure", confidence=None)
        return judged._replace(finding=replace(finding, warnings=(*finding.warnings, warning)))

    def second_reading(self, query: Query, read: Sequence[Passage], first: Finding) -> tuple[Finding, Usage]:
        """Of a question for spans. It is made only with the model that it was measured on."""
        if self.name != DEFAULT_JUDGE or not read or not second_reading.is_due(query, first):
            return first, Usage()
        best = (read if query.relevance else best_first(query.question, read, query.texts))[:_REREAD]
        return second_reading.read_again(query, best, first, self.model, self._prompts["second_reader"])

    def unlearned(self, query: Query, brief: Brief) -> Judged:
        inquiry = self.inquiry(query, brief)
        return _judged(inquiry, self._general(inquiry), self.prompt.label)

    def _general(self, inquiry: Inquiry) -> Finding:
        finding = _finding(inquiry, _verdict(inquiry))
        if (self.models, self.prompt.label) != (self.calibrator.model, self.calibrator.prompt):
            return replace(finding, confidence=None)
        is_low = finding.values and (finding.confidence or 0) < self.settings.min_judged_confidence
        return finding.doubted() if is_low else finding

    def _by(self, learned: Weights, query: Query, brief: Brief) -> Judged | str:
        own = self._taught or self
        inquiry = own.inquiry(query, brief)
        if isinstance(verdict := learned.verdict(inquiry, own._general), str):
            return verdict
        finding = _finding(inquiry, _checked(inquiry, verdict), shows_closest=True)
        if learned.has_precision and verdict.value and {"conflict", "doubtful"} & {*finding.flags}:
            finding = replace(finding, values=(), reason="unsure", confidence=None)
        return _judged(inquiry, finding, learned.label)

    def _statement(self, question: str) -> str:
        """No rule says where a question's subject ends, but T5 knows which rewording is English."""
        if len(options := rewordings(question)) == 1:
            return options[0]
        asked = self.prompt.fill("reword", question=as_question(question, ""))
        return max(zip(self.model.score([asked] * len(options), options), options, strict=True))[1]


def _verdict(inquiry: Inquiry) -> Verdict:
    if inquiry.query.type == "choice":
        return choose(inquiry)
    return decide(inquiry, statements(inquiry.query.question, inquiry.brief, inquiry.reword))


def _checked(inquiry: Inquiry, learned: Verdict) -> Verdict:
    """No weights know of a later amendment, or can compare a figure with a threshold."""
    if not learned.value or learned.is_silence:
        return learned
    learned = replace(learned, against=amendments(inquiry.index, learned.evidence[0], inquiry.selection.counts)[:1])
    if inquiry.query.type != "verdict" or not Threshold.of(inquiry.brief.statement or inquiry.query.question):
        return learned
    compared = _verdict(inquiry)
    if not compared.reasoning or compared.doubt or compared.value == learned.value:
        return replace(learned, reasoning=compared.reasoning if compared.value == learned.value else None)
    return replace(learned, doubt=f"The figures say otherwise: {compared.reasoning}")


def _judged(inquiry: Inquiry, finding: Finding, label: str) -> Judged:
    selection, verifier = inquiry.selection, inquiry.verifier
    read = tuple(selection.passages(inquiry.premises.read))
    finding = if_legible(finding, inquiry.query, read, verifier.model.respell)
    return Judged(finding, read, selection.outside, verifier.usage, label)


def _finding(inquiry: Inquiry, verdict: Verdict, *, shows_closest: bool = False) -> Finding:
    units = [*verdict.evidence[:1], *verdict.against, *verdict.evidence[1:]]
    evidence = tuple(inquiry.index.units[unit] for unit in dict.fromkeys(units))
    value, chance, doubts = verdict.value, verdict.chance, (verdict.doubt,) if verdict.doubt else ()
    if value is None and chance >= _LEAST_CHANCE and not doubts:
        closest = evidence if shows_closest or inquiry.brief.terms or not inquiry.fits else ()
        return Finding(reason="absent", retrieved=closest, confidence=chance, is_screened=inquiry.selection.is_screened)
    flags: tuple[Flag, ...] = ("conflict",) if verdict.against else ("silence",) if verdict.is_silence else ()
    warnings = (DISAGREE,) if verdict.against else ()
    if value is None or value not in inquiry.query.options or (chance < _LEAST_CHANCE and not flags):
        return Finding(reason="unsure", retrieved=evidence, warnings=(*warnings, *doubts), flags=flags[: len(warnings)])
    finding = Finding((value,), None, (), evidence, chance, warnings, flags, verdict.reasoning)
    return finding.doubted(verdict.doubt) if verdict.doubt else finding
