"""Whose a form's field is: the patient's, the provider's or someone else's."""

import re
from collections.abc import Sequence
from typing import Literal

from quoth.documents.spans import holding
from quoth.documents.structure import Field, Section, Structure, structure
from quoth.documents.structure.relatives import KIN
from quoth.documents.windows import Passage

Owner = Literal["patient", "provider", "another"]
PATIENT = re.compile(r"\b(?:patient|member|enrollee|pt)\b", re.IGNORECASE)
PROVIDER = re.compile(r"\b(?:provider|prescrib(?:er|ing)|physician|doctor|clinician|practitioner)\b", re.IGNORECASE)
# An office phone is the provider's, but the office is not the provider.
PREMISES = re.compile(r"\b(?:office|clinic|practice)\b", re.IGNORECASE)
_SOMEONE_ELSE = re.compile(
    rf"{KIN.pattern}|\b(?:contact|kin|guardian|carer|spouse|partner|baby|pharmacy|employer|insurer|subscriber"
    r"|policy ?holder)\b",
    re.IGNORECASE,
)
_CHILD, _GUARDIAN = re.compile(r"\b(?:child|minor)\b", re.I), re.compile(r"\b(?:parent|guardian)\b", re.I)
_REACH = 12


def is_of_another(words: str) -> bool:
    return bool(_SOMEONE_ELSE.search(words))


def owner_at(texts: Sequence[str], place: Passage) -> Owner | None:
    """Of the field there, if there is one."""
    layout = structure(texts[place.document])
    field = layout.field_at(place.span.start)
    return owner_of(layout, field) if field else None


def named_owner(words: str, text: str = "") -> Owner | None:
    """On a form that asks for a guardian, which `text` shows, the child is the patient."""
    if is_of_another(words):
        return "patient" if not is_of_another(_CHILD.sub("", words)) and _GUARDIAN.search(text) else "another"
    words = re.sub(r"\(.*?\)", "", words)
    is_at_premises = PREMISES.search(words) and len(words.split()) > 1 and not re.search(r"(?i)\bname\b", words)
    is_patient, is_provider = bool(PATIENT.search(words)), bool(PROVIDER.search(words) or is_at_premises)
    return None if is_patient == is_provider else "patient" if is_patient else "provider"


def owner_of(layout: Structure, field: Field) -> Owner | None:
    """By its own label, by the nearest label above it on its side of the page, or else by its heading."""
    section = section_of(layout, field)
    near = [one for one in (field, *above(layout, field)) if _is_left(layout, one) == _is_left(layout, field)]
    # A label such as "Employer" is someone else's, but the fields after it are not.
    named = [
        one.label.of(layout.text)
        for one in near
        if one is field or not re.fullmatch(r"(?i)employer|insurer|pharmacy", one.label.of(layout.text))
    ]
    owners = (named_owner(words, layout.text) for words in (*named, section.title if section else ""))
    return next(filter(None, owners), None)


def above(layout: Structure, field: Field) -> list[Field]:
    """The fields before it under the same heading, nearest first."""
    place, section = layout.fields.index(field), section_of(layout, field)
    near = reversed(layout.fields[max(place - _REACH, 0) : place])
    return [one for one in near if not section or one.span.start >= section.heading.start]


def section_of(layout: Structure, field: Field) -> Section | None:
    """A field that is left blank looks like a heading, but one right under another field is none."""
    section = layout.section_at(field.span.start)
    while section and not section.is_marked and layout.field_at(section.heading.start):
        if not (before := layout.field_at(section.heading.start - 2)):
            break
        section = layout.section_at(before.span.start)
    return section


def _is_left(layout: Structure, field: Field) -> bool:
    line = holding(layout.lines, field.span.start, lambda line: line)
    return not line or "|" not in layout.text[line.start : field.span.start]
