"""Read a batch of questions: window the texts, run T5 once over all windows, and conclude each."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from quoth.answers import Usage
from quoth.config import Settings
from quoth.documents.sentences import sentence_of
from quoth.documents.windows import Passage
from quoth.models.conversion import identity
from quoth.models.encoder import Encoder
from quoth.models.t5 import T5
from quoth.prompts import Prompt, PromptLibrary
from quoth.retrievers.passages import best_first
from quoth.storage import digest
from quoth.tools.findings import Finding
from quoth.tools.keyphrases import picking
from quoth.tools.keyphrases.presence import opening
from quoth.tools.reader import options, ranked, spans
from quoth.tools.reader.calibration import Calibration
from quoth.tools.reader.free import as_free
from quoth.tools.reader.legibility import if_legible
from quoth.tools.reader.query import Query, windows_of
from quoth.tools.reader.view import view

BEAMS = 15
_LOW_CONFIDENCE = 0.2

Task = tuple[Query, Sequence[Passage]]


class Reader:
    """The model is loaded when it is first needed, so a program that only uses a chat model never pays for it."""

    def __init__(self, settings: Settings, prompt: Prompt, subject: Prompt | None = None) -> None:
        self.settings, self.prompt = settings, prompt
        self.subject = subject or PromptLibrary(settings.prompt_dir, settings.prompt_versions)["subject"]
        self._encoder: Encoder | None = None
        self._calibration = Calibration.load()
        self._model: T5 | None = None
        self._loading = threading.Lock()

    @property
    def model(self) -> T5:
        with self._loading:
            self._model = self._model or T5(self.settings)
            return self._model

    @property
    def encoder(self) -> Encoder:
        with self._loading:
            self._encoder = self._encoder or Encoder(self.settings)
            return self._encoder

    @cached_property
    def identity(self) -> str:
        """Differs between readers that may answer differently."""
        settings = self.settings
        how = (
            settings.reader_backend,
            settings.reader_max_windows,
            self.prompt.parts,
            self._calibration.coefficients,
            (settings.encoder, self.subject.parts, picking.fitted().coefficients),
        )
        return digest(identity(settings.reader), how)

    def model_for(self, query: Query) -> T5:
        return self.model

    def label_for(self, query: Query) -> str:
        return (self.subject if query.type == "keyphrases" else self.prompt).label

    def attempt(self, query: Query) -> Sequence[str]:
        """The values for a labelled example, from a model that was not trained on it."""
        [(finding, _)] = self.read([(query, self.passages(query))])
        return finding.values

    def passages(self, query: Query, parts: Sequence[Passage] | None = None) -> tuple[Passage, ...]:
        """Every window of the texts or their `parts`, or past `reader_max_windows` those that match best."""
        found = windows_of(query.texts, self.model_for(query).size, parts)
        if len(found) > self.settings.reader_max_windows and not self.settings.thorough:
            wanted = opening(query.texts) if query.type == "keyphrases" else " ".join([query.question, *query.choices])
            found = sorted(best_first(wanted, found, query.texts)[: self.settings.reader_max_windows])
        return tuple(found)

    def read(self, tasks: Sequence[Task]) -> list[tuple[Finding, Usage]]:
        ways = [self._pick if q.type == "keyphrases" else self._score if q.options else self._list for q, _ in tasks]
        done = {
            way: iter(way([task for task, own in zip(tasks, ways, strict=True) if own == way])) for way in set(ways)
        }
        results = [next(done[way]) for way in ways]
        is_calibrated = (self.settings.reader, self.prompt.label) == (self._calibration.model, self._calibration.prompt)
        return [
            (self._finished(task, finding, is_calibrated=is_calibrated), usage)
            for task, (finding, usage) in zip(tasks, results, strict=True)
        ]

    def _list(self, tasks: Sequence[Task]) -> list[tuple[Finding, Usage]]:
        prompts = [[query.prompt(self.prompt, "spans", p) for p in passages] for query, passages in tasks]
        replies = iter(self.model.generate([prompt for group in prompts for prompt in group], BEAMS))
        results = []
        for (query, passages), asked in zip(tasks, prompts, strict=True):
            beams = list(islice(replies, len(passages)))
            read = [spans.Window(query, p, b, self.model.respell) for p, b in zip(passages, beams, strict=True)]
            finding = (ranked if query.relevance else spans).conclude(query, read, self._calibration)
            usage = self._usage(self.model, asked, [found[0].text for found in beams])
            results.append((as_free(query, finding) if query.type == "free" else finding, usage))
        return results

    def _pick(self, tasks: Sequence[Task]) -> list[tuple[Finding, Usage]]:
        """The subject is asked of the first window alone."""
        prompts = [self.subject.fill("user", document=view(q.texts[p[0].document], p[0].span)) for q, p in tasks]
        replies = self.model.generate(prompts, picking.BEAMS, picking.REPLY_TOKENS)
        return [
            (
                picking.conclude(passages, query.texts, beams, self.encoder),
                self._usage(self.model, [prompt], [beams[0].text]),
            )
            for (query, passages), prompt, beams in zip(tasks, prompts, replies, strict=True)
        ]

    def _score(self, tasks: Sequence[Task]) -> list[tuple[Finding, Usage]]:
        pairs = [[options.pairs(query, p, self.prompt) for p in passages] for query, passages in tasks]
        flat = [pair for task in pairs for window in task for pair in window]
        scores = iter(self.model.score([prompt for prompt, _ in flat], [reply for _, reply in flat]))
        results = []
        for (query, passages), asked in zip(tasks, pairs, strict=True):
            read = [
                options.Scores(query, p, list(islice(scores, len(a)))) for p, a in zip(passages, asked, strict=True)
            ]
            usage = self._usage(self.model, [prompt for window in asked for prompt, _ in window], [])
            results.append((options.conclude(query, read, self._calibration), usage))
        return results

    def _usage(self, model: T5, prompts: Sequence[str], replies: Sequence[str]) -> Usage:
        size = model.size
        return Usage(calls=len(prompts), input_tokens=sum(map(size, prompts)), output_tokens=sum(map(size, replies)))

    def _finished(self, task: Task, finding: Finding, *, is_calibrated: bool) -> Finding:
        query, passages = task
        if not query.options:
            wider = (Passage(number, sentence_of(span, query.texts[number])) for number, span in finding.retrieved)
            finding = replace(finding, retrieved=tuple(dict.fromkeys(wider)))
        if not is_calibrated:
            finding = replace(finding, confidence=None)
        if finding.values and finding.confidence is not None and finding.confidence < _LOW_CONFIDENCE:
            finding = replace(finding, warnings=(*finding.warnings, "This answer is probably wrong or incomplete."))
        return if_legible(finding, query, passages, self.model_for(query).respell)
