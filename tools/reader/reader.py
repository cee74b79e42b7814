"""Read a batch of questions: window the texts, and hand each question to the extractor for its type."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from langchain_core.runnables.config import ContextThreadPoolExecutor

from quoth.answers import Usage
from quoth.config import Settings
from quoth.documents.sentences import sentence_of
from quoth.documents.windows import Passage
from quoth.forks import Lazy
from quoth.models.conversion import identity
from quoth.models.learned import Learned, attempt_key
from quoth.models.t5 import T5
from quoth.prompts import PromptLibrary
from quoth.retrievers.selection import Selection, Selector
from quoth.storage import digest
from quoth.tools.arithmetic.calculator import Calculator
from quoth.tools.findings import Finding
from quoth.tools.keyphrases import picking
from quoth.tools.keyphrases.presence import opening
from quoth.tools.quantities.values import holds_value
from quoth.tools.questions import expected_number
from quoth.tools.reader.agreements import from_agreement
from quoth.tools.reader.extractors import Extractor, KeyphraseExtractor, Result, SpanExtractor, Task
from quoth.tools.reader.forms import as_laid_out
from quoth.tools.reader.free import as_free
from quoth.tools.reader.labels import by_meaning, from_label
from quoth.tools.reader.legibility import if_legible
from quoth.tools.reader.query import Query, windows_of
from quoth.tools.reader.tuned.extractor import TunedExtractor
from quoth.tools.reader.tuned.model import TunedModel

_LOW_CONFIDENCE, _MANY_WINDOWS = 0.2, 3
# A calculation is several short calls in turn, so it takes a few at once to keep the cores busy.
_AT_ONCE = 3


class Reader:
    """A `learned` folder supplies the extractors for the types that it has learned."""

    def __init__(self, settings: Settings, prompts: PromptLibrary, learned: Learned | None = None) -> None:
        self.settings, self.learned, self.selector = settings, learned, Selector(settings)
        self.prompt, self._subject = prompts["reader"], prompts["subject"]
        self.skills = learned.manifest.skills if learned else {}
        self._model, tuned = Lazy(lambda: T5(settings)), Lazy(self._open_tuned)
        self._spans = SpanExtractor(self._model, settings.reader, self.prompt)
        self._keyphrases = KeyphraseExtractor(self._spans, self._subject, settings)
        self.calculator = Calculator(self._spans, self.selector, self.prompt)
        self._tuned: dict[str, Extractor] = {kind: TunedExtractor(tuned, skill) for kind, skill in self.skills.items()}

    @classmethod
    def of(cls, settings: Settings, prompts: PromptLibrary) -> "Reader":
        """With the learned folder that `settings` name."""
        learned = Learned(settings.learned) if settings.learned else None
        if learned and learned.manifest.is_empty:
            message = "%s holds no model, as learning gave none that was better."
            logging.getLogger("quoth").warning(message, learned.folder)
        return cls(settings, prompts, learned)

    @property
    def model(self) -> T5:
        return self._model()

    @cached_property
    def identity(self) -> str:
        """Differs between readers that may answer differently."""
        settings = self.settings
        how = (
            settings.reader_backend,
            settings.reader_max_windows,
            self.prompt.parts,
            (self._spans.calibrator.coefficients, self.calculator.calibrator.coefficients),
            (settings.encoder, self._subject.parts, picking.fitted().coefficients),
        )
        base = digest(identity(settings.reader), how)
        return digest(base, self.learned.identity) if self.learned and self.skills else base

    def extractor(self, query: Query) -> Extractor:
        return self._tuned.get(query.type) or self._base(query)

    def passages(self, query: Query, selection: Selection | None = None) -> tuple[Passage, ...]:
        """Every window of the texts, or past `reader_max_windows` those that match best."""
        selection = selection or Selection(self.selector, query.texts, None)
        windows = windows_of(query.texts, self.extractor(query).model().size, selection.inside)
        wanted = opening(query.texts) if query.type == "keyphrases" else query.question
        # A window that the structure rules out has been read, by code, and takes no model's time.
        open = [window for window in windows if _is_open(query, window)]
        return tuple(sorted({*windows} - {*open} | {*selection.top(wanted, open, self.settings.reader_max_windows)}))

    def read(self, tasks: Sequence[Task]) -> list[Result]:
        extractors = [self.extractor(query) for query, _ in tasks]
        done = {
            extractor: iter(
                self._read(extractor, [t for t, own in zip(tasks, extractors, strict=True) if own is extractor])
            )
            for extractor in dict.fromkeys(extractors)
        }
        return [next(done[extractor]) for extractor in extractors]

    def attempt(self, query: Query) -> Sequence[str]:
        """The values for a labelled example, from a model that was not trained on it."""
        extractor, key = self.extractor(query), attempt_key(query.question, query.texts[0])
        if self.learned and query.type in self.skills and key in self.learned.attempts:
            if (earlier := self.learned.attempts[key]) is not None:
                return earlier
            extractor = self._base(query)
        return self._read(extractor, [(query, self.passages(query))])[0][0].values

    def opened(self, task: Task) -> Task:
        """With only the passages that may hold the answer, and for one value among many windows their ranks."""
        query, passages = task
        is_single = query.value_type or (query.type == "spans" and expected_number(query.question) == "one")
        if is_single and len(passages) >= _MANY_WINDOWS and not query.relevance:
            selection = Selection(self.selector, query.texts, None)
            ranks, is_thorough = selection.index.ranks(query.question), selection.is_thorough
            query = replace(query, rank=ranks, is_screened=selection.is_screened, is_thorough=is_thorough)
        return query, [passage for passage in passages if _is_open(query, passage)]

    def _base(self, query: Query) -> Extractor:
        return self._keyphrases if query.type == "keyphrases" else self._spans

    def _open_tuned(self) -> TunedModel:
        assert self.learned
        with self.learned.reading():
            templates: dict[str, str] = {kind: skill.template for kind, skill in self.skills.items()}
            return TunedModel(self.learned.model, templates, self.settings)

    def _read(self, extractor: Extractor, tasks: Sequence[Task]) -> list[Result]:
        """What the structure answers needs no model."""
        opened = list(map(self.opened, tasks))
        known = [look_up(*task) for task in tasks]
        due = [task for task, finding in zip(opened, known, strict=True) if task[1] and not finding]
        results = iter(extractor.extract(due) if due else [])
        found = [
            next(results) if passages and not finding else (finding or Finding(reason="absent"), Usage())
            for (_, passages), finding in zip(opened, known, strict=True)
        ]
        with ContextThreadPoolExecutor(_AT_ONCE) as pool:
            revised = list(pool.map(self._revised, tasks, found, known))
        return [(_finished(extractor, task, one), usage) for task, (one, usage) in zip(opened, revised, strict=True)]

    def _revised(self, task: Task, read: Result, known: Finding | None) -> Result:
        """A field called "Total", or a column called "Current", leaves nothing to work out."""
        laid_out = as_laid_out(read[0], task[0]), read[1]
        finding, usage = self.calculator.revised(task, laid_out, is_settled=bool(known and not known.flags))
        return by_meaning(*task, finding, self.selector.encoder), usage


def look_up(query: Query, passages: Sequence[Passage]) -> Finding | None:
    return from_label(query, passages) or from_agreement(query, passages)


def _is_open(query: Query, passage: Passage) -> bool:
    """Nor can a passage give a date or a figure if it has none."""
    if query.value_type and not holds_value(query.value_type, passage.of(query.texts)):
        return False
    return not query.focus(passage.document).hidden or bool(query.view(passage))


def _finished(extractor: Extractor, task: Task, finding: Finding) -> Finding:
    query, passages = task
    finding = as_free(query, finding) if query.type == "free" else finding
    wider = (Passage(number, sentence_of(span, query.texts[number])) for number, span in finding.retrieved)
    confidence = finding.confidence if extractor.is_calibrated else None
    finding = replace(finding, retrieved=tuple(dict.fromkeys(wider)), confidence=confidence)
    if finding.values and confidence is not None and confidence < _LOW_CONFIDENCE:
        finding = replace(finding, warnings=(*finding.warnings, "This answer is probably wrong or incomplete."))
    return if_legible(finding, query, passages, extractor.model().respell)
