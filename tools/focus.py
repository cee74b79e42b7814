"""What a text's structure rules out for a question: code, and no model, reads a tick or finds a row or a clause."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from quoth.documents.sentences import sentence_of
from quoth.documents.spans import Span, between, holding, union
from quoth.documents.structure import Field, Row, Structure, Table, structure
from quoth.documents.structure.relatives import KIN
from quoth.retrievers.terms import content_terms
from quoth.tools import questions
from quoth.tools.cells import REFERENCE, named_columns, named_rows, rows_by_column
from quoth.tools.questions import asks_for_items, infer_type

_CLAUSE = re.compile(
    r"(?:\b(?:sub-?)?(?:clause|section|article|paragraph|para|item|step|rule|point)\.? (?:no\.? |number )?|§ ?)"
    r"(?P<number>(?:\d+(?:\.\d+)*\b|(?-i:[IVXL]+)\b|(?=\())(?: ?\(\w{1,4}\))*)",
    re.IGNORECASE,
)
_OF_RELATIVES = re.compile(
    r"(?!.*\b(?:personal|own)\b).*\b(?:family (?:medical )?(?:history|members?)"
    r"|(?:the|her|his|['’]s) family\W*$|relatives)",
    re.IGNORECASE,
)
_PATIENT = re.compile(r"\b(?:patient|pt|member|applicant|client|she|he|her|his|personal)\b", re.IGNORECASE)
# With these, a question that names one row is about others too.
_BEYOND = re.compile(
    r"\b(?:than|other|another|else|except|besides|apart|same|like|before|after|not|or|any|such as"
    r"|compared?|differen\w+)\b",
    re.IGNORECASE,
)
_OPPOSITE = re.compile(
    r"\b(?:not|never|den(?:y|ied|ies)|absent|negative|declined?|rejected|un(?:ticked|checked|selected)|ruled out)\b"
    r"|n['’]t\b",
    re.IGNORECASE,
)
_OF_THE_FORM = re.compile(
    r"\b(?:test(?:s|ed)?|screened|asked|(?<!the )listed|options?|choices|offered|available|mentioned)\b", re.IGNORECASE
)
# A question about these is answered by a form's instructions.
_OF_RULES = re.compile(
    r"\b(?:must|should|may|can|(?:has|have|needs?) to|requir\w+|allow\w+|form|instruct\w+|polic\w+|rules?|say"
    r"|mention\w*"
    r"|told|ask\w*|advi[sc]\w+|recommend\w+|plan\w*|will)\b",
    re.IGNORECASE,
)
_OF_A_KIND = re.compile(r"\W*(?:when|who|whom|where|why)\b", re.IGNORECASE)
_MOST_CLAUSES = 100


class Option(NamedTuple):
    """An item of a list that a question may want: a ticked box's label, or a label whose value is yes."""

    label: Span
    is_tick: bool


@dataclass
class Focus:
    """What is `hidden` is not shown to the embedded models, and is no answer. Its spans are in order and apart."""

    hidden: list[Span] = field(default_factory=list)
    # The clauses that the question names, with its words for them.
    clauses: list[tuple[Span, str]] = field(default_factory=list)
    # It names one whose number is nowhere in the text.
    lacks_clause: bool = False
    # The lists from which it picks, with the items that are as it wants them.
    lists: list[list[Option]] = field(default_factory=list)
    # The cells whose row and column it names.
    cells: list[Span] = field(default_factory=list)
    # The cells that name the rows which it picks by a column.
    entries: list[Span] = field(default_factory=list)
    # Cells of the rows that it names, outside the column that it seems to name.
    unlikely: list[Span] = field(default_factory=list)
    # It asks what is not so, and wants the boxes that are empty.
    is_opposite: bool = False

    def hides(self, span: Span) -> bool:
        return not between(span, self.hidden)

    def bars(self, span: Span) -> bool:
        """Whether it begins or ends in what is hidden. A list's items may have hidden ones between them."""
        return any(holding(self.hidden, offset, lambda one: one) for offset in (span.start, span.end - 1))


