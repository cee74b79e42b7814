"""From a question and its passages to spans with their chances. One extractor serves each type of answer."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Protocol

from quoth.answers import Usage
from quoth.config import Settings
from quoth.documents.windows import Passage
from quoth.forks import Lazy
from quoth.models.encoder import Encoder
from quoth.models.t5 import T5
from quoth.prompts import Prompt
from quoth.tools.calibration import Calibrator
from quoth.tools.findings import Finding
from quoth.tools.keyphrases import picking
from quoth.tools.reader import ranked, rivals, spans
from quoth.tools.reader.checks import Check, run
from quoth.tools.reader.lookup import looked_up, mixes_lists
from quoth.tools.reader.query import Query
from quoth.tools.reader.stand_ins import masked, stand_ins, unmasked
from quoth.tools.reader.view import as_question

BEAMS = 15
CALIBRATION = Path(__file__).with_name("calibration.json")

Task = tuple[Query, Sequence[Passage]]
Result = tuple[Finding, Usage]

_LIKELY = 0.4


class Extractor(Protocol):
    """`label` names its prompt. One that is not calibrated for its model and prompt gives no confidence."""

    label: str
    is_calibrated: bool

    def model(self) -> T5: ...

    def extract(self, tasks: Sequence[Task]) -> list[Result]: ...


class Examined(NamedTuple):
    """What T5 made of one question's passages. There is a check for each window in which it found something."""

    windows: list[spans.Window]
    checks: list[Check]
    usage: Usage

    def joined(self, more: "Examined") -> "Examined":
        return Examined(self.windows + more.windows, self.checks + more.checks, self.usage + more.usage)


class SpanExtractor:
    def __init__(self, model: Callable[[], T5], name: str, prompt: Prompt) -> None:
        self.model, self._prompt, self.label = model, prompt, prompt.label
        self.calibrator = Calibrator.load(CALIBRATION)
        self.is_calibrated = (name, prompt.label) == (self.calibrator.model, self.calibrator.prompt)

    def extract(self, tasks: Sequence[Task]) -> list[Result]:
        """One value from a long text is sought in its likeliest windows, and in more only while it is in doubt."""
        rounds, examined = [rivals.rounds(*task) for task in tasks], [Examined([], [], Usage())] * len(tasks)
        findings: dict[int, Finding] = {}
        due, round = list(range(len(tasks))), 0
        while due:
            for n, more in zip(due, self.examine([(tasks[n][0], rounds[n][round]) for n in due]), strict=True):
                examined[n] = own = examined[n].joined(more)
                checked = [check.revised(self.calibrator) for check in own.checks]
                findings[n] = concluded(tasks[n][0], own.windows, self.calibrator, checked)
            due = [n for n in due if any(rounds[n][round + 1 :]) and not rivals.is_settled(findings[n], round)]
            round += 1
        return [self._finished(*task, findings[n], examined[n]) for n, task in enumerate(tasks)]

    def _finished(self, query: Query, passages: Sequence[Passage], finding: Finding, examined: Examined) -> Result:
        is_open = query.type == "spans" and (not finding.values or mixes_lists(query, finding))
        listed, usage = looked_up(query, passages, self.model(), self._prompt) if is_open else (None, Usage())
        unread = tuple(sorted({*passages} - {window.passage for window in examined.windows}))
        return listed or replace(finding, unread=unread, is_screened=bool(unread)), examined.usage + usage

    def examine(self, tasks: Sequence[Task]) -> list[Examined]:
        """A beam search on each passage, and then a second look at what it found, where that is calibrated."""
        read, found = self.read([(query, passage) for query, passages in tasks for passage in passages]), []
        for query, passages in tasks:
            own = list(islice(read, len(passages)))
            windows = [window for window, _ in own]
            firsts = spans.extractions(windows, self.calibrator)
            checks = [Check(query, first, self._prompt, is_skipped=not self.is_calibrated) for first in firsts]
            checking = usage_of(self.model(), [prompt for check in checks for prompt in check.prompts()])
            found.append(Examined(windows, checks, sum((usage for _, usage in own), checking)))
        run([check for examined in found for check in examined.checks], self.model())
        return found

    def read(self, asked: Sequence[tuple[Query, Passage]]) -> Iterator[tuple[spans.Window, Usage]]:
        model, names = self.model(), [stand_ins(passage.of(query.texts), query.question) for query, passage in asked]
        prompts = [masked(self._filled(*one), own) for one, own in zip(asked, names, strict=True)]
        for one, own, prompt, beams in zip(asked, names, prompts, model.generate(prompts, BEAMS), strict=True):
            written = [beam._replace(text=unmasked(beam.text, own)) for beam in beams]
            yield spans.Window(*one, written, model.respell), usage_of(model, [prompt], [beams[0].text])

    def _filled(self, query: Query, passage: Passage) -> str:
        document = query.view(passage)
        return self._prompt.fill("spans", document=document, question=as_question(query.question, document))


class KeyphraseExtractor:
    def __init__(self, base: SpanExtractor, prompt: Prompt, settings: Settings) -> None:
        self.model, self.is_calibrated, self._prompt, self.label = base.model, base.is_calibrated, prompt, prompt.label
        self._encoder = Lazy(lambda: Encoder(settings))

    def extract(self, tasks: Sequence[Task]) -> list[Result]:
        """The subject is asked of the first window alone."""
        prompts = [self._prompt.fill("user", document=q.view(p[0])) for q, p in tasks]
        replies = self.model().generate(prompts, picking.BEAMS, picking.REPLY_TOKENS)
        return [
            (
                picking.conclude(passages, query.texts, beams, self._encoder()),
                usage_of(self.model(), [prompt], [beams[0].text]),
            )
            for (query, passages), prompt, beams in zip(tasks, prompts, replies, strict=True)
        ]


def concluded(
    query: Query, windows: Sequence[spans.Window], calibrator: Calibrator, checked: Sequence[spans.Extraction] = ()
) -> Finding:
    """For an index's passages, for one value from a long text, or for any other."""
    if query.rank and (found := checked or spans.extractions(windows, calibrator)):
        return rivals.conclude(query, found)
    plain = spans.conclude(query, windows, calibrator, checked)
    if not query.relevance:
        return plain
    found_in = ranked.conclude(query, windows, calibrator, checked)
    is_likely = query.is_addressed and plain.values and (plain.confidence or 0) >= _LIKELY
    return plain if is_likely and not found_in.values else found_in


def usage_of(model: T5, prompts: Sequence[str], replies: Sequence[str] = ()) -> Usage:
    size = model.size
    return Usage(calls=len(prompts), input_tokens=sum(map(size, prompts)), output_tokens=sum(map(size, replies)))
