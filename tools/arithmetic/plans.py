"""The ways in which a question's wording may be worked out, and what must be found for each. English only."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from quoth.tools.quantities.rankings import Ranking, rankings

Operation = Literal[
    "difference", "change", "sum", "remainder", "interval", "order", "count", "total", "average", "extreme", "range"
]
# These take all the figures or mentions of one thing. The others take one operand for each part.
OF_A_SET = ("count", "total", "average", "extreme", "range")

_VERB = r"(?:is|are|was|were|do|does|did|has|have|had|will|would)"
_TIME = r"(?:days?|weeks?|months?|years?)"
_MORE = r"more|larger|bigger|greater|higher|longer|heavier|taller|older|costlier|dearer|further|farther|most|\w+est"
_LESS = (
    r"less|fewer|smaller|lower|shorter|lighter|younger|cheaper|colder|slower"
    r"|least|fewest|smallest|lowest|shortest|cheapest"
)
_DEGREE = (
    r"(?:more|less|fewer|extra|additional|(?:larg|bigg|great|high|long|heavi|tall|old|small|low|short|light|young|cheap"
    r"|furth|farth|cold|warm|hott|fast|slow|wid|deep|dear)er)"
)
_HOW_MANY = re.compile(
    r"\bhow (?:many|much|far)\b|\bwhat (?:\w+ (?:the )?)?(?:percent\w*|share|number of)\b|^count\b", re.IGNORECASE
)
_UNIT = re.compile(rf"\bhow many (?:(?:{_DEGREE}|total|in|of|the|full|whole|complete|calendar),? )*(\w+)", re.I)
_OPENING = re.compile(
    r"^(?:.*?\b)?(?:by )?(?:how (?:many|much|far|long|old)|what(?:['’]s| \w+)?)\b ?(?:the )?(?:number of )?", re.I
)
_THAN = re.compile(
    r",? (?:than|(?:when |as )?compared (?:to|with)|in comparison (?:to|with)|versus|vs\.?|as opposed to) ", re.I
)
_PAIR = re.compile(r"\bbetween (?P<a>.+) and (?P<b>.+)|\bfrom (?P<c>.+?) (?:to|until|till|through) (?P<d>.+)", re.I)
_CHANGE = re.compile(
    r"\b(?:differ\w*|gap|margin|increas\w+|decreas\w+|chang\w+|r[io]se|risen|raised?|gr[oe]wn?|drop(?:ped)?|f[ae]ll(?:en)?"
    r"|declin\w+|reduc\w+|improv\w+|gain(?:ed)?|los[et]|(?:go|gone|went|come) (?:up|down)|exceed|ahead|behind|apart)\b"
    r"|\bby$|^by\b",
    re.IGNORECASE,
)
_TOTAL = re.compile(
    r"(?:\bin )?\b(?:total(?:led)?|(?:al)?together|combined|in all|overall|sum|add(?:ed)? up|across|all)\b(?: of)?",
    re.I,
)
_AVERAGE = re.compile(r"(?:\bon )?\b(?:average|mean)\b", re.IGNORECASE)
_NOT = re.compile(
    r"\b(?:not|neither|other than|outside|excluding|apart from|left|remain\w*)\b"
    r"|n['’]?t\b(?<!ent)(?<![aiou]nt)|\bnon-?",
    re.IGNORECASE,
)
_BETWEEN_ITEMS = re.compile(r",? (?:and|or|nor|plus) |, (?!\d{4})")
_LEADS_ITEM = re.compile(rf"\b(?:{_VERB}|either|both|neither|the|of|for|on|in|by|from|at|to|with)\b ", re.IGNORECASE)
_RELATIVE = r"(?:after|before|since|following|prior to|(?:later|earlier) than)"
_ORDER = re.compile(
    r"\b(?:(?P<earlier>first|earlier|earliest|sooner)|(?P<later>last|later|latest|second|m(?:ore|ost) recent(?:ly)?)"
    rf"|(?P<less>{_LESS})|(?P<more>{_MORE}))\b",
    re.IGNORECASE,
)
_MOST_PARTS = 5


@dataclass(frozen=True)
class Part:
    """The question's `words` for an operand, and the `question` by which the reader finds it."""

    words: str
    question: str


