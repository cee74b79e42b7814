"""A record's sentences as the judge is shown them."""

import re
from collections.abc import Sequence

from quoth.checklists.brief import Brief
from quoth.retrievers.selection import Selection
from quoth.tools.judge.cues import factual, goes_on_about_relative
from quoth.tools.judge.denials import spelt_out
from quoth.tools.judge.forms import BOX, asserted, columns, has_boxes
from quoth.tools.judge.scores import with_change
from quoth.tools.reader.view import plain, view

_HEADING = re.compile(r"[#*\s]*([A-Za-z][\w /&()'-]{0,50}?)[*\s]*(?::[*\s]*)?")
_LABEL = re.compile(r"\W*([A-Za-z][\w /&'-]{0,30}):")
_REFERS_BACK = re.compile(r"(?:He|She|They|His|Her|Their)\b")
_LONGEST_FORM = 3000
_LONGEST_SECTION, _LONGEST_HEADING = 12, 120


class Premises:
    """`read` holds the sentences that were shown, which count towards `coverage`."""

    def __init__(self, selection: Selection, brief: Brief) -> None:
        self._selection, self._index, self._glossary = selection, selection.index, brief.abbreviations
        self.read: set[int] = set()
        # Each sentence and statement for which a second look has overruled the cues.
        self.vouched: set[tuple[int, str]] = set()
        shortened = "|".join(map(re.escape, sorted(brief.abbreviations, key=len, reverse=True)))
        self._abbreviation = re.compile(rf"(?<![\w/])(?:{shortened or '(?!)'})(?![\w/])", re.IGNORECASE)

    def written(self, unit: int) -> str:
        """As plain prose: a table's row with its headers, a form's ticked options, and abbreviations spelt out."""
        document, span = self._index.units[unit]
        whole, text = self._index.texts[document], self._selection.text(unit)
        if has_boxes(text):
            text = asserted(text, columns(whole[max(span.start - _LONGEST_FORM, 0) : span.start]))
        else:
            text = asserted(view(whole, span))
        return self._abbreviation.sub(self._unabbreviated, plain(text))

    def in_context(self, unit: int) -> str:
        """As written, after its heading and the sentence that a pronoun may refer to. Empty if it asserts nothing."""
        if self._only_asks(unit) or not (text := self.written(unit)):
            return ""
        before, heading = self._index.around(unit)[0], self._heading(unit)
        if (lead := self._index.lead_in(unit)) is not None:
            text = f"{self.written(lead)} {text}"
        elif before < unit and self._selection.counts(before) and _REFERS_BACK.match(text):
            text = f"{self.written(before)} {text}"
        return text if heading.lower() in text[: len(heading) + 3].lower() else f"{heading}: {text}"

    def sentence(self, unit: int) -> str:
        return with_change(spelt_out(self.written(unit)))

    def is_altered(self, unit: int, statement: str) -> bool:
        return not self._only_asks(unit) and self._filtered(unit, statement) != self.written(unit)

    def facts(self, units: Sequence[int], statement: str) -> str:
        """The sentences as one text, without what could not bear `statement` out."""
        shown, said = [], set(units)
        for unit in units:
            text = self.written(unit) if (unit, statement) in self.vouched else self._filtered(unit, statement)
            if text and (lead := self._index.lead_in(unit)) is not None and lead not in said:
                text = f"{self.sentence(lead)} {text}"
                said.add(lead)
            shown.append(text)
        if len(units) == 1:
            return "" if self._only_asks(units[0]) else shown[0]
        return " ".join(text if text[-1] in ".?!:;" else f"{text}." for text in shown if text)

    def show(self, units: Sequence[int], statement: str) -> str:
        """`facts`, for a text that the judge is about to read."""
        self.read.update(units, (lead for unit in units if (lead := self._index.lead_in(unit)) is not None))
        return self.facts(units, statement)

    def _filtered(self, unit: int, statement: str) -> str:
        before, raw = self._index.around(unit)[0], self._selection.text
        if before < unit and goes_on_about_relative(raw(before), raw(unit), statement):
            return ""
        return factual(self.sentence(unit), self._heading(unit), statement)

    def _only_asks(self, unit: int) -> bool:
        """A question asserts nothing by itself, nor does the heading of a list or of boxes."""
        text, after = self._selection.text(unit), self._index.around(unit)[-1]
        leads_boxes = after > unit and BOX.match(self._selection.text(after)) and text[-1].isalpha() and ":" not in text
        return len(text) < _LONGEST_HEADING and not BOX.search(text) and bool(text.endswith(("?", ":")) or leads_boxes)

    def _unabbreviated(self, found: re.Match[str]) -> str:
        """An abbreviation in lower case stands for all cases, but "CA" is not "ca"."""
        return self._glossary.get(found[0]) or self._glossary.get(found[0].lower()) or found[0]

    def _heading(self, unit: int) -> str:
        """The heading of the section, or the label of the line, in which a sentence stands."""
        document, span = self._index.units[unit]
        text, end = self._index.texts[document], span.start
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


def _is_heading(line: str, before: str) -> bool:
    line = line.strip()
    return line.rstrip("*").endswith(":") or line.startswith("#") or line.isupper() or before in ("", "\n\n")
