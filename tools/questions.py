"""What a question's wording says about the answer that it wants. English only."""

import re
from typing import Literal

from quoth.answers import AnswerType, ValueType
from quoth.documents.spans import Span
from quoth.retrievers.terms import content_terms
from quoth.tools.arithmetic.plans import is_order
from quoth.tools.quantities.figures import figures

AUXILIARY = (
    r"(?:(?:is|are|was|were|do|does|did|has|have|had|could|should|would|must)(?:n['’]t)?"
    r"|am|can|cannot|can['’]t|will|won['’]t|shall|may|might)"
)
ASKING = r"(?:who|whom|whose|what|which|when|where|why|how)"
# After "can you", these make a request. "Can you sublet the flat?" is a question.
_REQUEST = (
    r"(?:tell|say|list|name|give|explain|describe|find|show|count|identify|extract|state|specify|provide|quote|locate"
    r"|determine|summ?[ae]ri[sz]e|outline|enumerate|point|pick out|pull out|work out|look up|let (?:me|us) know)\b"
)
_POLITE = re.compile(
    r"^\W*(?:q(?:uestion)?\s*\d*[:.]\s*|\d+[.)]\s+)?(?:please,? )?"
    rf"(?:(?:can|could|would|will) you (?:please |kindly |also )?(?={_REQUEST}))?"
    rf"(?:tell (?:me|us) |say |do you know |let (?:me|us) know |{_REQUEST} (?:out )?(?=whether |if ))?"
)
_CLOSED = re.compile(rf"(?:{AUXILIARY}|whether|if(?![^,]*,)|true or false)\b(?!['’])")
_STATEMENT = re.compile(rf"(?:the|a|an|this|these|there|it|he|she|they|all|no|some|each) (?!.*\b{ASKING}\b.*\?).*\.$")
_OPENING_CLAUSE = re.compile(rf"(?!{ASKING}\b|list\b|name\b|give\b)(?:(?!\b{ASKING}\b)[^?])*?[,:.] (?={AUXILIARY} )")
_EXPLANATION = re.compile(
    rf"(?:[^,?]*, )?(?:why\b|how (?:{AUXILIARY}|to|come)\b|(?:explain|describe|for what reason|what is the reason)\b)"
)
_COUNT = re.compile(r"\bhow many\b|^count\b|^what(?: is| was|'s) the number of\b")
_ARITHMETIC = re.compile(
    r"\b(?:in total|in all\W*$|altogether|combined|(?:the|a) (?:sum|total|average) of|^what(?: is| was|'s) the total|"
    r"add up|calculate"
    r"|how (?:much|many)(?: \w+){0,2} (?:more|less|fewer|longer|shorter|older|younger|higher|lower|cheaper))\b"
)
_PLURAL = r"(?:(?!(?:was|has|does|its|happens|causes|makes)\b)\w{2,}(?<![sui])s|people|children|men|women)\b(?!['’])"
_MODIFIER = rf"(?:(?!(?:{AUXILIARY}|of|in|for|to|on|at|from|with)\b)[\w'’-]+ )"
_SEVERAL = re.compile(
    rf"^(?:list|names)\b|\b(?:who|what|which)(?: \w+)? (?:are|were)\b"
    rf"|\b(?:what|which) {_MODIFIER}{{0,2}}{_PLURAL}(?! (?:the|this|an?|on|at|it|him|her)\b)"
    rf"|(?:^|\bthe |\b(?:what|which|are|name) )(?:two|three|four|five|six|seven|[2-7]|all) {_MODIFIER}{{0,2}}{_PLURAL}"
    rf"|^(?:name|give)(?: me)? {_MODIFIER}{{0,3}}{_PLURAL}"
)
_ONE = re.compile(
    rf"\bhow (?!{AUXILIARY}\b)|\b(?:who|what|which)(?:['’]s| is| was) (?:the|his|her|its|their|my|our|[\w-]+['’]s)\b"
    rf"|\b(?:what|which) (?!(?:kind|type|sort|part|happen\w+|goes|makes|caused)\b){_MODIFIER}"
)
_FOCUS = re.compile(
    rf"\b(?:who|what|which)(?:['’]s| is| was| are| were) (?:the )?(?:names? of )?(?P<a>{_MODIFIER}{{1,4}})"
    rf"|\b(?:what|which|how many) (?P<b>{_MODIFIER}{{1,2}})"
)
_NEGATION = re.compile(
    r"\b(?:no|not|never|none|nil|nothing|without|neither|nor|den(?:y|ies|ied)|negative|absent|free of|normal|intact"
    r"|declined|refused)\b|n['’]t\b",
    re.IGNORECASE,
)
_TIME = re.compile(
    r"\b(?:before|after(?:wards?)?|since|until|during|within|prior|earlier|later|first|last(?:ed|s|ing)?|latest|still"
    r"|recent(?:ly)?|ago|then|order|followed|following|preced\w+|duration|long(?:er|est)?|when|while|date[sd]?"
    r"|expire[sd]?|(?:minute|hour|day|week|month|year)s?)\b"
)
_OR = re.compile(r" (or) (?!(?:not|more|less|fewer|longer|older|younger|later|earlier|greater|above|equal)\b)")


