"""An agreement's defined terms, as in 3 May 2024 (the "Effective Date"), and the parties that its opening names."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from quoth.documents.sentences import sentence_of
from quoth.documents.spans import Span

FIRM = (
    r"(?i:Inc|Incorporated|Ltd|Limited|L\.?L\.?[CP]|L\.?P|P\.?L\.?C|Co|Corp|Corporation|Company|GmbH|AG|N\.?A|[NB]\.?V"
    r"|S\.?A|S\.?p\.?A|ASA|AB|Pty|P\.C)\b"
)
_QUOTED = r"(?:[“\"]|``|‘‘)(?P<term>\p{Lu}[^“”\"()]{0,60}?)[,.]?(?:[”\"]|''|’’)"
_IN_BRACKETS = regex.compile(rf"\((?:[^()“\"]{{0,160}}?){_QUOTED}(?:[^()]|\([^()]*\)){{0,300}}\)")
_MEANS = regex.compile(rf"{_QUOTED}\s+(?:of this \w+\s+)?(?:means|shall mean|is|shall be)\s+")
_WORD = r"(?:\p{Lu}\.(?:\p{Lu}\.?)*|(?:\p{Lu}|\d+(?=[^\s\d,.]))[\w¢'’&/+!-]*(?:\.(?=\w)[\w-]+)*)"
_SPACE = r"(?:[ \xa0]+|[ ]?\n(?!\n))"
_SUFFIX = rf"(?:,?{_SPACE}(?:(?:and|&){_SPACE})?{FIRM}\.?|,{_SPACE}(?:Jr|Sr|II|III)\b\.?)"
# A word before a firm's suffix is no suffix itself, so "Ash Ltd. and Birch Ltd." is two names.
_NAME = regex.compile(
    rf"(?:(?!{FIRM}){_WORD}, (?={_WORD} (?:and|&) {FIRM}))?"
    rf"{_WORD}(?:{_SPACE}(?:(?:&|of|de|van|von|la){_SPACE}|\(\p{{Lu}}\w+\){_SPACE})?(?!{FIRM}|AND\b){_WORD})*{_SUFFIX}*"
)
_IS_FIRM = regex.compile(rf"\s{FIRM}\.?$")
_BETWEEN = regex.compile(r"\b(?:between|among(?:st)?|parties:)[\s:]+", regex.IGNORECASE)
_OPENS_ITEM = regex.compile(r"(?:[\s,;:]|(?i:and)\b|\(?[\divx]{1,3}[.)]|\([a-e]\)|the\b|(?:Mrs?|Ms|Dr)\. )*")
_NEXT_ITEM = regex.compile(r"(?:(?<=\))[,;]?|[,;]?\s+(?i:and)\b|;)\s")
_DESCRIBED = regex.compile(
    r",?\s*(?:\(|(?:an?|its|and its|and/or|including|having|with (?:its|offices|an?)|whose|located|residing|on behalf"
    r"|d/b/a|together|M\.?D|Ph\.?D)\b|on the one)"
)
_AFTER_A_PLACE = regex.compile(r"\b(?:in|at) \p{Lu}\w+ and\s$")
_GREETING = regex.compile(r"^(?:#+ )?(?:Dear\b|Ladies and Gentlemen|Gentlemen)", regex.MULTILINE)
# One who signs "By" signs for another.
_SIGNED = regex.compile(r"(?<!(?i:by)\W{0,4})/s/ *(?P<name>\p{Lu}[\w.]*(?: \p{Lu}[\w.'’-]*){1,3})")
_OF_THE_DOCUMENT = regex.compile(
    r"\b(?:agreement|contract|lease|licen[cs]e|date|exhibit|information|act|plan|letter)\b", regex.IGNORECASE
)
# In characters.
_OPENING, _LONGEST_PREAMBLE, _REACH = 2500, 1500, 400


class Definition(NamedTuple):
    """`meaning` is the words that `term` may stand for: those before its brackets, or those after "means"."""

    term: Span
    meaning: Span
    # Its brackets, or its term with "means".
    mark: Span


class Parties(NamedTuple):
    names: list[Span]
    # They stand in one list, after "between".
    are_listed: bool


def definitions_of(text: str) -> list[Definition]:
    found, last = [], 0
    for match in _IN_BRACKETS.finditer(text):
        start = max(last, match.start() - _REACH, text.rfind("\n\n", 0, match.start()))
        found.append(
            Definition(Span(*match.span("term")), Span(start, match.start()).stripped(text), Span(*match.span()))
        )
        last = match.end()
    for match in _MEANS.finditer(text):
        meaning = Span(match.end(), sentence_of(Span(*match.span()), text).end)
        found.append(Definition(Span(*match.span("term")), meaning, Span(*match.span())))
    return sorted(found)


def parties_of(text: str, definitions: Sequence[Definition]) -> Parties:
    """Those after "between", or else the addressee of a letter and the firms that the opening gives a short name."""
    opening = [one for one in definitions if one.mark.start < _OPENING and one.meaning < one.mark]
    short = {one.term.of(text).casefold() for one in opening}
    for between in _BETWEEN.finditer(text, 0, _OPENING):
        is_of_the_document = _OF_THE_DOCUMENT.search(text, max(between.start() - 250, 0), between.start())
        names = [
            one for one in _listed(text, between.end()) if one.of(text).casefold() not in short or _is_own(text, one)
        ]
        if is_of_the_document and names and not _GREETING.search(text, 0, between.start()):
            return Parties(names, len(names) > 1)
    names = [*_addressees(text), *(name for one in opening if (name := _named(text, one)))]
    names += [Span(*signed.span("name")) for signed in _SIGNED.finditer(text)][: len(names) == 1]
    return Parties(list({name.of(text).casefold(): name for name in reversed(names)}.values())[::-1][:2], False)


def firms_of(text: str) -> list[Span]:
    """Those that the opening names, whether or not they are parties."""
    return [Span(*name.span()) for name in _NAME.finditer(text, 0, _LONGEST_PREAMBLE) if _IS_FIRM.search(name[0])]


def _is_own(text: str, name: Span) -> bool:
    """As in Acme ("Acme"), and unlike "the Company"."""
    return bool(_DESCRIBED.match(text, name.end))


def _listed(text: str, start: int) -> Iterator[Span]:
    """Each item begins with its name. What describes it may hold an "and", so a later one must look like a party."""
    stop = regex.compile(r"(?<=[)”\"]|\p{Ll}{3}|\d)(?<!Inc|Ltd|Corp|Blvd|Ave)[.:]\s+(?=[\p{Lu}#])|\n\n(?=#|\p{Lu}{4})")
    end = (
        found.start() + 1
        if (found := stop.search(text, start, start + _LONGEST_PREAMBLE))
        else start + _LONGEST_PREAMBLE
    )
    brackets = [Span(*one.span()) for one in regex.compile(r"\((?:[^()]|\([^()]*\))*\)").finditer(text, start, end)]
    last = start
    for place in (start, *(gap.end() for gap in _NEXT_ITEM.finditer(text, start, end))):
        opener = _OPENS_ITEM.match(text, place)
        name = opener and _NAME.match(text, opener.end())
        if not name or name.start() < last or any(one.holds(Span(*name.span())) for one in brackets):
            continue
        if " " not in name[0] and _AFTER_A_PLACE.search(text, last, place):
            continue
        is_last = name.end() >= end - 1
        if place == start or is_last or _IS_FIRM.search(name[0]) or _DESCRIBED.match(text, name.end()):
            last = name.end()
            yield from () if _OF_THE_DOCUMENT.search(name[0]) and not _IS_FIRM.search(name[0]) else [Span(*name.span())]


def _addressees(text: str) -> Iterator[Span]:
    """The last firm that opens an address above the greeting."""
    if greeting := _GREETING.search(text, 0, _OPENING):
        lines = regex.compile(r"^(?:#+ )?(?!Att|c/o|Re\b)", regex.MULTILINE).finditer(text, 0, greeting.start())
        names = (_NAME.match(text, line.end(), text.find("\n", line.end())) for line in lines)
        yield from [Span(*name.span()) for name in names if name and _IS_FIRM.search(name[0])][-1:]


def _named(text: str, definition: Definition) -> Span | None:
    names = _NAME.finditer(text, *definition.meaning)
    firms = [name for name in names if _IS_FIRM.search(name[0]) and _DESCRIBED.match(text, name.end())]
    return Span(*firms[0].span()) if firms and not _OF_THE_DOCUMENT.search(definition.term.of(text)) else None