@dataclass(frozen=True)
class Plan:
    """`unit` is the word after "how many". With `is_of_dates`, the operands are dates and not figures."""

    operation: Operation
    parts: tuple[Part, ...]
    unit: str = ""
    ranking: Ranking | None = None
    is_of_dates: bool = False
    # The sign that the question expects of the first operand less the second.
    sign: int = 0
    # The wording asks for it in so many words.
    is_plain: bool = True


@lru_cache(maxsize=256)
def plans(question: str) -> tuple[Plan, ...]:
    """Wording seldom settles it: "the total for rent and fees" is a sum of two things, or of all of one kind."""
    asked = re.sub(r"(?i)^(?:at )?what age\b", "How old", " ".join(question.split()).rstrip("?. "))
    if order := _order(asked):
        return (order,)
    unit = found[1].lower() if (found := _UNIT.search(asked)) else ""
    is_counted, rest = bool(_HOW_MANY.search(asked)), _OPENING.sub("", asked, count=1)
    if re.search(r"(?i)\bwhat (?:year|date|day|month|time)\b", asked):
        return ()
    if not (
        is_counted or re.search(r"\b(?:what|how (?:long|old|high|low|big|heavy)|add up|give)\b", asked, re.IGNORECASE)
    ):
        return ()
    is_time = bool(re.fullmatch(_TIME, unit) or re.search(r"\bhow (?:long|old)\b", asked, re.IGNORECASE))
    compared, intervals = [*_compared(asked, rest, unit, is_counted)], [*_intervals(asked, unit)] if is_time else []
    if any(plan.is_plain for plan in intervals):
        return (*intervals, *(plan for plan in compared if plan.operation == "difference"))
    if any(plan.operation != "change" for plan in compared):
        return (*compared, *intervals)
    added = _added(asked, rest, unit, is_counted=is_counted, is_time=is_time)
    return (*compared, *intervals, *_ranked(asked, unit), *added)


def is_order(question: str) -> bool:
    return any(plan.operation == "order" for plan in plans(question))


def _how_many(words: str, stem: str = "") -> Part:
    return Part(words.strip(), " ".join(f"How many {stem} {words}?".split()))


def _when(words: str) -> Part:
    return Part(words, f"When was {words}?" if re.match(r"(?:the|an?|his|her|its) ", words, re.I) else f"When {words}?")


def _compared(asked: str, rest: str, unit: str, is_counted: bool) -> Iterator[Plan]:
    ends = [one for one in rankings(asked) if not one.is_by_date]
    degree, change = re.search(rf"\b{_DEGREE}\b", rest, re.IGNORECASE), _CHANGE.search(asked)
    if {one.is_top for one in ends} == {True, False}:
        words = re.sub(rf"\b(?:{_DEGREE}|than|difference|between)\b", "", ends[0].without(ends[1].without(asked)))
        yield Plan("range", (_how_many(_OPENING.sub("", words, count=1)),), unit)
        return
    plain = re.sub(rf"\b{_DEGREE}\b ?", "", rest, count=1, flags=re.IGNORECASE)
    sides = _THAN.split(plain, maxsplit=1)
    if len(sides) == 1 and degree:
        sides = re.split(r" (?:then|over|to) (?!\d)", plain, maxsplit=1)
    is_threshold = re.search(rf"\b{_DEGREE} than [\d$€£]", rest, re.IGNORECASE)
    if len(sides) == 2 and is_counted and (degree or change) and not is_threshold:
        noun = re.split(rf" ?\b{_VERB}\b", sides[0], maxsplit=1)[0]
        is_elliptic = re.match(rf"(?:in|on|at|for|by|from|during|{_VERB})\b|[\dA-Z]", sides[1])
        sign = 0 if not degree else -1 if re.fullmatch(_LESS, degree[0], re.IGNORECASE) else 1
        yield Plan("difference", (_how_many(sides[0]), _how_many(sides[1], noun * bool(is_elliptic))), unit, sign=sign)
    elif (change or (degree and not is_threshold)) and (pair := _PAIR.search(plain)):
        stem = _CHANGE.sub("", plain[: pair.start()])
        parts = (Part(f"{stem} {one}", _how_many(one, f"{stem} in").question) for one in pair.groups() if one)
        yield Plan("difference", tuple(parts), unit)
    elif change and "differ" in change[0].lower() and (sides := _halves(plain[change.end() :], " and ")):
        yield Plan("difference", tuple(map(_how_many, sides)), unit)
    elif change and (is_counted or re.match(r"(?i)what \w+ the (?:\w+ )?(?:change|increase|decrease|drop)", asked)):
        yield Plan("change", (_how_many(plain), _how_many(plain)), unit)


