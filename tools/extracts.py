"""Answers that are a whole part of the text: a clause, a list of duties, or the key sentences. English only."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np

from quoth.documents.spans import Span
from quoth.documents.structure import Clause, structure
from quoth.documents.windows import Passage
from quoth.retrievers.identity import KINDS
from quoth.retrievers.selection import Selection
from quoth.retrievers.terms import content_terms
from quoth.tools.findings import Finding
from quoth.tools.references import ANY_KIND

_NOUN = "|".join(sorted({*KINDS, *ANY_KIND, "text", "note", "letter"}))
_DOCUMENT = rf"(?:it|they|this|that|(?:the|this|that|these|my|our) (?:\S+ ){{0,2}}?(?:{_NOUN})s?)"
_PART = r"(?:clause|section|provision|paragraph|article|part)s?"
_ASKS = r"(?:please |(?:can|could|would) you (?:please )?)?"
_SHOW = r"(?:(?:show|give|get|read|quote|find)(?: me)?|what(?:['’]?s| is| are)|where(?:['’]?s| is))"
_OF_IT = rf"(?: (?:of|in|from|under|for) {_DOCUMENT})?"
_WHEN = r"(?:(?:when|if|before|after|in order to|to|for|on|upon|about|regarding|with|once) (?P<topic>.+?))"
_WORDINGS = {
    "summary": [
        rf"(?:summ?[ae]ri[sz]e|sum up|outline|tl;?dr)(?: {_DOCUMENT})?"
        r"(?: for me| briefly| please| in (?:short|brief|a few \w+))*",
        rf"sum {_DOCUMENT} up|what(?:['’]?s| is) {_DOCUMENT} about",
        rf"(?:{_SHOW} |(?:can|could) i (?:get|have) |i (?:need|want) )?(?:an? |the )?(?:(?:quick|short|brief) )?"
        rf"(?:summary|overview|gist|rundown|(?:key|main) (?:points|terms)){_OF_IT}(?: please)?",
    ],
    "clause": [
        rf"what (?:does|do) {_DOCUMENT} (?:say|state|provide) (?:about|abt|on|regarding|concerning) (?P<topic>.+)",
        rf"what (?:does|is in) {_PART} (?P<number>\d[\d.]*){_OF_IT}(?: say)?",
        rf"{_SHOW} {_PART} (?P<number>\d[\d.]*){_OF_IT}",
        rf"{_SHOW} the {_PART} (?:on|about|regarding) (?P<topic>.+?){_OF_IT}",
        rf"{_SHOW} the (?P<topic>(?:\S+ ){{0,2}}?\S+) (?:clause|provision)s?{_OF_IT}",
        rf"what does the (?P<topic>(?:\S+ ){{0,2}}?\S+) {_PART}{_OF_IT} say",
    ],
    "duties": [
        rf"what(?: all| else)? (?:(?:must|should) (?:i|we|you)|(?:do|would) (?:i|we|you) (?:have|need) to"
        rf"|(?:am|are) (?:i|we|you) (?:required|obliged) to) do{_OF_IT}(?: {_WHEN})?{_OF_IT}",
        rf"(?:what (?:must|does(?=.* to do))|list(?: all| everything| what)?(?: that)?) (?P<who>(?:the )?\S+(?: \S+)??)"
        rf" (?:(?:has|have|needs?) to |must )?do(?: for (?:us|me))?{_OF_IT}",
        rf"(?:what are|list)(?: all)? (?P<who>(?:\S+ ){{0,2}}\S+?)['’]s? "
        rf"(?:obligations|duties|responsibilities){_OF_IT}",
        rf"(?:what are|list)(?: all)? (?:my|our|the) (?:obligations|duties|responsibilities|conditions|requirements)"
        rf"{_OF_IT}(?: {_WHEN})?{_OF_IT}",
    ],
}
_DUTY = re.compile(r"\b(?:must|shall|agrees? to|(?:is|are) required to|(?:has|have|needs?) to|provided that)\b", re.I)
_REASON = re.compile(
    r"(?i:\b(?:because|so\s+that|in\s+order\s+(?:to|for)|due\s+to|the\s+reason|(?:designed|intended)\s+to)\b)"
    r"|^(?:To|For(?!\s+(?:example|instance|purposes|the\s+purposes)))\s[^,]{3,60},"
)
_FIGURE = re.compile(r"\b(?:\d{2,}|days?|weeks?|months?|years?|governed)\b", re.IGNORECASE)
_VAGUE = content_terms("it this agreement license document code software work copy thing stuff want")
# For the search's scores.
_RELATED, _HEADED = 0.3, 0.35
_STEM, _SEARCHED, _MOST_POINTS, _KEY_SENTENCES = 6, 12, 12, 7
NOT_HEADED = "No heading names this, so it is the clause that matches best, and others may bear on it."


class Wanted(NamedTuple):
    size: Literal["summary", "clause", "duties", "reason"]
    topic: str = ""
    number: str = ""
    who: str = ""


def wanted(question: str) -> Wanted | None:
    plain = " ".join(question.lower().split()).rstrip("?.! ")
    for size in ("summary", "clause", "duties"):
        for wording in _WORDINGS[size] if len(plain) < 300 else ():
            if match := re.fullmatch(f"{_ASKS}(?:{wording})", plain):
                parts = match.groupdict()
                return Wanted(
                    size, parts.get("topic") or "", (parts.get("number") or "").rstrip("."), parts.get("who") or ""
                )
    return None


def extract(asked: Wanted, selection: Selection) -> Finding | None:
    """None if the text lists no such duties, so that it is read as for any question."""
    if asked.size == "summary":
        return _listed(key_sentences(selection, _KEY_SENTENCES), selection.texts)
    if asked.size == "reason":
        return _reason(asked.topic, selection)
    clauses = [
        (number, clause)
        for number, text in enumerate(selection.texts)
        for clause in structure(text).clauses
        if not selection.period or Passage(number, clause.span).is_within(selection.inside)
    ]
    if asked.number:
        own = [Passage(number, clause.span) for number, clause in clauses if clause.number == asked.number]
        return _listed(own, selection.texts)
    if asked.size == "duties":
        return _duties(asked.topic, clauses, selection) if _stems(asked.topic) else _all_duties(asked.who, selection)
    if not (ranked := _ranked(asked.topic, clauses, selection)):
        return Finding(reason="unsure")
    headed = [(number, clause) for number, clause in ranked if _stems(clause.heading) & _stems(asked.topic)]
    most = max((len(_stems(clause.heading) & _stems(asked.topic)) for _, clause in headed), default=0)
    best = [Passage(n, one.span) for n, one in headed if len(_stems(one.heading) & _stems(asked.topic)) == most]
    if outer := [one for one in best if not one.is_within([other for other in best if other != one])]:
        return _listed(sorted(outer[:3]), selection.texts)
    number, clause = ranked[0]
    finding = _listed([Passage(number, clause.span)], selection.texts)
    return finding if _stems(asked.topic) <= _stems(finding.values[0]) else finding.doubted(NOT_HEADED)


def key_sentences(selection: Selection, count: int) -> list[Passage]:
    """The opening, and then by maximal marginal relevance those that are typical of the text, bind or give a figure."""
    index = selection.index
    units = [unit for unit in selection.units if _is_sentence(selection.text(unit))] or selection.units
    if len(units) <= count:
        return _with_lead_ins(units, selection)
    vectors = index.vectors()[units]
    said = [selection.text(unit) for unit in units]
    worth = vectors @ vectors.mean(axis=0) + [
        0.1 * bool(_DUTY.search(one)) + 0.15 * bool(_FIGURE.search(one)) for one in said
    ]
    parties = [Passage(0, name) for name in structure(selection.texts[0]).parties.names[:1]]
    chosen = [next((n for n, unit in enumerate(units) if any(unit in index.overlapping(p) for p in parties)), 0)]
    while len(chosen) < count:
        scores = worth - 0.7 * (vectors @ vectors[chosen].T).max(axis=1)
        scores[chosen] = -np.inf
        chosen.append(int(scores.argmax()))
    return _with_lead_ins([units[place] for place in sorted(chosen)], selection)


def _with_lead_ins(units: Sequence[int], selection: Selection) -> list[Passage]:
    """An item of a list says nothing without the sentence that opens the list."""
    index, found = selection.index, dict[int, Passage]()
    for unit in units:
        lead, (document, span) = index.lead_in(unit), index.units[unit]
        first = unit if lead is None or selection.text(unit)[0].isdigit() else lead
        found[first] = Passage(document, Span(index.units[first].span.start, span.end))
    return list(found.values())


def _is_sentence(text: str) -> bool:
    """Unlike a heading, an address or a signature. A form has none, and then all its lines count."""
    return 5 <= len(text.split()) <= 120 and bool(re.search(r"[.;。][\"”)]?$", text))


def _all_duties(who: str, selection: Selection) -> Finding | None:
    """The sentences in which `who`, or anyone, is bound, and the items that such a sentence leads in."""

    def binds(unit: int | None) -> bool:
        duty = unit is not None and _DUTY.search(selection.text(unit))
        return bool(duty and _stems(who) <= _stems(duty.string[: duty.start()]))

    index = selection.index
    every = [
        index.units[unit]
        for unit in selection.units
        if binds(unit) or (binds(index.lead_in(unit)) and not selection.text(unit)[0].isdigit())
    ]
    finding = _listed(every[:_MOST_POINTS], selection.texts)
    more = f"These are the first {_MOST_POINTS} of {len(every)} sentences that lay down a duty."
    return (finding.doubted(more) if len(every) > _MOST_POINTS else finding) if every else None


def _duties(topic: str, clauses: Sequence[tuple[int, Clause]], selection: Selection) -> Finding | None:
    index = selection.index

    def binding(passage: Passage) -> list[Passage]:
        return [index.units[unit] for unit in sorted(index.overlapping(passage)) if _DUTY.search(selection.text(unit))]

    # Of two clauses on the subject, one that lists conditions is likelier to be meant.
    ranked = [*_ranked(topic, clauses, selection)[:3], *_ranked(f"You may {topic}, provided that", clauses, selection)]
    for number, clause in sorted(ranked, key=lambda own: not _lists(own[1], topic)):
        points = [Passage(number, span) for span in clause.points] if len(clause.points) > 1 else []
        if duties := points or binding(Passage(number, clause.span)):
            finding = _listed(duties, selection.texts)
            is_plain = _stems(topic) & _stems(clause.span.of(selection.texts[number]))
            return finding if is_plain else finding.doubted(NOT_HEADED)
    return None


def _reason(question: str, selection: Selection) -> Finding | None:
    """The best sentence that gives a reason and has the question's words."""
    own = _stems(question) - _stems("say")
    for hit in islice(selection.search(question), _SEARCHED):
        if own and _REASON.search(said := selection.text(hit.unit)) and 3 * len(own & _stems(said)) >= 2 * len(own):
            return _listed([selection.index.units[hit.unit]], selection.texts)
    return None


