"""The spans that a passage's beams suggest, each with what speaks for and against it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import regex

from quoth.documents.sentences import around
from quoth.documents.spans import Span
from quoth.models.t5 import Beam
from quoth.retrievers.terms import content_terms, words
from quoth.tools.questions import wants_several
from quoth.tools.reader.alignment import Aligner
from quoth.tools.reader.enumerations import NAME, is_name, name_ending, split, trimmed
from quoth.tools.reader.siblings import siblings

ABSTENTION = "unanswerable"
Features = dict[str, float]

_LEAD_IN = regex.compile(r"(?:in|on|at|by|from|both|either|also|then|with) (?=\S)", regex.IGNORECASE)
_LAST_ASIDE = regex.compile(r"\s*\([^()]*\)?\Z")
_NAME = regex.compile(NAME)
_SMALLEST_SHARE = 0.002


@dataclass
class Support:
    """Shares of the beams' probability, by the way in which they name one span."""

    span: Span
    item: float = 0
    """The beam lists it, or gives it alone."""
    piece: float = 0
    """The part of `item` for which the beam had to be split."""
    unsplit: float = 0
    """The beam gives it, but it could be split."""
    core: float = 0
    """The beam gives it with a description, a preposition or an aside."""
    completed: float = 0
    """The beam gives a part of this name."""
    sibling: float = 0
    """The beam gives another item of the same list."""
    closed: bool = False
    beams: int = 0
    first: bool = False


def is_abstention(beam: Beam) -> bool:
    return beam.text.lower().lstrip("\"' ").startswith(ABSTENTION[:8])


def gather(beams: Sequence[Beam], aligner: Aligner) -> tuple[list[Support], float]:
    """The candidates, and the log probability of the beams that stand in the passage."""
    text = aligner.text
    aligned = [(beam, spans) for beam in beams if not is_abstention(beam) and (spans := aligner.align(beam.text))]
    if not aligned:
        return [], -math.inf
    best = aligned[0][0].log_probability
    total = sum(math.exp(beam.log_probability - best) for beam, _ in aligned)
    found: dict[str, Support] = {}

    def support(span: Span) -> Support:
        return found.setdefault(_key(span.of(text)), Support(span))

    for rank, (beam, spans) in enumerate(aligned):
        share = math.exp(beam.log_probability - best) / total
        for span in spans:
            items = split(text, span)
            if len(items) > 1:
                support(span).unsplit += share
            for item in items:
                votes = support(item)
                votes.item += share
                votes.piece += share * (len(items) > 1)
                votes.beams += 1
                votes.first |= rank == 0
    for votes in list(found.values()):
        for core in _cores(text, votes.span) if votes.item else ():
            if support(core) is not votes:
                support(core).core += votes.item
        if votes.item and (name := _whole_name(text, votes.span)) and support(name) is not votes:
            support(name).completed += votes.item
    for votes in list(found.values()):
        if (share := votes.item + votes.core + votes.completed) > _SMALLEST_SHARE:
            for span, closed in siblings(text, votes.span, around(aligner.sentences, votes.span)):
                if (other := support(span)) is not votes:
                    other.sibling, other.closed = max(other.sibling, min(share, 1)), other.closed or closed
    return [votes for key, votes in found.items() if key], best + math.log(total)


def describe(votes: Support, others: Sequence[Support], aligner: Aligner, question: str) -> Features:
    value = votes.span.of(aligner.text)
    own, name, several = content_terms(value), is_name(value), wants_several(question)
    rivals = [other for other in others if other is not votes and other.span.overlaps(votes.span)]
    leading = [other.span.of(aligner.text) for other in others if other.first]
    item, sibling = min(votes.item, 1), votes.sibling
    unvoted = 1 - item
    parts = [part.of(aligner.text) for part in split(aligner.text, votes.span)]
    return {
        "bias": 1,
        "item": item,
        "item_root": math.sqrt(item),
        "item_log": math.log(item + 0.001) / 7,
        "first": votes.first,
        "beams": math.log1p(votes.beams),
        "piece": min(votes.piece, 1),
        "piece_several": min(votes.piece, 1) * several,
        "piece_name": min(votes.piece, 1) * name,
        "unsplit": votes.unsplit,
        "unsplit_several": votes.unsplit * several,
        "unsplit_names": votes.unsplit * all(map(is_name, parts)),
        "unsplit_many": votes.unsplit * (len(parts) > 2),
        "unsplit_repeated": votes.unsplit * (aligner.text.count(value) > 1),
        "core": min(votes.core, 1),
        "core_name": min(votes.core, 1) * name,
        "has_core": item * any(True for _ in _cores(aligner.text, votes.span)),
        "completed": min(votes.completed, 1),
        "incomplete": item * bool(_whole_name(aligner.text, votes.span)),
        "sibling": sibling * unvoted,
        "sibling_closed": sibling * unvoted * votes.closed,
        "sibling_name": sibling * unvoted * votes.closed * name,
        "sibling_several": sibling * unvoted * several,
        "in_list": item * votes.closed,
        "inside_rival": min(sum(other.item for other in rivals if other.span.holds(votes.span)), 1),
        "around_rival": min(sum(other.item for other in rivals if votes.span.holds(other.span)), 1),
        "apart": not rivals and not votes.first,
        "several": several * (not votes.first),
        "name": name,
        "name_like_first": name and not votes.first and all(map(is_name, leading)),
        "length": math.log(len(words(value)) or 1),
        "asked": len(own & aligner.asked) / len(own) if own else 1,
        "all_asked": own <= aligner.asked,
        "context": len(aligner.asked & aligner.terms_around(votes.span)) / max(len(aligner.asked), 1),
    }


def _key(value: str) -> str:
    return " ".join(word for place, word in enumerate(words(value)) if place or word not in ("the", "a", "an"))


def _cores(text: str, span: Span) -> Iterator[Span]:
    """Shorter forms: "Ann Lee" of "by surgeon Ann Lee (Leeds)"."""
    if (aside := _LAST_ASIDE.search(text, *span)) and aside.start() > span.start:
        span = trimmed(text, Span(span.start, aside.start()))
        yield span
    if lead_in := _LEAD_IN.match(text, *span):
        yield Span(lead_in.end(), span.end)
    name = name_ending(text, span.end)
    if name and name.start > span.start and _key(text[span.start : name.start]) and " " in name.of(text):
        yield name


def _whole_name(text: str, span: Span) -> Span | None:
    if not is_name(span.of(text)):
        return None
    names = (Span(*match.span()) for match in _NAME.finditer(text, max(span.start - 80, 0), span.end + 80))
    return next((name for name in names if name.holds(span) and _key(name.of(text)) != _key(span.of(text))), None)