@lru_cache(maxsize=256)
def foci(texts: tuple[str, ...], question: str, *, is_verdict: bool = False, is_wide: bool = False) -> list[Focus]:
    """For each text. A verdict needs what is denied too. A question that `is_wide` has further terms or parts."""
    layouts, found = list(map(structure, texts)), [Focus() for _ in texts]
    # An index gives one table as several passages.
    alike = defaultdict[tuple[str, ...], list[tuple[Focus, Table]]](list)
    for focus, layout in zip(found, layouts, strict=True):
        _on_relatives(focus, layout, question, is_wide)
        if not is_verdict:
            _on_lists(focus, layout, question)
            focus.hidden += layout.hints if not _OF_RULES.search(question) else []
        elif not _OF_RULES.search(question):
            focus.hidden += layout.instructions
        if not is_wide:
            _on_clauses(focus, layout, question)
            for table in layout.tables if not _BEYOND.search(question) else ():
                alike[tuple(table.columns)].append((focus, table))
    for columns, parts in alike.items():
        if columns and (rows := named_rows([table for _, table in parts], question)) is not None:
            for focus, table in parts:
                # The figure that is compared is the result, and never the range in which it should lie.
                if is_verdict and re.search(r"\s\d", question) and not REFERENCE.search(question):
                    named = (
                        zip(columns, row.cells, strict=True) for row in rows if row.table is table and row.is_named
                    )
                    focus.hidden += [cell for own in named for name, cell in own if REFERENCE.search(name)]
                _on_rows(focus, table, [row for row in rows if row.table is table], None if is_verdict else question)
        elif columns and not is_verdict and asks_for_items(question) and not _OPPOSITE.search(question):
            for focus, table in parts:
                _on_column(focus, table, question)
    for focus in found:
        focus.hidden = union(span for span in focus.hidden if span.start < span.end)
    return found


def is_ruled_out(layout: Structure, span: Span, question: str) -> bool:
    """Whether it is a list's item that is not ticked or says no. A question may ask for just those."""
    field, unwanted = layout.field_at(span.start), bool(_OPPOSITE.search(question))
    if not field or _OF_THE_FORM.search(question):
        return False
    if field.state is not None:
        return field.state == unwanted and len(layout.list_at(span.start)) > 1
    ticks = [tick.is_ticked for tick in field.ticks if tick.label.overlaps(span)]
    return set(ticks) == {unwanted}


def _on_relatives(found: Focus, layout: Structure, question: str, is_wide: bool) -> None:
    text = layout.text
    found.hidden += [part for part in layout.relatives if _is_of_the_patient(question, part.of(text))]
    if not is_wide and layout.relatives and _OF_RELATIVES.match(question):
        naming = (line for line in layout.lines if KIN.search(text, *line))
        found.hidden += between(Span(0, len(text)), union([*layout.relatives, *naming]))


def _is_of_the_patient(question: str, history: str) -> bool:
    if KIN.search(question) or re.match(r"\W*who(?:m|se)?\b", question, re.IGNORECASE):
        return False
    is_named = _PATIENT.search(question) or re.search(r"\s[A-Z][a-z]", question)
    return bool(is_named) or not content_terms(question) & content_terms(history) - {"histor", "medical"}


def _on_clauses(found: Focus, layout: Structure, question: str) -> None:
    """The clauses that the question names, and the sentences that refer to them."""
    text, kept = layout.text, list[Span]()
    for named in _CLAUSE.finditer(question):
        number = named["number"].replace(" ", "")
        items = [
            item
            for item in layout.items
            if item.number == number or (number[:1] == "(" and item.number.endswith(number))
        ]
        found.lacks_clause |= not items and number.partition("(")[0] not in text
        if not 0 < len(items) <= _MOST_CLAUSES:
            return
        found.clauses += [(item.span, named[0][0].upper() + named[0][1:]) for item in items]
        mentions = (other for other in _CLAUSE.finditer(text) if other["number"].replace(" ", "") == number)
        kept += [
            *(item.span for item in items),
            *(sentence_of(Span(*other.span()), text) for other in islice(mentions, _MOST_CLAUSES)),
        ]
    if kept and not re.search(r"\b(?:other|except|besides|apart|before|after)\b", question):
        found.hidden += between(Span(0, len(text)), union(kept))


