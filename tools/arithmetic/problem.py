"""Every expression that may answer one question, with the features by which each is weighed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from quoth.answers import Usage
from quoth.documents.structure import structure
from quoth.prompts import Prompt
from quoth.retrievers.passages import best_first
from quoth.retrievers.selection import Selector
from quoth.retrievers.terms import content_terms
from quoth.tools.arithmetic.expressions import Expression, Outcome, Score, of_parts, of_series, of_sets
from quoth.tools.arithmetic.operands import YEAR, Operand, Operands, tokens
from quoth.tools.arithmetic.plans import OF_A_SET, Part, Plan
from quoth.tools.arithmetic.series import series_of
from quoth.tools.arithmetic.terms import Role, Term
from quoth.tools.calibration import Features, log_odds
from quoth.tools.findings import Finding
from quoth.tools.focus import is_ruled_out
from quoth.tools.quantities.thresholds import Threshold
from quoth.tools.reader.checks import OPTIONS, entailment
from quoth.tools.reader.extractors import BEAMS, SpanExtractor, Task, usage_of
from quoth.tools.reader.query import Query
from quoth.tools.reader.view import as_question, view

_MOST_SENTENCES, _WINDOWS = 120, 2
# How many operands get a second look: for one part, and for a set.
_CHECKED, _MOST_MEMBERS = 5, 14
_PHRASE_WORDS = 6
_TO_A_YEAR = ("in ", "In ", "for ", "since ", "until ")


class Means(NamedTuple):
    reader: SpanExtractor
    selector: Selector
    prompt: Prompt
    score: Score


class Problem:
    """One question on its passages. `stated` is what the reader found when it was asked the question whole."""

    def __init__(self, means: Means, task: Task, plans: Sequence[Plan], stated: Finding) -> None:
        query, passages = task
        self._means, self._model, self._query, self._stated = means, means.reader.model(), query, stated
        self._passages, self.usage, self.plans = passages, Usage(), plans
        index = means.selector.index(query.texts)
        units = {unit for passage in passages for unit in index.overlapping(passage)}
        self.is_partial = len(units) > _MOST_SENTENCES
        if self.is_partial:
            units = {hit.unit for hit in islice(index.search(query.question, (), units.__contains__), _MOST_SENTENCES)}
        self.record, self._roles = Operands(index, sorted(units)), list[Role]()
        self.expressions = [expression for plan in self.plans for expression in self._expressions(plan)]
        self.expressions += self._alternatives()

    def _expressions(self, plan: Plan) -> Iterator[Expression]:
        score = self._means.score
        if plan.operation in OF_A_SET:
            found = [pair for kind, members in self._members(plan) for pair in self._of_members(plan, kind, members)]
        else:
            kind, candidates = ("date", self.record.dates) if plan.is_of_dates else ("figure", self.record.figures)
            roles = [self._terms(plan, part, kind, candidates) for part in plan.parts]
            found = [(kind, expression) for expression in of_parts(plan, roles, score, self.record)]
        for kind, (terms, outcome) in found:
            own = {f"{plan.operation} {kind}:{name}": value for name, value in (outcome.features | {"bias": 1}).items()}
            if plan.operation == "total" and not plan.is_plain:
                own["total:unasked"] = 1
            yield Expression(terms, outcome._replace(features=own | dict(outcome.shared)))

    def _of_members(self, plan: Plan, kind: str, members: Sequence[Operand]) -> Iterator[tuple[str, Expression]]:
        """Any few of them, or all of a series. Code drops those that miss a threshold in the question."""
        [part], bounds = plan.parts, Threshold.of(plan.parts[0].words) if kind == "member" else []
        texts, question = self._query.texts, self._query.question
        members = [
            one for one in members if not is_ruled_out(structure(texts[one.place.document]), one.place.span, question)
        ]
        terms = {term.operand: term for term in self._terms(plan, part, kind, members)}
        allowed = [term for one, term in terms.items() if all(bound.is_met(one.quantity) for bound in bounds)]
        yield from ((kind, one) for one in of_sets(plan, allowed, self._means.score, self.record))
        for series in series_of(members, texts, part.words) if kind in ("member", "entry") else ():
            own = [terms[one] for one in series.members]
            if (kept := [term for term in own if term in allowed]) and (outcome := of_series(plan, kept, self.record)):
                features = self._role(plan, part).of_series(series) | _mean(own, kind) | {"bias": 1}
                features["likeness"] = 3 * self._alike(part.words, [series.label])[0]
                shared = {f"series {kind}:{name}": value for name, value in features.items()}
                yield "series", Expression(tuple(Term(t.operand, {}) for t in kept), outcome._replace(shared=shared))

    def _members(self, plan: Plan) -> Iterator[tuple[str, list[Operand]]]:
        """Things are counted as figures, as mentions of their noun, as rows, or as the reader lists them."""
        [part] = plan.parts
        unit = {*tokens(plan.unit)} if plan.operation != "count" else set()
        given = [
            one for one in self.record.figures if not (YEAR.fullmatch(one.words) and one.before.endswith(_TO_A_YEAR))
        ]
        measured = [one for one in given if unit & {*tokens(f"{one.words} {one.after}")[:3]}]
        yield "member", measured if measured[1:] else given
        if plan.operation == "count" and not Threshold.of(part.words):
            noun = re.match(r"(?:of the )?(?:[\w-]+ ){0,3}?(\w+s\b|\w+)", part.words)
            yield "mention", self.record.mentions(tokens(noun[1])[0]) if noun else []
            yield "entry", self.record.entries
            listed, usage = self._means.reader.extract([(Query(part.question, self._query.texts), self._passages)])[0]
            self.usage, self._listed = self.usage + usage, listed
            yield (
                "listed",
                [one for place in listed.quoted if (one := self.record.at(place)) and one.unit in self.record.units],
            )

    def _terms(self, plan: Plan, part: Part, kind: str, candidates: Sequence[Operand]) -> list[Term]:
        if not candidates:
            return []
        role, count = self._role(plan, part), _MOST_MEMBERS if plan.operation in OF_A_SET else _CHECKED
        described = role.described(candidates)
        for features in described if kind == "listed" else ():
            features["list"] = log_odds(self._listed.confidence or 0.5) / 3
        for features, likeness in zip(described, self._likeness(part, candidates), strict=True):
            features["meaning"] = likeness
        ranked = sorted(zip(candidates, described, strict=True), key=lambda pair: -_promise(pair[1]))
        checked = self._entailed(part, [one for one, _ in ranked[:count]])
        for (_, features), odds in zip(ranked, checked, strict=False):
            features |= {"checked": 1, "entailed": odds / 3, "behind": (max(checked) - odds) / 3}
        # Each feature comes twice, the second time named for the operation.
        names = ((f"{kind}:", 1), (f"{plan.operation} {kind} ", 0.5))
        return [
            Term(
                one,
                {f"{prefix}{name}": share * value for prefix, share in names for name, value in own.items() if value},
            )
            for one, own in ranked
        ]

    def _role(self, plan: Plan, part: Part) -> Role:
        if known := next((role for role in self._roles if (role.plan, role.part) == (plan, part)), None):
            return known
        query, prompt = Query(part.question, self._query.texts), self._means.prompt
        shown = [query.view(one) for one in best_first(part.words, self._passages, query.texts)[:_WINDOWS]]
        prompts = [
            prompt.fill("answerable", document=text, question=as_question(part.question, text)) for text in shown
        ]
        beams = [beam for own in self._model.generate(prompts, BEAMS, 24) for beam in own]
        self.usage += usage_of(self._model, prompts)
        self._roles.append(Role(plan, part, self.record, beams))
        return self._roles[-1]

    def _entailed(self, part: Part, candidates: Sequence[Operand]) -> list[float]:
        texts, units = self._query.texts, self.record.index.units
        prompts = [
            entailment(self._means.prompt, view(texts[document], span), part.question, one.place.of(texts))
            for one in candidates
            for document, span in [units[one.unit]]
        ]
        self.usage += usage_of(self._model, prompts)
        return [log_odds(yes) for yes, *_ in self._model.choose(prompts, OPTIONS)]

    def _likeness(self, part: Part, candidates: Sequence[Operand]) -> list[float]:
        """Of the few words round each, so that an abbreviation counts for what it stands for."""
        near = [[*one.before.split()[-_PHRASE_WORDS:], *one.after.split()[:_PHRASE_WORDS]] for one in candidates]
        return [3 * cosine for cosine in self._alike(part.words, [*map(" ".join, near)])]

    def _alike(self, words: str, others: Sequence[str]) -> list[float]:
        if not (encoder := self._means.selector.encoder()):
            return [0] * len(others)
        asked, *vectors = encoder.encode([words, *others])
        return [float(asked @ vector) for vector in vectors]

    def _alternatives(self) -> Iterator[Expression]:
        """That the text states the answer, and that there is none to be had."""
        stated, operation = self._stated, self.plans[0].operation
        doubts = {
            "bias": 1,
            "missing": max((role.missing for role in self._roles), default=1),
            "abstains": max((role.abstains for role in self._roles), default=1),
            "absent": float(stated.reason == "absent"),
        }
        yield Expression((), Outcome("", None, "", _named("none", operation, doubts)))
        if (value := self._stated_value()) is not None:
            place = stated.quoted[0]
            sentence = view(
                self._query.texts[place.document], self.record.index.units[self.record.index.overlapping(place)[0]].span
            )
            asked, unit = content_terms(self._query.question), tokens(self.plans[0].unit)
            following = tokens(self._query.texts[place.document][place.span.start : place.span.end + 24])
            own = {
                "bias": 1,
                "sure": log_odds(stated.confidence) / 3 if stated.confidence is not None else 1,
                "chance": stated.confidence or 0,
                "sentence": len(asked & content_terms(sentence)) / max(len(asked), 1),
                "unit": float(bool({*unit} & {*following})),
                "several": float(len(stated.values) > 1),
            }
            yield Expression((), Outcome(value, None, "", _named("stated", operation, own)))

    def _stated_value(self) -> float | str | None:
        if not self._stated.quoted:
            return None
        if self.plans[0].operation == "order":
            said = content_terms(self._stated.values[0])
            shared = [len(said & content_terms(part.words)) for part in self.plans[0].parts]
            return self.plans[0].parts[shared[1] > shared[0]].words if shared[0] != shared[1] else None
        place = self._stated.quoted[0]
        found = (one for one in self.record.figures if one.place.document == place.document)
        return next((one.value for one in found if one.place.span.overlaps(place.span)), None)


def _mean(terms: Sequence[Term], kind: str) -> Features:
    found = Counter[str]()
    for term in terms:
        found.update({name: value for name, value in term.features.items() if name.startswith(f"{kind}:")})
    return {f"mean {name}": value / len(terms) for name, value in found.items()}


def _promise(features: Features) -> float:
    """Which operands are worth a second look."""
    worth = {"voted": 2, "near": 2, "sentence": 1, "unit": 1, "meaning": 0.5, "named_cell": 2, "barred": -1}
    return sum(weight * features[name] for name, weight in worth.items())


def _named(kind: str, operation: str, features: Features) -> Features:
    return {f"{prefix}:{name}": value for prefix in (kind, f"{kind} {operation}") for name, value in features.items()}