def _lists(clause: Clause, topic: str) -> bool:
    return len(clause.points) > 1 and (not clause.heading or bool(_stems(clause.heading) & _stems(topic)))


def _ranked(topic: str, clauses: Sequence[tuple[int, Clause]], selection: Selection) -> list[tuple[int, Clause]]:
    """By their heading, and by the best sentence of which they are the innermost clause."""
    own, scores = _stems(topic), dict[tuple[int, Clause], float]()
    for hit in islice(selection.search(topic), _SEARCHED):
        number, span = selection.index.units[hit.unit]
        holding = [one for one in clauses if one[0] == number and one[1].span.holds(Span(span.end - 1, span.end))]
        if holding and (hit.score > _RELATED or own & _stems(selection.text(hit.unit))):
            scores.setdefault(holding[-1], hit.score)
    for one in clauses:
        if shared := own & (heading := _stems(one[1].heading)):
            scores[one] = scores.get(one, _RELATED) + _HEADED * (1 + len(shared) / len(own | heading))
    return sorted(scores, key=lambda one: -scores[one])


def _stems(text: str) -> set[str]:
    """Short enough to make one of "terminate" and "termination"."""
    return {term[:_STEM] for term in content_terms(text) - _VAGUE}


def _listed(passages: Sequence[Passage], texts: Sequence[str]) -> Finding:
    values = tuple(passage.of(texts) for passage in passages)
    return Finding(values, quoted=tuple(passages), is_itemised=True) if values else Finding(reason="absent")
