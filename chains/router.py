"""Pick the answer type and the strategy for a question, by rule or by what was learned, and with no model call."""

import logging
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace

from quoth.answers import VALUE_TYPES, AnswerType, ValueType, found_as
from quoth.chains.request import Request
from quoth.config import QuestionKind, Settings, Strategy, Voter
from quoth.documents.structure import structure
from quoth.errors import ConfigError
from quoth.models.learned import Asked, Choice, Learned, Routing, question_key
from quoth.models.local import local_name
from quoth.retrievers.filters import Filter
from quoth.tools import questions

_FILE_NAME = re.compile(r".{1,250}\.(?:txt|md|pdf|docx?|html?|csv|json)", re.IGNORECASE)
WITH_EXAMPLES = ("few_shot", "feedback", "label_induced")
_FOR_KEYPHRASES = ("reader", "zero_shot", *WITH_EXAMPLES)
# The types of the labelled examples that a filter allows.
ExampleTypes = Callable[[Filter | None], Collection[AnswerType]]


@dataclass(frozen=True)
class Route:
    type: AnswerType
    strategy: Strategy
    reason: str
    warnings: tuple[str, ...] = ()
    # Those that were learned for `vote`.
    weights: Mapping[Voter, float] = field(default_factory=dict)
    value_type: ValueType | None = None


def kind_of(type: AnswerType, question: str) -> QuestionKind:
    return "time" if type in ("verdict", "choice") and questions.is_about_time(question) else type