def _plain(question: str) -> str:
    return _POLITE.sub("", " ".join(question.lower().split()))


def infer_type(question: str) -> AnswerType:
    plain = _plain(question)
    if is_order(question):
        return "free"
    if _CLOSED.match(plain) or _OPENING_CLAUSE.match(plain) or _STATEMENT.match(plain):
        return "verdict"
    return "free" if wants_explanation(question) or wants_count(question) or wants_arithmetic(question) else "spans"


def other_wording(question: str) -> str | None:
    """What kind of wording makes `infer_type` give something else than spans."""
    if (kind := infer_type(question)) != "free":
        return "yes or no" if kind == "verdict" else None
    return "how or why" if wants_explanation(question) else "arithmetic" if wants_arithmetic(question) else "how many"


def wants_explanation(question: str) -> bool:
    return bool(_EXPLANATION.match(_plain(question)))


def wants_count(question: str) -> bool:
    return bool(_COUNT.search(_plain(question)))


def wants_arithmetic(question: str) -> bool:
    return bool(_ARITHMETIC.search(_plain(question))) or is_order(question)


def is_bare(question: str) -> bool:
    """ "When?" and "How long?" name no subject, so a text that answers them need share no word with them."""
    return not content_terms(question) or bool(re.fullmatch(r"(?:how|what|which) \w+\W*", _plain(question)))


def asks_for_items(question: str) -> bool:
    return bool(re.search(r"\b(?:what|which)\b|^(?:list|name|give)\b", _plain(question)))


def owners(question: str) -> set[str]:
    """The terms that say whose it is: "tenant" in "What is the tenant's phone number?"."""
    return content_terms(" ".join(re.findall(r"\w+(?=['’]s\b|(?<=s)['’] )", question)))


def is_negated(sentence: str) -> bool:
    return bool(_NEGATION.search(sentence))


def is_about_time(question: str) -> bool:
    return bool(_TIME.search(_plain(question)))


def may_offer_alternatives(question: str) -> bool:
    """ "Left or right?" and "weakness or numbness?" look alike, and only the second has a yes or no."""
    return bool(alternatives(_plain(question)))


def alternatives(text: str) -> list[Span]:
    """Each "or" that is no part of a threshold."""
    bounds = [one.span for one in figures(text) if one.is_bound]
    return [span for one in _OR.finditer(text) if not any(map((span := Span(*one.span(1))).overlaps, bounds))]


def expected_number(question: str) -> Literal["several", "one", "any"]:
    """ "Which drugs" wants several and "which drug" one, while "who signed" leaves it open."""
    plain = _plain(question)
    return "several" if _SEVERAL.search(plain) else "one" if _ONE.search(plain) else "any"


def single_value(question: str) -> ValueType | None:
    """ "When was it signed?" has one answer, however many dates the text gives."""
    plain, number = _plain(question), expected_number(question)
    if infer_type(question) != "spans" or number == "several":
        return None
    return "text" if number == "one" or re.match(r"when\b|what (?:is|was)\b", plain) else None


def focus(question: str) -> str:
    """The words that name what is asked for: "floor area" in "What is the floor area of the flat?"."""
    match = _FOCUS.search(_plain(question).rstrip("?. ") + " ")
    return (match["a"] or match["b"]).strip() if match else ""