def _on_rows(found: Focus, table: Table, rows: Sequence[Row], question: str | None) -> None:
    """Only `rows` are left, and of them only the cells that a `question` names."""
    named = {row.span for row in rows}
    found.hidden += [Span(row.span.start, row.span.end + 1) for row in table.rows if row.span not in named]
    # Each row is shown with its columns' names. One of those may be the answer, unless the question names it.
    is_asked = bool(question) and any(row.is_named and not named_columns(row, question or "")[1] for row in rows)
    if not is_asked and not any(tick.label.overlaps(table.head[-1].span) for tick in structure(table.text).ticks):
        found.hidden += [row.span for row in table.head]
    for row in rows if question else ():
        keys, wanted = named_columns(row, question or "") if row.is_named else (set(), set())
        cells = [cell for place, cell in enumerate(row.cells) if place in wanted and cell.of(table.text)]
        others = [cell for place, cell in enumerate(row.cells) if wanted and place not in keys | wanted]
        found.cells += cells
        if wanted and not cells:
            found.hidden.append(row.span)
        else:
            # "When was the dose changed?" names one column and may want another.
            said = content_terms(" ".join([*table.columns, *row.texts]))
            is_open = _OF_A_KIND.match(question or "") and content_terms(question or "") - said
            (found.unlikely if is_open else found.hidden).extend(others)


def _on_column(found: Focus, table: Table, question: str) -> None:
    """ "Which drugs are taken at night?" wants the first cells of the rows that are filled in under Night."""
    if rows := rows_by_column(table, question):
        kept = {row.span for row in rows}
        found.hidden += [row.span for row in table.rows if row.span not in kept]
        subject = content_terms(questions.focus(question))
        named = [place for place, name in enumerate(table.columns) if content_terms(name) & subject]
        worded = [place for place in range(len(table.columns)) if all(row.texts[place][:1].isalpha() for row in rows)]
        # "What is the overtime?" wants that column's own cells, and the reader finds those.
        if re.match(r"\W*which\b", question, re.IGNORECASE) and (
            places := [one for one in named if one in worded] or worded
        ):
            found.entries += [row.cells[places[0]] for row in rows]


def _on_lists(found: Focus, layout: Structure, question: str) -> None:
    text, asked = layout.text, content_terms(question)
    found.is_opposite = bool(_OPPOSITE.search(question))
    for fields in layout.lists:
        wanted, unwanted = _options(text, fields, asked, question, found.is_opposite)
        found.lists += [wanted] if wanted else []
        found.hidden += unwanted


def _options(
    text: str, fields: Sequence[Field], asked: set[str], question: str, is_opposite: bool
) -> tuple[list[Option], list[Span]]:
    """What the question may want of a list, and what it cannot."""
    if fields[0].state is None:
        if re.search(r"\b(?:options?|choices|listed|offered|available)\b", question) and not re.search(
            r"\b(?:cho[os]|select|tick|check|mark|request)", question
        ):
            return [], []
        ticks = [tick for field in fields for tick in field.ticks if field.span.holds(tick.label)]
        wanted = [Option(tick.label, True) for tick in ticks if tick.is_ticked != is_opposite]
        return wanted, [tick.label for tick in ticks if tick.is_ticked == is_opposite]
    unticked = [
        tick.label for field in fields for tick in field.ticks if not tick.is_ticked and field.span.holds(tick.label)
    ]
    # A question is no item of a list, whatever its answer.
    fields = [field for field in fields if infer_type(field.label.of(text)) != "verdict"]
    if len(fields) < 2 or not asks_for_items(question) or _OF_THE_FORM.search(question):
        return [], unticked
    # A word that all the labels share, as "allergy" in "Iodine allergy: Y", names none of them.
    terms = [content_terms(field.label.of(text)) for field in fields]
    common = {term for term in asked if sum(term in own for own in terms) > len(fields) / 2}
    if any(own - common and len(asked & (own - common)) >= len(own - common) / 2 for own in terms):
        return [], unticked
    wanted = [Option(field.label, False) for field in fields if field.state != is_opposite]
    return wanted, unticked + [field.span for field in fields if field.state == is_opposite]
