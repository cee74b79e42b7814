"""Clauses that do not say what is so of the person asked about: a relative's illness, a plan, a warning.

T5 matches words, and takes "her mother had cancer" or "return if weakness develops" as a finding.
"""

import re
from collections.abc import Iterator

from quoth.tools.questions import is_negated

_KIN = (
    r"(?:(?:grand|step)-?)?(?:mother|father|mum|mom|dad|parent|sister|brother|sibling|son|daughter|aunt|uncle|cousin"
    r"|niece|nephew|wife|husband|spouse|partner|twin|friend|neighbou?r|colleague|co-?worker|teammate|relative)s?\b"
)
_FAMILY_HISTORY = r"\b(?:family (?:medical )?(?:history|hx)|f(?:am)? ?hx?\b|runs in (?:the|his|her) family)"
_REPORTS = (
    r"(?:report|say|said|state|note|notice|tell|told|confirm|call|phone|rang|describ|mention|think|feel|add|observ"
    r"|writ|wrote|agree|explain|br(?:ing|ought)|found (?:him|her))"
)
_OTHERS = re.compile(
    rf"{_FAMILY_HISTORY}|^\W*(?:(?:and|but|while|as|since|because|after|when|that|like) )?"
    rf"(?:(?!per\b|with\b|by\b|to\b|and\b)[\w'’-]+:? ){{0,3}}{_KIN}"
    rf"(?!,?(?: \w+){{0,2}} {_REPORTS})"
    rf"|\bin (?:his|her|their|my|an?|the patient['’]s)(?: \w+)? {_KIN}|\({_KIN}\)",
    re.IGNORECASE,
)
_SUBJECT = re.compile(r"\b(?:he|she|I|we|patient|personal|his|her|the)\b", re.IGNORECASE)
_OTHER_SEX = {
    "(?:He|His)": r"\bher (?:\w+ )?(?:husband|(?:grand)?(?:father|son)|dad|brother|uncle|nephew|boyfriend)\b",
    "(?:She|Her)": r"\bhis (?:\w+ )?(?:wife|(?:grand)?(?:mother|daughter)|mum|mom|sister|aunt|niece|girlfriend)\b",
}
_RELATIVE_WHO = re.compile(rf"{_KIN},? who\b.*", re.IGNORECASE)
_NOT_YET = re.compile(
    r"\b(?:will|going to|plans? (?:is )?to|planned|planning|intends?|scheduled|booked|awaiting|pending"
    r"|waiting (?:list|for)|wait-?list\w*|to (?:start|begin|commence)|yet to|recommend\w*|suggest(?:ed)?|advis(?:e|ed)"
    r"|offered|propos\w+|consider(?:ing)?|refer(?:ral|red)?(?: \w+){0,2} (?:to|for)|next (?:week|month|visit)|tomorrow"
    r"|should|might|rule out|to exclude|screen(?:ing)? for|risk of|precautions|warning|counsell?ed"
    r"|warned|educated|safety-net\w*|to seek|aim|goal|expect|would like|what to do"
    r"|watch for|worr(?:y|ied|ies)|fears?|afraid|concern(?:ed|ing)? (?:for|about)|suspected|possible)\b"
    r"|^\W*(?:start|begin|trial|order|try|return|call|follow[- ]up in|recheck in|re-?evaluate|reassess|review in)\b"
    r"(?! (?:date|of|visit)\b| ?:)",
    re.IGNORECASE,
)
# "If yes, give details: ..." is a form's way to ask for a fact.
_IF = r"if(?! (?:yes|so|no|not|any|anything|applicable)\b)"
_SUPPOSES = re.compile(rf"\W*(?:\w+: )?{_IF}\b", re.IGNORECASE)
_CONDITION = re.compile(
    rf",? ?\b(?:{_IF}|unless|in case|should (?:he|she|they|any)|in the event|prn(?= new))\b.*", re.I
)
_DONE = re.compile(
    r"\b(?:completed|finished|attended|underwent|took|taken|received|tried|failed|followed|despite|did"
    r"|(?:has|ve) done|has had"
    r"|as (?:recommended|advised|planned|scheduled))\b",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(
    r"(?<=;) |(?<=,) (?=but\b|although\b|though\b|whereas\b|while\b|so\b|and (?:I|we|he|she|they|his|her|the|will)\b)"
    r"| (?=but\b|and (?:I|we|he|she|will)\b|because\b|due to\b|given\b)"
    rf"| (?=(?:as|since|after|when|that|and|like) (?:his|her|my) (?:\w+ )?{_KIN})"
    r"|(?<=[a-z]{2}\.) (?=[A-Z])",
)
_PERSON = re.compile(r"\b(?:patient|member|he|she|his|her|symptoms?|pain|treatment|history|flags?|mrs?|ms)\b", re.I)
_ABOUT_OTHERS = re.compile(rf"\b(?:{_KIN}|family|married|anyone|someone|lives?\b)", re.IGNORECASE)
_ABOUT_PLANS = re.compile(
    r"\b(?:shall|may|must|can|cannot|would|could|to be|to have|due|needs?|request\w*|order\w*|plans?|wants?)\b", re.I
)
_PAST = re.compile(r"\b(?:was|were|did|had|been)\b", re.IGNORECASE)
_PLAN_HEADING = re.compile(r"\W*(?:(?:treatment |management )?plan|p|recommendations?|next steps|advice)\W*$", re.I)


def is_only_ordered(sentence: str) -> bool:
    """ "Eight weeks of therapy were prescribed" does not say that they took place."""
    ordered = re.search(r"\b(?:prescribed|ordered|authori[sz]ed|approved|requested)\b", sentence, re.IGNORECASE)
    return bool(ordered) and not _DONE.search(sentence) and not re.search(r"\b(?:been|used|had|through)\b", sentence)


def factual(sentence: str, heading: str, statement: str) -> str:
    """`sentence` without the clauses that could not bear out `statement`, whatever their words.

    A statement that is itself about a relative, a plan or a duty keeps them.
    """
    is_personal = bool(_PERSON.search(statement))
    clauses = _CLAUSE_END.split(sentence)
    if is_personal and not _ABOUT_OTHERS.search(statement):
        if re.search(_FAMILY_HISTORY, heading, re.IGNORECASE) or re.match(rf"\W*{_FAMILY_HISTORY}", sentence, re.I):
            clauses = [c for c in clauses if re.search(r"\b(?:personal|(?:him|her)self)\b", c, re.IGNORECASE)]
        clauses = list(_own(clauses))
    is_about_plans = _NOT_YET.search(statement) or _ABOUT_PLANS.search(statement) or is_negated(statement)
    if (is_personal or _PAST.search(statement)) and not is_about_plans:
        if _SUPPOSES.match(sentence):
            return ""
        clauses = [_CONDITION.sub("", clause) for clause in clauses]
        planning = bool(_PLAN_HEADING.match(heading))
        clauses = [c for c in clauses if _DONE.search(c) or _is_denial(c) or not _is_plan(c, planning)]
    return " ".join(filter(None, clauses)).rstrip(",; ")


def goes_on_about_relative(previous: str, sentence: str, statement: str) -> bool:
    """In "She came with her husband. He has cancer.", the pronoun cannot be the patient."""
    if not _PERSON.search(statement) or _ABOUT_OTHERS.search(statement):
        return False
    return any(
        re.match(rf"{pronoun}\b(?!(?: \w+){{0,2}} {_REPORTS})", sentence)
        and re.search(relative, previous, re.IGNORECASE)
        for pronoun, relative in _OTHER_SEX.items()
    )


def _own(clauses: list[str]) -> Iterator[str]:
    """A clause with no subject of its own goes on about whoever came before."""
    is_other = False
    for clause in clauses:
        is_other = (is_other and not _SUBJECT.search(clause)) or bool(_OTHERS.search(clause) and not _is_denial(clause))
        if not is_other:
            yield _RELATIVE_WHO.sub("", clause)


def _is_denial(clause: str) -> bool:
    """ "Denies smoking or a family history of stroke" is also about the patient."""
    return bool(re.search(r"\b(?:den(?:y|ies|ied)|personal)\b|^\W*(?:no|nothing|none)\b(?! family)", clause, re.I))


def _is_plan(clause: str, under_plan: bool) -> bool:
    has_subject = re.search(r"\b(?:he|she|patient|is|has|was|continue)\b", clause, re.IGNORECASE)
    return bool(_NOT_YET.search(clause)) or (under_plan and not has_subject)