def _intervals(asked: str, unit: str) -> Iterator[Plan]:
    opening = re.search(rf"\bhow (?:many (?:\w+ )?{_TIME}|long|old)\b ?", asked, re.IGNORECASE)
    if not opening:
        return
    before, rest = asked[: opening.start()].strip(" ,"), asked[opening.end() :]
    if before.lower() in ("in", "on"):
        # "On how many days" counts them.
        return
    if named := re.search(rf",? in ({_TIME})$", rest):
        unit, rest = named[1], rest[: named.start()]
    sides: Sequence[str]
    if "old" in opening[0].lower() or rest.startswith("old "):
        person, *event = re.split(r" (?:when|at|on) ", rest.removeprefix("old "), maxsplit=1)
        sides = [f"{person} born", *event] if event else ["was the person born", rest]
        unit = named[1] if (named := re.search(rf"\b({_TIME})\b", f"{opening[0]} {person}")) else "years"
    elif pair := _PAIR.search(rest):
        sides = [one for one in pair.groups() if one]
        if pair["a"]:
            sides = _halves(pair[0].removeprefix("between "), " and ")
    elif leading := re.match(rf"(?:(?:\w+ ){{0,4}}?(?={_RELATIVE}))?{_RELATIVE} (.+)", rest, re.IGNORECASE):
        sides = _halves(leading[1], " (?=did )") or _halves(leading[1], rf" (?=(?:{_VERB}|until|before) )")
        sides = sides or [leading[1], before or rest[: leading.start(1)]]
    else:
        sides = _halves(rest, rf" (?:{_RELATIVE}|when|until) ")
    if len(sides) == 2:
        yield Plan("interval", tuple(map(_when, sides)), unit, is_of_dates=True)
    elif "old" not in opening[0].lower():
        words = re.sub(rf"^{_VERB} |\b(?:last(?:ed)?(?: for)?|span|go on)$", "", rest).strip()
        ends = (Part(words, f"When did {words} {verb}?") for verb in ("start", "end"))
        yield Plan("interval", tuple(ends), unit, is_of_dates=True, sign=-1, is_plain=False)


def _halves(words: str, gap: str) -> list[str]:
    """Parted at the gap that is nearest to the middle."""
    gaps = list(re.finditer(gap, words, re.IGNORECASE))
    best = min(gaps, key=lambda one: abs(one.start() - len(words) / 2), default=None)
    return [words[: best.start()].strip(" ,"), words[best.end() :]] if best else []


def _ranked(asked: str, unit: str) -> Iterator[Plan]:
    for ranking in sorted(rankings(asked), key=lambda one: one.is_by_date)[:1]:
        question = ranking.without(asked)
        yield Plan("extreme", (Part(_OPENING.sub("", question, count=1), f"{question}?"),), unit, ranking)


