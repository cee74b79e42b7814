"""The figures in a sentence, each with its unit and with the range that words such as "at least" leave open."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from quoth.documents.dates import NUMBER_WORDS, UNIT, Period, dates
from quoth.documents.spans import Span

DAYS = "day"
CURRENCIES = {"$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY", "₹": "INR", "dollar": "USD", "euro": "EUR"}
_SCALES = {"hundred": 1e2, "thousand": 1e3, "k": 1e3, "million": 1e6, "m": 1e6, "billion": 1e9, "bn": 1e9}
_WORD = "|".join(sorted({*NUMBER_WORDS, "zero"} - {"a", "an"}, key=len, reverse=True))
_SCALE = "hundred|thousand|million|billion"
_MONEY = r"[$€£¥₹]|(?-i:USD|EUR|GBP|CAD|AUD|CHF|JPY)"
# A plain space parts thousands only in a sum of money, since "2 500 mg tablets" are two.
_GROUPED = (
    r"\d{1,3}(?:\.\d{3})+,\d\d?|\d{1,3}(?:\.\d{3}){2,}|\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d\d?(?:,\d\d)+,\d{3}(?:\.\d+)?"
    rf"|\d{{1,3}}(?:[’'\u202f\u2009]\d{{3}})+(?:[.,]\d\d?)?"
    rf"|\d{{1,3}}(?:[ \xa0]\d{{3}})+(?:,\d\d\b|(?:\.\d\d)?(?= ?(?:{_MONEY})(?! ?\d)))"
    r"|(?:(?<=[$€£])|(?<=€ )|(?<=EUR ))\d{1,3}(?:[ \xa0]\d{3})+(?:\.\d\d)?"
)
_NUMBER = (
    rf"(?:(?<![\w)%])[-−])?(?:{_GROUPED}|"
    r"\d(?:\.\d+)?e[-+]\d\d?\b|\d+(?:\.\d+|,\d\d?(?![\d,]))?|\.\d+)"
    r"(?!\d|[:.]\d|st\b|nd\b|rd\b|th\b)"
    rf"|(?:{_WORD})\b(?:[ -](?:{_WORD}|(?:{_SCALE})(?: and(?= (?:{_WORD})))?)\b)*"
    rf"|an?(?= (?:{UNIT}|hour|{_SCALE}))|half(?= of\b| the\b)"
    r"|twice(?! an?\b| \w+ly\b| per\b)"
)
_TIME = rf"{UNIT}|(?:hours?|hrs?|minutes?|mins?)\b"
_MEASURE = (
    r"(?:square |sq )?(?:(?:mc|[nuµμmcdk])?(?:g|l|m|mol|eq)|[mkµμ]?i?u"
    r"|(?:milli|micro|kilo|centi)?(?:gram|lit(?:re|er)|met(?:re|er))s?"
    r"|lbs?|pounds?|oz|ounces?|ft|feet|inch(?:es)?|miles?|acres?|hectares?|tonnes?|mmhg|°\s?[cf]"
    r"|(?:(?<=ft \d )|(?<=ft \d\d ))in|(?:(?<=\d\d\.\d)|(?<=\d\d\.\d ))(?-i:[CF]))(?:/[a-zµμ]+[2²]?)*(?!\w)"
)
_MORE = r"(?:more|greater|higher|larger|bigger|longer|older|heavier)"
_LESS = r"(?:less|fewer|lower|smaller|shorter|younger|lighter)"
_ABOVE = rf"{_MORE} than|above|over|in excess of|exceed(?:s|ed|ing)?|>"
_BELOW = rf"{_LESS} than|below|under|<"
_BOUND = (
    rf"(?P<not>(?:no|not|never) (?:be |to )?)?(?P<equal>equal to or |at or )?"
    rf"(?:(?P<above>{_ABOVE})|(?P<below>{_BELOW}))(?P<or_equal> or equal to|=)?"
    r"|(?P<least>at least|(?:a )?minimum of|≥)|(?P<most>at most|(?:a )?maximum of|up to|within|≤)"
    r"|(?P<nearly>nearly|almost)|(?P<between>between)"
)
_AFTER = rf"\+| (?:or|and) (?:{_MORE}|above|over|{_LESS}|below|under)\b(?! than)"
# "thirty (30) days" gives its number twice.
_AGAIN = r"(?: ?\([$€£]?\d[\d,.]*%?\))?"
_FIGURE = re.compile(
    rf"(?:(?<!\w)(?:{_BOUND}) ?)?(?P<figure>(?P<money>(?:{_MONEY}) ?)?"
    rf"(?:(?<![\w.,:])(?<![a-z]-)(?<!#DIV/)|(?<=\bx)|(?<=USD|EUR|GBP))"
    rf"(?:(?P<low>{_NUMBER})%?(?: to | or |(?<=[\d%]) ?[-–] ?|(?(between) and |(?!)))(?:{_MONEY})?)?"
    rf"(?P<number>{_NUMBER})(?P<half> and a half| ?½)?{_AGAIN}(?: ?(?P<scale>{_SCALE}|(?(money)(?:k|m|bn)|(?!)))\b)?"
    rf"(?P<inner>{_AFTER})?"
    rf"(?:[ -]?(?:(?!(?:per|an?|each|every|times|this|last|next|in|of|for|and|or)\b)[a-z]+ )??(?P<time>{_TIME})"
    rf"| ?(?P<percent>%|per ?cent\b)| (?P<currency>{_MONEY}|dollar|euro)s?(?!\w)| ?(?P<measure>{_MEASURE}))?{_AGAIN}"
    rf"(?P<age>[ -]old\b| of age\b| ?y/?o\b)?)(?P<after>{_AFTER})?",
    re.IGNORECASE,
)
_TOP_OF_SCALE = re.compile(r"(?<=\d/)(?:5|10|100)\b|(?<= out of )")
_TINY = 1e-9
_NARROW = str.maketrans("０１２３４５６７８９．％－", "0123456789.%-")
# How many of the second make one of the first, where the two are written as one quantity.
_PARTS = {
    (larger, smaller): count
    for first, second, count in (
        ("year yr", "month mo", 1),
        ("week wk", "day", 1),
        ("hour hr", "minute min", 1),
        ("kg kilogram", "g gram", 1000),
        ("km kilometre kilometer", "m metre meter", 1000),
        ("m metre meter", "cm centimetre centimeter", 100),
        ("l litre liter", "ml millilitre milliliter", 1000),
        ("lb pound", "oz ounce", 16),
        ("ft feet", "in inch inche", 12),
    )
    for larger in first.split()
    for smaller in second.split()
}
_AND = re.compile(r",? (?:and )?")
_IS_RATE = re.compile(r" (?:an?|per|each|every) ")
_ONE_GROUP = re.compile(r"[-−]?[1-9]\d{0,2}[.,]\d{3}")
_GOES_ON = re.compile(r" ?(?:CR|DR)\b|['’′] ?\d|[¼¾]| \d/\d\b(?!/)")


class Quantity(NamedTuple):
    """All values from `least` to `most`. A length of time is in days."""

    least: float
    most: float
    unit: str
    # As a statement would give it, with and without its bound.
    words: str
    figure: str
    span: Span = Span(0, 0)
    # The unit of time as written: "m" for months.
    written: str = ""
    is_age: bool = False
    is_bound: bool = False
    # How it was worked out.
    note: str = ""
    # Why its value may not be what the text means.
    doubt: str | None = None


def figures(sentence: str, has_decimal_comma: bool | None = None) -> Iterator[Quantity]:
    """Dates, clock times, the tops of scales and the digits in names such as B12 are not figures.

    `has_decimal_comma` says how the record writes its other figures, if it shows that.
    """
    sentence = sentence.translate(_NARROW)
    days = [found.span for found in dates(sentence, False) if found.month and (found.year or found.day)]
    matches = [
        match
        for match in _FIGURE.finditer(sentence)
        if match["time"] or match["measure"] or not any(map(Span(*match.span("number")).overlaps, days))
        if not _TOP_OF_SCALE.match(sentence, match.start("number"))
    ]
    while matches:
        match = matches.pop(0)
        found = _quantity(match, has_decimal_comma)
        if matches and (count := _parts(match, matches[0])):
            found = _compound(sentence, found, count, _quantity(matches.pop(0), has_decimal_comma))
        yield found


def _parts(larger: re.Match[str], smaller: re.Match[str]) -> int | None:
    """Not for "2 weeks, 3 days a week"."""
    text = larger.string
    if not _AND.fullmatch(text, larger.end(), smaller.start("figure")) or _IS_RATE.match(text, smaller.end()):
        return None
    first, second = ((one["time"] or one["measure"] or "").lower().removesuffix("s") for one in (larger, smaller))
    return None if larger["low"] or smaller["low"] else _PARTS.get((first, second))


def _compound(sentence: str, larger: Quantity, count: int, smaller: Quantity) -> Quantity:
    """ "1 year and 6 months", or "7 lb 8 oz", in the smaller unit."""
    span = Span(larger.span.start, smaller.span.end)
    words = span.of(sentence).strip()
    return smaller._replace(
        least=larger.least * count + smaller.least,
        most=larger.most * count + smaller.most,
        words=words,
        figure=words[words.index(larger.figure) : words.rindex(smaller.figure) + len(smaller.figure)],
        span=span,
        is_bound=larger.is_bound or smaller.is_bound,
    )


def _quantity(match: re.Match[str], has_decimal_comma: bool | None) -> Quantity:
    unit, factor = _unit(match)
    factor *= _SCALES.get((match["scale"] or "").lower(), 1)
    value = (_value(match["number"], has_decimal_comma) + 0.5 * bool(match["half"])) * factor
    least, most = sorted((_value(match["low"], has_decimal_comma) * factor, value)) if match["low"] else (value, value)
    step, after = _TINY * max(abs(value), 1), (match["after"] or match["inner"] or "").lower()
    if match["above"] or match["below"]:
        is_open = bool(match["not"]) == bool(match["equal"] or match["or_equal"])
        is_floor = bool(match["above"]) != bool(match["not"])
        least, most = (least + step * is_open, math.inf) if is_floor else (-math.inf, most - step * is_open)
    elif match["least"] or re.search(rf"\+|{_MORE}|above|over", after):
        most = math.inf
    elif match["most"] or after:
        least = -math.inf
    elif match["nearly"]:
        least, most = 0.85 * least, most - step
    is_age = bool(match["age"]) or bool(re.search(r"\b(?:older|younger)\b", match[0], re.IGNORECASE))
    is_bound = math.isinf(most - least) or bool(match["between"] and match["low"])
    words, written = match[0].strip(), (match["time"] or "")[:2].lower()
    written = "" if written in ("ho", "hr", "mi") else written[:1]
    found = Quantity(least, most, unit, words, match["figure"].strip(), Span(*match.span()), written, is_age, is_bound)
    return found._replace(doubt=_doubt(match, unit, has_decimal_comma))


def _doubt(match: re.Match[str], unit: str, has_decimal_comma: bool | None) -> str | None:
    if match["time"] and re.search(r"(?i)(?:business|working|work|trading|banking|court) days?\b", match["figure"]):
        return "These are business days, and not calendar days."
    if unit == "EUR" and has_decimal_comma is None and "." in match["number"] and _ONE_GROUP.fullmatch(match["number"]):
        return f"The point in {match['number']} could part thousands or decimals."
    return "The figure goes on, and the rest may change it." if _GOES_ON.match(match.string, match.end()) else None


def _unit(match: re.Match[str]) -> tuple[str, float]:
    if time := (match["time"] or "").lower():
        return DAYS, 1 / 24 if time[0] == "h" else 1 / 1440 if time[:2] == "mi" else Period(1, time[0]).days
    if money := (match["money"] or match["currency"] or "").strip():
        return CURRENCIES.get(money.lower(), money.upper()), 1
    if match["measure"] in ("C", "F"):
        return f"°{match['measure']}", 1
    return "%" if match["percent"] or match["number"].lower() == "half" else match["measure"] or "", 1


def _value(number: str, has_decimal_comma: bool | None) -> float:
    if not number[-1].isalpha():
        return _in_digits(number.replace("−", "-"), has_decimal_comma)
    total = group = 0.0
    for word in re.split(r"[ -]", number.lower()):
        if word == "hundred":
            group *= 100
        elif word in _SCALES:
            total, group = total + group * _SCALES[word], 0
        else:
            group += (NUMBER_WORDS | {"twice": 2, "half": 50}).get(word, 0)
    return total + group


def _in_digits(number: str, has_decimal_comma: bool | None) -> float:
    """Only a number such as 1.234 or 1,234 does not show which sign is its decimal one."""
    if "e" in number.lower():
        return float(number)
    last = max(number.rfind("."), number.rfind(","))
    if _ONE_GROUP.fullmatch(number):
        is_decimal = (number[last] == ",") == bool(has_decimal_comma)
    else:
        is_decimal = last >= 0 and number.count(number[last]) == 1
    whole, fraction = (number[:last], number[last + 1 :]) if is_decimal else (number, "")
    return float(f"{''.join(one for one in whole if one == '-' or one.isdecimal())}.{fraction or 0}")
