"""A question as short statements. T5 judges those far better than a question, or a list joined by "or"."""

import re
from collections.abc import Callable

from quoth.checklists.brief import Brief, Part, term_pattern
from quoth.documents.spans import Span
from quoth.tools.quantities.figures import figures
from quoth.tools.questions import alternatives, is_negated

MAX_PARTS = 8
_INVERTED = re.compile(
    r"(is|are|was|were|do|does|did|has|have|had|can|could|will|would|shall|should|may|might|must) (.+?)\??$", re.I
)
_PRONOUNS = frozenset("he she it they we you i there anyone anything someone something".split())
# More of the subject must follow these.
_LEADING = frozenset(
    "a an the their its your our my of for to in on at by with from under and or than have had been be".split()
)
_LONGEST_SUBJECT = 6
_LIST = re.compile(
    r"(?P<stem>.*?\b(?:(?:has|have) (?:ever )?(?:had|been(?: diagnosed with| on)?)|has|have|had|is|are|was|were"
    r"|includes?|takes?|uses?|reports?|shows?|covers?)(?: (?:taking|using|on|any(?: of)?))?"
    r"(?: (?:an? )?(?:history|evidence|signs?|diagnosis) of)?) (?P<items>.+ or .+?)"
    r"(?P<tail>,? (?:within|in the (?:last|past)|during|since|before|after"
    r"|for (?:at least|more)|that|which) .*?)?[.?]?$"
)
_EXAMPLES = re.compile(r"(?::|\bsuch as|\bincluding|\bfor example,?|\be\.g\.,?) ([^.;)]+)")
_BETWEEN_ITEMS = re.compile(r",? (?:or|and/or) |[,;] (?:and )?")
_LONGEST_ITEM = 7


def statements(question: str, brief: Brief, reword: Callable[[str], str] = str) -> list[Part]:
    """The whole question first, then the parts of which any one is enough."""
    whole = brief.statement or reword(question)
    meanings = brief.defined_in(question)
    defining = [example for meaning in meanings.values() for example in _examples(meaning)]
    main = Part(whole, (*brief.terms, *meanings, *defining), brief.unless)
    if brief.parts or is_negated(whole):
        return [main, *brief.parts]
    parts = _alternatives(whole) or [
        term_pattern(term).sub(example.replace("\\", "\\\\"), whole, count=1)
        for term, meaning in brief.defined_in(whole).items()
        for example in _examples(meaning)
    ]
    return [main, *(Part(text, unless=brief.unless) for text in parts[:MAX_PARTS])]


def rewordings(question: str) -> list[str]:
    """ "Does she smoke?" as "She does smoke.", once for each word at which the subject might end."""
    question = " ".join(question.split())
    match = _INVERTED.match(question)
    if not match or re.search(r"[?.!] [A-Z]", re.sub(r"\b(?:Mrs?|Ms|Dr)\. ", "", question)):
        return [question]
    words = match[2].split()
    longest = 1 if words[0].lower() in _PRONOUNS else _LONGEST_SUBJECT
    places = range(1, len(words))[:longest]
    bounds = [one.span for one in figures(" ".join(words)) if one.is_bound]
    ends = [n for n in places if _may_end_subject(words[:n], words[n:], bounds)] or places
    return [_statement(words[:n], match[1].lower(), words[n:]) for n in ends] or [question]


def _may_end_subject(subject: list[str], rest: list[str], bounds: list[Span]) -> bool:
    """Each place that is ruled out here saves a call of the model."""
    place = len(" ".join(subject))
    is_in_bound = any(start < place < end for start, end in bounds)
    return not (subject[-1] in _LEADING or rest[0] in ("of", "and", "or") or is_in_bound)


def _statement(subject: list[str], verb: str, rest: list[str]) -> str:
    said = " ".join([*subject, verb, *(word for word in rest if word != "ever")])
    for spelt, short in (("does have", "has"), ("do have", "have"), ("did have", "had")):
        said = re.sub(rf"\b{spelt}\b", short, said)
    said = re.sub(r" any (?!of\b)", " ", said)
    return f"{said[0].upper()}{said[1:]}."


def _alternatives(statement: str) -> list[str]:
    match = _LIST.match(statement)
    if not match or not _is_list(match["items"]):
        return []
    items = _examples(match["items"]) or _items(match["items"])
    return [f"{match['stem']} {item}{match['tail'] or ''}." for item in items]


def _is_list(items: str) -> bool:
    """Each "or" offers an alternative, unlike that of "18 or older"."""
    return len(alternatives(items)) == items.count(" or ")


def _examples(meaning: str) -> list[str]:
    """The items of "care without surgery, such as physiotherapy or rest", or of a meaning that is only a list."""
    listed = _EXAMPLES.search(meaning)
    if not listed and (", " not in meaning or " or " not in meaning):
        return []
    items = _items(listed[1] if listed else meaning.rstrip("."))
    return [item[0].lower() + item[1:] if item[1:2].islower() else item for item in items]


def _items(text: str) -> list[str]:
    items = [item.strip() for item in _BETWEEN_ITEMS.split(text) if item.strip()]
    return items if all(len(item.split()) <= _LONGEST_ITEM for item in items) else []
