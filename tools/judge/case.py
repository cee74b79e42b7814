"""One question on one record: the sentences that count for it, and how each is shown to the judge."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from quoth.answers import Usage
from quoth.cancellation import raise_if_cancelled
from quoth.checklists.brief import Brief, Part
from quoth.documents.timeline import Window
from quoth.models.t5 import T5
from quoth.prompts import Prompt
from quoth.retrievers.record import Hit, RecordIndex
from quoth.tools.judge.cues import factual, goes_on_about_relative
from quoth.tools.judge.denials import spelt_out
from quoth.tools.judge.forms import BOX, asserted, columns, has_boxes
from quoth.tools.judge.memo import Memo
from quoth.tools.judge.scores import with_change
from quoth.tools.reader.query import Query
from quoth.tools.reader.view import plain, view

# In tokens. FLAN-T5 was tuned on inputs of up to 2,048.
WHOLE = 1200
_HEADING = re.compile(r"[#*\s]*([A-Za-z][\w /&()'-]{0,50}?)[*\s]*(?::[*\s]*)?")
_LABEL = re.compile(r"\W*([A-Za-z][\w /&'-]{0,30}):")
_LONGEST_FORM = 3000
_LONGEST_SECTION, _LONGEST_HEADING = 12, 120


class Chances(NamedTuple):
    """That a text bears a statement out, that it contradicts it, and that it does neither."""

    yes: float
    no: float
    silent: float


SILENT = Chances(0, 0, 1)


class Case:
    def __init__(
        self,
        query: Query,
        brief: Brief,
        index: RecordIndex,
        window: Window | None,
        model: T5,
        memo: Memo,
        prompt: Prompt,
        *,
        thorough: bool = False,
    ) -> None:
        self.query, self.brief, self.index, self.window = query, brief, index, window
        self.model, self.prompt, self.thorough = model, prompt, thorough
        self._memo = memo
        self.counts = index.within(window)
        self.read: set[int] = set()
        self.usage = Usage()
        shortened = "|".join(map(re.escape, sorted(brief.abbreviations, key=len, reverse=True)))
        self._abbreviation = re.compile(rf"(?<![\w/])(?:{shortened or '(?!)'})(?![\w/])", re.IGNORECASE)

    @cached_property
    def units(self) -> list[int]:
        return list(filter(self.counts, range(len(self.index.units))))

    @cached_property
    def fits(self) -> bool:
        spans = (self.index.units[unit].span for unit in self.units)
        if sum(end - start for start, end in spans) > 8 * WHOLE:
            return False
        return sum(self.model.size(self.raw(unit)) for unit in self.units) <= WHOLE

    def search(self, part: Part) -> Iterator[Hit]:
        return self.index.search(part.text, self.brief.widened(part.terms), self.counts)

    def raw(self, unit: int) -> str:
        return self.index.units[unit].of(self.index.texts)

    def sentence(self, unit: int) -> str:
        """As plain prose, with ticked options only and abbreviations spelt out."""
        document, span = self.index.units[unit]
        whole, text = self.index.texts[document], self.raw(unit)
        if has_boxes(text):
            text = asserted(text, columns(whole[max(span.start - _LONGEST_FORM, 0) : span.start]))
        else:
            text = asserted(view(whole, span))
        return with_change(spelt_out(self._abbreviation.sub(self._unabbreviated, plain(text))))

    def heading(self, unit: int) -> str:
        """The heading of the section, or the label of the line, in which a sentence stands."""
        document, span = self.index.units[unit]
        text, end = self.index.texts[document], span.start
        for _ in range(_LONGEST_SECTION):
            start = text.rfind("\n", max(end - 2000, 0), end) + 1
            line = text[start:end]
            if end == span.start:
                if label := _LABEL.match(text, start, span.end):
                    return label[1]
            elif (title := _HEADING.fullmatch(line)) and _is_heading(line, text[max(start - 2, 0) : start]):
                return title[1]
            elif not line.strip() and text[end + 1 : span.start].strip():
                break
            if not start:
                break
            end = start - 1
        return ""

    def facts(self, units: Sequence[int], statement: str) -> str:
        """The sentences as one text, without what could not bear `statement` out."""
        shown, said = [], set(units)
        for unit in units:
            text = factual(self.sentence(unit), self.heading(unit), statement)
            before = self.index.around(unit)[0]
            if before < unit and goes_on_about_relative(self.raw(before), self.raw(unit), statement):
                text = ""
            if text and (lead := self.index.lead_in(unit)) is not None and lead not in said:
                text = f"{self.sentence(lead)} {text}"
                said.add(lead)
            shown.append(text)
        if len(units) == 1:
            return "" if self._only_asks(units[0]) else shown[0]
        return " ".join(text if text[-1] in ".?!:;" else f"{text}." for text in shown if text)

    def show(self, units: Sequence[int], statement: str) -> str:
        """`facts`, for a text that the judge is about to read. These sentences count towards `coverage`."""
        self.read.update(units, (lead for unit in units if (lead := self.index.lead_in(unit)) is not None))
        return self.facts(units, statement)

    def gathered(self, best: Sequence[int], tokens: int) -> list[int]:
        """The `best` sentences, and then their neighbours, as far as `tokens` reach."""
        chosen: list[int] = []
        for unit in dict.fromkeys([*best, *(near for one in best for near in self.index.around(one))]):
            if self.counts(unit) and ((cost := self.model.size(self.sentence(unit))) <= tokens or not chosen):
                chosen.append(unit)
                tokens -= cost
        return sorted(chosen)

    def windows(self, tokens: int) -> Iterator[list[int]]:
        """All that counts, in runs of sentences that overlap by one."""
        run: list[int] = []
        total = 0
        for unit in self.units:
            cost = self.model.size(self.sentence(unit))
            if len(run) > 1 and total + cost > tokens:
                yield run
                run, total = run[-1:], 0
            run.append(unit)
            total += cost
        yield from [run] if run else []

    def weigh(self, pairs: Sequence[tuple[str, str]]) -> list[Chances]:
        """For each text and statement, what the one says of the other."""
        prompts = [self.prompt.fill("statement", document=text, question=plain(claim)) for text, claim in pairs if text]
        rows = iter(self.choose(prompts, ("yes", "no", "it")))
        return [Chances(*next(rows)) if text else SILENT for text, _ in pairs]

    def choose(self, prompts: Sequence[str], replies: Sequence[str]) -> list[list[float]]:
        def run(new: Sequence[str]) -> list[list[float]]:
            self.usage += Usage(calls=len(new), input_tokens=sum(map(self.model.size, new)))
            return self.model.choose(new, replies)

        # Not inside `run`, whose failure reaches the other questions that wait for the same prompt.
        raise_if_cancelled()
        return self._memo.results(prompts, run)

    def _only_asks(self, unit: int) -> bool:
        """A question asserts nothing by itself, nor does the heading of a list or of boxes."""
        text, after = self.raw(unit), self.index.around(unit)[-1]
        leads_boxes = after > unit and BOX.match(self.raw(after)) and text[-1].isalpha() and ":" not in text
        return len(text) < _LONGEST_HEADING and not BOX.search(text) and bool(text.endswith(("?", ":")) or leads_boxes)

    def _unabbreviated(self, found: re.Match[str]) -> str:
        """An abbreviation in lower case stands for all cases, but "CA" is not "ca"."""
        known = self.brief.abbreviations
        return known.get(found[0]) or known.get(found[0].lower()) or found[0]


def _is_heading(line: str, before: str) -> bool:
    line = line.strip()
    return line.rstrip("*").endswith(":") or line.startswith("#") or line.isupper() or before in ("", "\n\n")