def _added(asked: str, rest: str, unit: str, *, is_counted: bool, is_time: bool) -> Iterator[Plan]:
    is_total, plain = bool(_TOTAL.search(asked)), " ".join(_AVERAGE.sub("", _TOTAL.sub("", rest)).split())
    whole = Part(plain, _how_many(plain).question if is_counted else f"What is the {plain}?")
    if _AVERAGE.search(asked):
        yield Plan("average", (whole,), unit)
    elif is_total or (is_counted and not is_time):
        yield Plan("total", (whole,), unit, is_plain=is_total)
    if is_counted and _NOT.search(rest):
        parts = _listed(_NOT.sub(" ", plain))
        yield Plan("remainder", (Part(unit, f"How many {unit} were there in all?"), *parts), unit)
    elif (is_counted or is_total) and len(parts := _listed(plain)) > 1:
        yield Plan("sum", parts, unit)
    if (unit or re.search(r"\bnumber of\b", asked)) and not re.match("percent|per$", unit):
        which = re.sub(r"^(?:(?:different|separate|distinct) )?(?:times )?", "", plain)
        yield Plan("count", (Part(plain, f"{'When' if unit == 'times' else 'Which'} {which}?"),), unit, is_plain=False)


def _listed(words: str) -> tuple[Part, ...]:
    """ "people were Irish or Welsh" as "people were Irish" and "people were Welsh"."""
    first, *others = _BETWEEN_ITEMS.split(words)
    if not 0 < len(others) < _MOST_PARTS:
        return (_how_many(words),)
    start = max((lead.end() for lead in _LEADS_ITEM.finditer(first)), default=0)
    stem = re.sub(r"\b(?:either|both)\b", "", first[:start])
    return tuple(Part(f"{stem} {item}", _how_many(item, stem).question) for item in (first[start:], *others))


def _order(asked: str) -> Plan | None:
    """ "Which came first, A or B?", and "Were more sold in May or June?"."""
    sides = asked.split(" or ")
    if len(sides) != 2 or re.match(r"(?i)how|(?:more|less|fewer|not|older|later|longer)\b", asked):
        return None
    if re.match(r"(?i)(?:more|less|fewer|not|older|younger|later|earlier|longer|higher|lower|above|below)$", sides[1]):
        return None
    left, second = sides[0].rstrip(","), sides[1]
    # "The first to sign or witness it" offers no choice.
    cue = None if re.search(r"\b(?:first|last) to [a-z]+\s*$", left) else _ORDER.search(left)
    if not cue or re.search(r"\bthan\b|\bat (?:least|most)\b|\d(?: \S+)? or (?:more|less)\b", asked):
        return None
    if mark := re.compile(r"[,:;?] | [-–—]+ ").search(left, cue.end()):
        stem, first = left[: mark.start()], left[mark.end() :]
    else:
        count = len(second.split())
        stem, first = " ".join(left.split()[:-count]), " ".join(left.split()[-count:])
    # "Is there lower back or hip pain?" wants a yes, but "Were more sold in May or June?" does not.
    is_asking = re.search(r"(?i)\b(?:which|who|whose|what|where)\b", stem) or re.search(
        rf"(?i)^{_VERB} (?:there )?(?:more|fewer|less)\b|\b{_DEGREE} (?:in|on|for|at|among)$", stem
    )
    if not is_asking or not (cue := _ORDER.search(stem)):
        return None
    if cue["earlier"] or cue["later"]:
        return Plan("order", (_when(first), _when(second)), "", Ranking(True, bool(cue["later"])), is_of_dates=True)
    noun = stem[cue.end() :]
    parts = (Part(one, _how_many(one, noun).question if noun else f"How much is {one}?") for one in (first, second))
    return Plan("order", tuple(parts), "", Ranking(False, bool(cue["more"])))
