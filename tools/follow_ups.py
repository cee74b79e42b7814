"""Make a whole question of a follow-up, such as "and for children?", from the question before it. English only."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from quoth.documents.spans import Span
from quoth.models.encoder import Encoder
from quoth.retrievers.terms import FUNCTION_WORDS
from quoth.tools.questions import ASKING, AUXILIARY

# Stands where a question names its document. It is no word, so no fragment can take its place.
DOCUMENT = "\ue000"
_PREPOSITION = r"(?:for|in|on|at|to|from|with|without|of|by|during|after|before|under|over|until|since|per|outside)"
_DETERMINER = r"(?:the|an?|my|your|our|his|her|their|its)"
_OPENER = re.compile(
    r"(?:(?:ok(?:ay)?|thanks|thank you|great|right|so|now|sorry|no(?=,))\b\W*)*"
    r"(?P<link>(?:(?:and|but|or|also|what about|how about|I mean[t]?|(?:the )?same(?= for))\b\W*)*)",
    re.I,
)
_CLOSER = re.compile(r"[ ,]+(?:then|too|instead|as well|please)$", re.I)
_CLAUSE = re.compile(rf"\b(?:{AUXILIARY}|{ASKING})\b|^(?:list|name|tell|give|explain|describe|show|find)\b", re.I)
_BARE = re.compile(rf"(?:{_PREPOSITION} )?(?:how (?:long|much|many|often|soon)|{ASKING})(?= not$| is that$|$)", re.I)
_PARTS = re.compile(rf"(?P<asks>.*?)\b(?P<verb>{AUXILIARY}) (?P<rest>.*)", re.I)
# "Is it possible to sublet?" and "the shop that sells" point at nothing.
_PRONOUN = re.compile(
    r"\b(?:it(?! (?:take|cost|possible|necessary|true|ok|okay|allowed|legal) (?:\w+ )?(?:to|that|if|for)\b)"
    r"|its|they|them|their|he|she|him|his|her|(?:this|that|these|those)(?: ones?)?(?=$| \w+ed\b))\b",
    re.I,
)
_WORD = re.compile(r"\w+(?:[-/.'’]\w+)*")
_NO_CONTENT = re.compile(rf"{_PREPOSITION}|{_DETERMINER}|{AUXILIARY}|me|him|not|\w+['’]s", re.I)
_SUBJECT = re.compile(r"\b(?:I|you|we|they|he|she|it|who) $", re.I)
_AFTER_DO = re.compile(rf"\b(?:do|does|did|can|could|will|would|should|must|may) (?:{_DETERMINER} )?$", re.I)
# The cosine from which two phrases are of one kind. A fragment with a preposition is more often a further condition.
_ALIKE, _ALIKE_IF_GOVERNED = 0.25, 0.35
_LONGEST_NAME, _LONGEST_FRAGMENT = 5, 8


class Turn(NamedTuple):
    """A question, the answer that it got, and the file that this cited, if it was only one."""

    question: str
    reply: str
    cited: str = ""


def resolved(message: str, before: Turn, encoder: Callable[[], Encoder | None]) -> str:
    """`message` itself where it can stand alone."""
    text, earlier = _plain(message), _plain(before.question)
    opener = _OPENER.match(text)
    assert opener
    rest = _CLOSER.sub("", text[opener.end() :])
    found: str | None
    if bare := _BARE.match(rest):
        found = _asked_anew(bare[0], earlier, before.reply)
    elif _CLAUSE.search(rest) or len(rest.split()) > _LONGEST_FRAGMENT:
        found = _without_pronoun(rest, earlier, before.reply) or (rest if opener["link"] else None)
    else:
        is_linked = bool(opener["link"] or _CLOSER.search(text) or re.match(rf"{_PREPOSITION} ", rest, re.I))
        found = _with_fragment(rest, earlier, encoder(), is_linked) if is_linked or "?" in message else None
    return f"{found[0].upper()}{found[1:]}?" if found else message


def _plain(message: str) -> str:
    return re.sub(rf"\b({ASKING})['’]s\b", r"\1 is", " ".join(message.split()), flags=re.I).rstrip("?.! ")


def _asked_anew(asks: str, earlier: str, reply: str) -> str:
    """ "Why?" after "Which drugs were stopped?" is "Why were drugs stopped?"."""
    if parts := _PARTS.match(earlier):
        subject = re.sub(r"^(?:(?:what|which|how many) |.*)", "", parts["asks"], count=1, flags=re.I)
        return f"{asks} {parts['verb'].lower()} {subject}{parts['rest']}"
    who, _, rest = earlier.partition(" ")
    return f"{asks} {_name(reply) or 'someone'} {rest}" if who.lower() == "who" else f"{earlier}, and {asks.lower()}"


def _without_pronoun(text: str, earlier: str, reply: str) -> str | None:
    pronoun = _PRONOUN.search(text)
    if not pronoun or re.search(rf",|\b{_DETERMINER} \w", text[: pronoun.start()], re.I):
        return None
    word, after = pronoun[0].lower(), text[pronoun.end() :]
    if word in ("he", "she", "him", "his", "her"):
        # Otherwise it is most likely the person whom the record is about.
        meant = _name(reply) if re.match(r"who\b", earlier, re.I) else None
    else:
        meant = _topic(earlier, is_plural=word.startswith(("the", "those")))
    owns = word in ("its", "their", "his") or (word == "her" and any(_runs(" ".join(after.split()[:1]))))
    ending = "'s" * owns
    return meant and f"{text[: pronoun.start()]}{meant}{ending}{after}"


def _name(reply: str) -> str | None:
    return reply if reply and len(reply.split()) <= _LONGEST_NAME else None


def _topic(question: str, *, is_plural: bool) -> str | None:
    """The first noun phrase, but in "the dose of aspirin" it is the aspirin that is talked of."""
    phrases = [_widened(noun, question) for noun in _nouns(question)]
    if DOCUMENT in question:
        # That is what is talked of, unless something else is picked out.
        phrases = [one for one in phrases if re.match(rf"{_DETERMINER} ", one.of(question), re.I)]
    plural = [one for one in phrases if is_plural and one.of(question).endswith("s")]
    owners = [one for one in phrases if question[: one.start].endswith(" of ")]
    return next((one.of(question) for one in (*plural, *owners, *phrases)), None)


def _with_fragment(fragment: str, earlier: str, encoder: Encoder | None, is_linked: bool) -> str | None:
    """The fragment takes the place of what is most like it. If nothing is, it is a further condition."""
    lead = re.match(rf"(?:the ones? )?(?P<word>{_PREPOSITION}) ", fragment, re.I)
    thing, nouns = fragment[lead.end() if lead else 0 :], list(_nouns(earlier))
    if not (content := " ".join(run.of(thing) for run in _runs(thing))):
        return None
    preposition = lead["word"].lower() if lead else "for"
    same = [one for one in nouns if lead and earlier[: _widened(one, earlier).start].endswith(f" {preposition} ")]
    options = same or [part for noun in nouns for part in _parts(noun, earlier)]
    likeness = [0.0] * len(options)
    if encoder and options:
        own, *others = encoder.encode([content, *(one.of(earlier) for one in options)])
        likeness = [float(own @ other) for other in others]
    if not same and max(likeness, default=0) < (_ALIKE_IF_GOVERNED if lead else _ALIKE):
        return f"{earlier} {preposition} {thing}" if is_linked else None
    old = options[likeness.index(max(likeness))]
    wide = _widened(old, earlier)
    governing = re.search(rf"\b{_PREPOSITION} $", earlier[: wide.start], re.I)
    if lead and governing:
        return f"{earlier[: governing.start()]}{preposition} {thing}{earlier[old.end :]}"
    if lead:
        return " ".join(f"{earlier[: old.start]}{earlier[old.end :]} {preposition} {thing}".split())
    start = wide.start if re.match(rf"{_DETERMINER} ", thing, re.I) else old.start
    return f"{earlier[:start]}{thing}{earlier[old.end :]}"


def _runs(text: str) -> Iterator[Span]:
    """Stretches of content words."""
    run = None
    for word in _WORD.finditer(text):
        is_degree = text[: word.start()].lower().endswith("how ")
        if is_degree or word[0].lower() in FUNCTION_WORDS or _NO_CONTENT.fullmatch(word[0]):
            continue
        if run and text[run.end : word.start()] == " ":
            run = Span(run.start, word.end())
        else:
            yield from [run] if run else []
            run = Span(*word.span())
    yield from [run] if run else []


def _nouns(question: str) -> Iterator[Span]:
    """The runs without their verbs: "take" in "can I take aspirin", and "last" in "does the warranty last"."""
    runs = list(_runs(question))
    for run in runs:
        words, before = [Span(*word.span()) for word in _WORD.finditer(question, *run)], question[: run.start]
        is_awaited = run == runs[-1] and any(_is_bare_subject(one, question) for one in runs[:-1])
        if _SUBJECT.search(before):
            words = words[1:]
        elif words[-1].of(question).endswith("ed") or (len(words) > 1 and (is_awaited or _AFTER_DO.search(before))):
            words = words[:-1]
        if words:
            yield Span(words[0].start, words[-1].end)


def _is_bare_subject(run: Span, question: str) -> bool:
    """In "does delivery to Spain take", the verb is still to come after "delivery"."""
    return " " not in run.of(question) and bool(_AFTER_DO.search(question[: run.start]))


def _parts(run: Span, text: str) -> Iterator[Span]:
    words = list(_WORD.finditer(text, *run))
    return (Span(first.start(), last.end()) for n, first in enumerate(words) for last in words[n : n + 3])


def _widened(noun: Span, text: str) -> Span:
    determiner = re.search(rf"\b{_DETERMINER} $", text[: noun.start], re.I)
    return Span(determiner.start(), noun.end) if determiner else noun
