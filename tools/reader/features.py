"""What speaks for a candidate being a value, and for a passage answering its question at all."""

import math
from collections.abc import Sequence

from quoth.documents.sentences import index_at
from quoth.documents.spans import Span
from quoth.models.t5 import Beam
from quoth.retrievers.terms import content_terms, words
from quoth.tools.calibration import Features, log_odds
from quoth.tools.questions import expected_number, focus
from quoth.tools.reader.alignment import Aligner
from quoth.tools.reader.candidates import Candidate, completions, cores, key
from quoth.tools.reader.enumerations import is_name, split
from quoth.tools.reader.kinds import kind_fits


def is_abstention(beam: Beam) -> bool:
    return beam.text.lower().lstrip("\"' ").startswith("unanswer")


def of_candidates(candidates: Sequence[Candidate], aligner: Aligner, question: str) -> list[Features]:
    """Each feature comes twice, the second time named for how many values the question seems to want."""
    number = expected_number(question)
    described = (_describe(candidate, candidates, aligner, question) for candidate in candidates)
    return [found | {f"{name}@{number}": value / 2 for name, value in found.items()} for found in described]


def _describe(candidate: Candidate, others: Sequence[Candidate], aligner: Aligner, question: str) -> Features:
    text, span = aligner.text, candidate.span
    votes = {
        way: min(candidate.votes[way], 1)
        for way in ("item", "flat", "piece", "listed", "unsplit", "core", "completed", "sibling")
    }
    value, item = span.of(text), votes["item"]
    own, name = content_terms(value), is_name(value)
    rivals = [other for other in others if other is not candidate and other.span.overlaps(span)]
    leader = max(others, key=lambda other: other.votes["item"])
    apart = not any(0 in other.beams for other in [candidate, *rivals])
    parts = [part.of(text) for part in split(text, span)]
    outer = max(rivals, key=lambda other: other.votes["unsplit"], default=candidate)
    pair, whole = _pair(text, span), votes["unsplit"]
    pair_around, half = _pair(text, outer.span), outer.votes["unsplit"] * (outer is not candidate)
    sibling = votes["sibling"] * (1 - item)
    voted = (item + votes["flat"]) / 2
    return votes | {
        "bias": 1,
        "item_log": math.log(item + 0.001) / 7,
        "flat_root": math.sqrt(votes["flat"]),
        "first": 0 in candidate.beams,
        "piece_name": votes["piece"] * name,
        "listed_apart": votes["listed"] * apart,
        "listed_name": votes["listed"] * name,
        "list_share": votes["listed"] * min(math.sqrt(sum(other.votes["piece"] for other in others)), 1),
        "unsplit_names": votes["unsplit"] * all(map(is_name, parts)),
        "unsplit_many": votes["unsplit"] * (len(parts) > 2),
        "unsplit_repeated": votes["unsplit"] * (text.count(value) > 1),
        "pair_by_and": whole * (pair == "and"),
        "pair_by_comma": whole * (pair == ","),
        "half_by_and": half * (pair_around == "and"),
        "half_by_comma": half * (pair_around == ","),
        "apart_sure": apart * leader.votes["item"] ** 4,
        "listed_unlikely": votes["listed"] * (item < 0.005),
        "core_name": votes["core"] * name,
        "has_core": voted * any(cores(text, span)),
        "incomplete": voted * any(completions(text, span)),
        "sibling": sibling,
        "sibling_closed": sibling * candidate.in_closed_list,
        "sibling_name": sibling * candidate.in_closed_list * name,
        "sibling_listed": sibling * votes["listed"],
        "in_list": item * candidate.in_closed_list,
        "inside_rival": min(sum(other.votes["item"] for other in rivals if other.span.holds(span)), 1),
        "around_rival": min(sum(other.votes["item"] for other in rivals if span.holds(other.span)), 1),
        "beaten": max((other.votes["flat"] for other in rivals), default=0) > votes["flat"],
        "apart": apart,
        "apart_alike": apart and _shape(value) == _shape(leader.span.of(text)),
        "apart_nearby": apart
        and index_at(aligner.sentences, span.start) == index_at(aligner.sentences, leader.span.start),
        "name": name,
        "length": math.log(len(words(value)) or 1) / 2,
        "asked": len(own & aligner.asked) / len(own) if own else 1,
        "context": len(aligner.asked & aligner.terms_around(span)) / max(len(aligner.asked), 1),
        "wrong_kind": kind_fits(question, value) is False,
    }


def _pair(text: str, span: Span) -> str | None:
    """What joins `span`, if it may as well be one name ("Food and Beverage") as two values."""
    parts = split(text, span)
    if len(parts) != 2 or min(len(part.of(text).split()) for part in parts) > 1:
        return None
    return text[parts[0].end : parts[1].start].strip()


def _shape(value: str) -> tuple[bool, bool, int]:
    return is_name(value), any(character.isdigit() for character in value), min(len(key(value).split()), 2)


def of_passage(abstains: float, chosen: Sequence[Candidate], aligner: Aligner, question: str) -> Features:
    """`abstains` is the probability that T5 gave to declining, and `chosen` the values, best first."""
    best, asked = chosen[0], aligner.asked
    said, wanted = content_terms(aligner.text), content_terms(focus(question))
    return {
        "bias": 1,
        "abstains": log_odds(abstains) / 3,
        "listing": min(sum(candidate.votes["piece"] for candidate in chosen) / 2, 1),
        "values": math.log(len(chosen)),
        "in_list": best.in_closed_list,
        "one": expected_number(question) == "one",
        "near": len(asked & aligner.terms_around(best.span)) / max(len(asked), 1),
        "before": len(asked & aligner.terms_around(best.span, reach=2)) / max(len(asked), 1),
        "matched": math.log1p(len(asked & said)),
        "focus_missing": len(wanted - said) / max(len(wanted), 1),
        "wrong_kind": all(kind_fits(question, candidate.span.of(aligner.text)) is False for candidate in chosen),
    }
