"""Load the judge, put a question to it, and turn its verdict into a finding."""

import threading
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from quoth.answers import Flag, Usage
from quoth.checklists.brief import Brief
from quoth.config import DEFAULT_JUDGE, DEFAULT_READER
from quoth.documents.timeline import Window
from quoth.documents.windows import Passage, merged
from quoth.models.t5 import T5
from quoth.prompts import Prompt
from quoth.retrievers.record import Indexer
from quoth.tools.durations import Threshold
from quoth.tools.findings import DISAGREE, Finding
from quoth.tools.judge.amendments import amendments
from quoth.tools.judge.case import Case
from quoth.tools.judge.choices import choose
from quoth.tools.judge.lasting import decide_length
from quoth.tools.judge.memo import Memo
from quoth.tools.judge.statements import rewordings, statements
from quoth.tools.judge.verdicts import Verdict, decide
from quoth.tools.reader import Query, Reader
from quoth.tools.reader.calibration import Calibration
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
    """flan-t5-large, unless `judge` names another T5 or the reader is not the default. Loaded on first use."""

    def __init__(self, reader: Reader, prompt: Prompt, indexer: Indexer) -> None:
        self.settings, self.prompt, self.indexer = reader.settings, prompt, indexer
        own_reader = self.settings.reader != DEFAULT_READER
        self.name = self.settings.judge or (self.settings.reader if own_reader else DEFAULT_JUDGE)
        self.calibration = Calibration.load(CALIBRATION)
        self._reader = reader
        self._model: T5 | None = None
        self._loading, self._memo = threading.Lock(), Memo()
        self.statement = lru_cache(maxsize=1024)(self._statement)

    @property
    def model(self) -> T5:
        with self._loading:
            self._model = self._model or self._loaded()
            return self._model

    def named(self, name: str) -> "Judge":
        """This judge, or one like it on the T5 `name`."""
        if name == self.name:
            return self
        other = Judge(self._reader, self.prompt, self.indexer)
        other.name, other.settings = name, self.settings.model_copy(update={"judge": name})
        return other

    def case(self, query: Query, brief: Brief) -> Case:
        window = Window.of(self.settings.as_of, brief.look_back)
        index = self.indexer.index(query.texts)
        return Case(query, brief, index, window, self.model, self._memo, self.prompt, thorough=self.settings.thorough)

    def decide(self, query: Query, brief: Brief) -> Judged:
        case = self.case(query, brief)
        verdict = self._verdict(case)
        if verdict.value and verdict.evidence and not verdict.against:
            verdict = replace(verdict, against=amendments(case.index, verdict.evidence[0], case.counts)[:1])
        finding = _finding(case, verdict)
        if (self.name, self.prompt.label) != (self.calibration.model, self.calibration.prompt):
            finding = replace(finding, confidence=None)
        read = tuple(merged([case.index.units[unit] for unit in case.read], query.texts))
        skipped = tuple(case.index.divided(case.window)[1]) if case.window else ()
        finding = if_legible(finding, query, read, self.model.respell)
        return Judged(finding, read, skipped, case.usage, self.prompt.label)

    def _verdict(self, case: Case) -> Verdict:
        if not case.units:
            return Verdict(None, _LEAST_CHANCE, (), not_yes=_LEAST_CHANCE)
        if case.query.type == "choice":
            return choose(case, self.calibration)
        parts = statements(case.query.question, case.brief, self.statement)
        if not case.brief.parts and (threshold := Threshold.of(parts[0].text)):
            return decide_length(case, parts[0], threshold, self.calibration)
        return decide(case, parts, self.calibration)

    def _statement(self, question: str) -> str:
        """No rule says where a question's subject ends, but T5 knows which rewording is English."""
        if len(options := rewordings(question)) == 1:
            return options[0]
        asked = self.prompt.fill("reword", question=as_question(question, ""))
        return max(zip(self.model.score([asked] * len(options), options), options, strict=True))[1]

    def _loaded(self) -> T5:
        if self.name == self.settings.reader:
            return self._reader.model
        return T5(self.settings.model_copy(update={"judge": self.name}), "judge")


def _finding(case: Case, verdict: Verdict) -> Finding:
    value, chance, warnings = verdict.value, verdict.chance, verdict.warnings
    flags: list[Flag] = ["silence"] * verdict.is_partial
    if value != "yes" and case.brief.silence_means_no and not warnings:
        flags = ["silence"] if value is None or verdict.is_partial or chance < _LEAST_CHANCE else []
        value, chance = "no", max(chance, verdict.not_yes)
    units = [*verdict.evidence[:1], *verdict.against, *verdict.evidence[1:]]
    evidence = tuple(case.index.units[unit] for unit in dict.fromkeys(units))
    is_sure = chance >= _LEAST_CHANCE and (value is None or value in case.query.options)
    if verdict.against:
        flags, warnings, chance = ["conflict"], (*warnings, DISAGREE), DISPUTED
    if value is None and is_sure:
        closest = evidence if case.brief.terms else ()
        return Finding(reason="absent", retrieved=closest, confidence=chance, warnings=warnings)
    if value is None or not is_sure:
        return Finding(
            reason="unsure", retrieved=evidence, warnings=warnings, flags=("conflict",) if verdict.against else ()
        )
    return Finding((value,), None, (), evidence, chance, warnings, tuple(flags), verdict.reasoning)
