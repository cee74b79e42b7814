"""A form's printed instructions, which say nothing about the case that it was filled in for."""

import re
from collections.abc import Sequence

from quoth.documents.sentences import sentences
from quoth.documents.spans import Span, overlapping
from quoth.documents.structure.fields import Field
from quoth.documents.structure.ticks import BOX

_ORDER = (
    r"(?:please|submit|attach|enclose|include|complete|fill (?:in|out)|fax|mail|send|call|contact|check|tick|mark"
    r"|select|circle|indicate|provide|specify|sign|print|explain|describe|list|notify|tell|let us|bring|ask|use this"
    r"|do not)\b(?! ?[:#]| (?:number|no|name|order|blood|of)\b)"
)
_OBLIGATION = r"\b(?:must|should|need to|(?:are|is) (?:required|asked|advised)|will (?:be|need|not)|may (?:be|need))\b"
_INSTRUCTION = re.compile(
    rf"[\W\d]*(?:(?:note|important|instructions?|reminder|criteria|policy)\W+)?(?:{_ORDER}"
    # "If it is urgent, call", and "Patients who smoke must": a kind of case, and no one in particular.
    rf"|(?:if|when|where|unless|for|in case|to (?:request|qualify|be|avoid))\b.*"
    rf"(?:[,:] ?(?:then )?{_ORDER}|{_OBLIGATION})"
    rf"|(?:all |any |each |every )?(?!(?:the|his|her|this|she|he|its)\b)"
    rf"(?:[\w-]+ ){{0,2}}?\w{{3,}}[^\Wsu]s\b[^:]*{_OBLIGATION}"
    r"|(?:the|an?) (?:patient|member|prescriber|provider|applicant|claimant|request) must\b"
    r"|(?:approval|coverage|authori[sz]ation|eligibility|payment) (?:requires|depends|is limited))",
    re.IGNORECASE | re.DOTALL,
)
_HINT = re.compile(r"\((?:please|specify|check|tick|select|circle|include|list|enter)\b[^()]{0,200}\)", re.IGNORECASE)
_TITLE = re.compile(r"[#* ]*(?:[A-Z][\w'’/-]* (?:of |for |and |& )?){1,8}(?:Form|FORM|Application|APPLICATION)[* ]*")
_TITLE_LINES = 12
_FEWEST_FIELDS, _LONGEST_VALUE, _LEAST_SHARE = 3, 80, 0.25


def is_form(lines: Sequence[Span], fields: Sequence[Field]) -> bool:
    short = [one for one in fields if all(value.end - value.start <= _LONGEST_VALUE for value in one.values)]
    return len(short) >= max(_FEWEST_FIELDS, _LEAST_SHARE * len(lines))


def instructions_of(text: str, fields: Sequence[Field]) -> list[Span]:
    """Of a form. In an agreement or a letter, such sentences are what it says."""
    return [
        span
        for span in sentences(text)
        if _INSTRUCTION.match(span.of(text)) and len(span.of(text).split()) > 3 and not BOX.search(text, *span)
        if not any(one.state is not None or one.ticks for one in overlapping(fields, span, lambda one: one.span))
    ]


def hints_of(text: str) -> list[Span]:
    """What a form says in brackets about how to fill a field in."""
    return [Span(*hint.span()) for hint in _HINT.finditer(text)]


def title_of(text: str, lines: Sequence[Span]) -> str:
    return next((line.of(text) for line in lines[:_TITLE_LINES] if _TITLE.fullmatch(text, *line)), "")
