"""What a text's layout says beside its words: sections, tables, fields, ticks, numbering, definitions and comments.

It is read from the text, in which every format's reader writes it the same way. So it serves a string, a stored
record or an older index as it does a file, and its offsets cannot part from the text's.
"""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from quoth.documents.spans import Span, holding
from quoth.documents.structure.clauses import Clause, clauses_of
from quoth.documents.structure.definitions import Definition, Parties, definitions_of, parties_of
from quoth.documents.structure.fields import Field, fields_of, lists_of
from quoth.documents.structure.instructions import hints_of, instructions_of, is_form, title_of
from quoth.documents.structure.items import Item, items_of
from quoth.documents.structure.relatives import relatives_of
from quoth.documents.structure.sections import Section, sections_of
from quoth.documents.structure.signatures import Signature, signatures_of
from quoth.documents.structure.tables import Row, Table, tables_of
from quoth.documents.structure.ticks import Tick

__all__ = ["Clause", "Definition", "Field", "Item", "Row", "Section", "Structure", "Table", "Tick", "structure"]

_REMARK = re.compile(r"\[(?:Comment|Stamp|Signature)(?: (?:by|on) [^:\n]{1,200})?: [^\n]*")


@dataclass(frozen=True)
class Structure:
    """Each part is worked out when it is first wanted. All lists are in the text's order."""

    text: str

    @cached_property
    def lines(self) -> list[Span]:
        """Those that are not blank, without their line breaks."""
        return [Span(*line.span()) for line in re.finditer(r"[^\n]+", self.text) if not line[0].isspace()]

    @cached_property
    def sections(self) -> list[Section]:
        return sections_of(self.text, self.lines)

    @cached_property
    def tables(self) -> list[Table]:
        return tables_of(self.text, self.lines)

    @cached_property
    def rows(self) -> list[Row]:
        """Of all the tables, their headers included."""
        return [row for table in self.tables for row in (*table.head, *table.rows)]

    @cached_property
    def fields(self) -> list[Field]:
        return fields_of(self.text, self.lines, self.rows)

    @cached_property
    def ticks(self) -> list[Tick]:
        return [tick for field in self.fields for tick in field.ticks]

    @cached_property
    def lists(self) -> list[list[Field]]:
        """The runs of fields that are ticked or not, or say yes or no."""
        return lists_of(self.text, self.fields)

    @cached_property
    def items(self) -> list[Item]:
        return items_of(self.text, self.lines)

    @cached_property
    def clauses(self) -> list[Clause]:
        return clauses_of(self.text, self.items, self.sections)

    @cached_property
    def definitions(self) -> list[Definition]:
        return definitions_of(self.text)

    @cached_property
    def parties(self) -> Parties:
        return parties_of(self.text, self.definitions)

    @cached_property
    def signatures(self) -> list[Signature]:
        return signatures_of(self.text, self.lines, self.parties.names)

    def short_name(self, party: Span) -> str:
        """What the opening says that it is called from then on, as in Acme Ltd ("Buyer")."""
        end = min((other.start for other in self.parties.names if other.start > party.start), default=party.end + 400)
        own = (one for one in self.definitions if party.end <= one.mark.start < end and one.meaning < one.mark)
        return next((one.term.of(self.text) for one in own), "")

    @cached_property
    def instructions(self) -> list[Span]:
        return instructions_of(self.text, self.fields) if self.is_form else []

    @cached_property
    def hints(self) -> list[Span]:
        return hints_of(self.text) if self.is_form else []

    @cached_property
    def title(self) -> str:
        """A form's name for itself, if it gives one."""
        return title_of(self.text, self.lines) if self.is_form else ""

    @cached_property
    def is_form(self) -> bool:
        return is_form(self.lines, self.fields)

    @cached_property
    def remarks(self) -> list[Span]:
        """Comments, stamps and signatures."""
        ends = ((remark.start(), remark[0].rfind("]")) for remark in _REMARK.finditer(self.text))
        return [Span(start, start + end + 1) for start, end in ends if end > 0]

    @cached_property
    def relatives(self) -> list[Span]:
        """What stands under a heading or label such as "Family history"."""
        return relatives_of(self.text, self.lines)

    def section_at(self, offset: int) -> Section | None:
        """The innermost."""
        return holding(self.sections, offset, lambda section: section.own)

    def row_at(self, offset: int) -> Row | None:
        return holding(self.rows, offset, lambda row: row.span)

    def field_at(self, offset: int) -> Field | None:
        return holding(self.fields, offset, lambda field: field.span)

    def list_at(self, offset: int) -> list[Field]:
        return holding(self.lists, offset, lambda own: Span(own[0].span.start, own[-1].span.end)) or []

    def with_headers(self, span: Span) -> str:
        """The words of `span`. If it is a row, each cell comes after its column's name, and a mark is that name."""
        row = self.row_at(span.start)
        if not row or not row.is_named or row.span.stripped(self.text) != span:
            return span.of(self.text)
        if (field := self.field_at(span.start)) and field.span == row.span:
            return f"{field.label.of(self.text)}: {', '.join(value.of(self.text) for value in field.values)}"
        return ", ".join(f"{name}: {cell}" for name, cell in zip(row.table.columns, row.texts, strict=True) if cell)

    def context(self, span: Span) -> list[Span]:
        """The lines before `span` without which it could be misread: its heading, and its table's header."""
        section, row = self.section_at(span.start), self.row_at(span.start)
        relative = holding(self.relatives, span.start, lambda own: own)
        found = [section.heading] if section else []
        found += [holding(self.lines, relative.start, lambda line: line) or relative] if relative else []
        found += [line.span for line in row.table.head] if row else []
        return sorted({line for line in found if line.end <= span.start})


@lru_cache(maxsize=64)
def structure(text: str) -> Structure:
    return Structure(text)