class Router:
    def __init__(
        self,
        settings: Settings,
        has_llm: bool,
        example_types: ExampleTypes,
        span_wordings: Collection[str] = (),
        recurring: Collection[Asked] = (),
        routing: Routing | None = None,
    ) -> None:
        """`span_wordings` are those that a learned reader answers with spans, whatever they seem to ask for."""
        self._recurring, self._routing = {question_key(asked.text): asked for asked in recurring}, routing
        self._span_wordings = () if has_llm else span_wordings
        self._settings, self._has_llm, self._example_types = settings, has_llm, example_types
        for strategy in (settings.strategy, *settings.routes.values()):
            self._require_means(strategy)
        for voter in (voter for weights in settings.vote_weights.values() for voter in weights if has_llm):
            self._require_means(voter)

    @classmethod
    def of(cls, settings: Settings, llm: str | None, example_types: ExampleTypes, learned: Learned | None) -> "Router":
        if not learned:
            return cls(settings, bool(llm), example_types)
        own = learned.manifest
        if llm and own.routing and own.routing.llm != llm:
            message = "The routes in %s were learned for %s, and are not used for %s."
            logging.getLogger("quoth").warning(message, learned.folder, own.routing.llm, llm)
        routing = own.routing if own.routing and own.routing.llm == llm else None
        recurring = own.verdicts.questions if own.verdicts else ()
        return cls(settings, bool(llm), example_types, own.span_wordings, recurring, routing)

    def completed(self, request: Request) -> Request:
        """A question that the labels know has their type and choices, unless it is given others."""
        asked = self._recurring.get(question_key(request.question))
        if not asked or request.choices or request.type not in (None, asked.type):
            return request
        return replace(request, type=asked.type, choices=asked.choices)

    def route(self, request: Request) -> Route:
        value_type = next((one for one in VALUE_TYPES if one == request.type), None)
        given = request.type and found_as(request.type)
        kind = given or ("choice" if request.choices else self._inferred(request.question))
        warnings: tuple[str, ...] = ()
        if request.type is None and kind == "verdict" and questions.may_offer_alternatives(request.question):
            warnings = ("Read as a yes-or-no question. To pick between its alternatives, give them as choices.",)
        if any(_FILE_NAME.fullmatch(text) for text in request.texts):
            warnings += (
                "A document's whole text looks like a file name. To read the file, give a Path, or `path` in a batch.",
            )
        # A checklist is shared between users, not all of whom have a chat model.
        asked = request.strategy if self._has_llm or request.checklist is None else None
        overrides: list[tuple[Strategy | None, str]] = [
            (asked, "asked for with the question" if request.checklist is None else "set by the checklist"),
            (self._settings.strategy, "set by `strategy`"),
            (self._settings.routes.get(kind), f"set by `routes` for {kind}"),
            ("few_shot" if self._has_llm and request.examples else None, "corrections of this question are at hand"),
        ]
        chosen = ((strategy, reason) for strategy, reason in overrides if strategy and strategy != "auto")
        has_examples = kind in self._example_types(request.access)
        taught = self._taught(kind, request.question, has_examples)
        strategy, reason = next(chosen, None) or self._learned(taught, *self._default(kind, request, has_examples))
        weights = next((choice.weights for choice in taught if choice.weights), {})
        if strategy == "vote" and weights and kind_of(kind, request.question) not in self._settings.vote_weights:
            reason += f"; learned weights: {', '.join(f'{name} {weight:g}' for name, weight in weights.items())}"
        self._require_means(strategy, has_own_examples=bool(request.examples))
        if kind == "keyphrases" and strategy not in _FOR_KEYPHRASES:
            raise ConfigError(f"the strategy {strategy} does not give keyphrases; use {', '.join(_FOR_KEYPHRASES)}.")
        return Route(kind, strategy, reason, warnings, weights, value_type)

    def _taught(self, kind: AnswerType, question: str, has_examples: bool) -> list[Choice]:
        """For the question, and then for its kind, without the strategies that lack their examples now."""
        if not self._routing:
            return []
        found = self._routing.questions.get(question_key(question)), self._routing.kinds.get(kind_of(kind, question))
        lacking = () if has_examples else WITH_EXAMPLES
        return [
            choice.model_copy(update={"weights": {}}) if choice.weights.keys() & set(lacking) else choice
            for choice in found
            if choice and choice.strategy not in lacking
        ]

    def _learned(self, taught: list[Choice], default: Strategy, reason: str) -> tuple[Strategy, str]:
        best = next(((choice.strategy, choice.reason) for choice in taught if choice.strategy), None)
        return best or (default, f"{reason}; {taught[-1].reason}" if taught else reason)

    def _inferred(self, question: str) -> AnswerType:
        is_learned = self._span_wordings and questions.other_wording(question) in self._span_wordings
        return "spans" if is_learned else questions.infer_type(question)

    def _default(self, kind: AnswerType, request: Request, has_examples: bool) -> tuple[Strategy, str]:
        if not self._has_llm:
            return "reader", "no chat model is set"
        question, is_local = request.question, local_name(self._settings.llm)
        is_criterion = request.checklist is not None and kind in ("verdict", "choice")
        if is_local and is_criterion and not any(structure(text).is_form for text in request.texts):
            return "cot", "a checklist's verdict on prose, for which the local model gains by reasoning"
        if is_local and not (has_examples and kind in ("spans", "keyphrases")):
            return "zero_shot", "the local model, which writes slowly and keeps the record in its cache"
        if kind in ("spans", "keyphrases"):
            if has_examples:
                return "feedback", f"{kind}, with labelled examples at hand"
            return "zero_shot", f"{kind}, with no labelled examples"
        if kind == "free":
            if questions.wants_explanation(question):
                return "implicit_rag", "a how or why question"
            return "cot", "a free answer, which may need counting or arithmetic"
        if questions.is_about_time(question):
            return "implicit_rag", f"a {kind} about time, order or duration"
        return "cot", f"a {kind} that does not turn on time"

    def _require_means(self, strategy: Strategy, *, has_own_examples: bool = False) -> None:
        if strategy not in ("auto", "reader") and not self._has_llm:
            raise ConfigError(f"the strategy {strategy} needs a chat model; set llm, as in --llm openai:gpt-5.4-mini.")
        if strategy in WITH_EXAMPLES and not (self._example_types(None) or has_own_examples):
            raise ConfigError(
                f"the strategy {strategy} needs labelled examples; "
                "set examples, as in --examples FILE, or --train FILE for a data set."
            )
