"""Pick the answer type and the strategy for a question, by rule and with no model call."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from quoth.answers import AnswerType
from quoth.chains.request import Request
from quoth.config import Settings, Strategy
from quoth.errors import ConfigError
from quoth.tools import questions

_FILE_NAME = re.compile(r".{1,250}\.(?:txt|md|pdf|docx?|html?|csv|json)", re.IGNORECASE)
WITH_EXAMPLES = ("few_shot", "feedback", "label_induced")
_FOR_KEYPHRASES = ("reader", "zero_shot", *WITH_EXAMPLES)


@dataclass(frozen=True)
class Route:
    type: AnswerType
    strategy: Strategy
    reason: str
    warnings: tuple[str, ...] = ()


class Router:
    def __init__(
        self,
        settings: Settings,
        has_llm: bool,
        example_types: Collection[AnswerType],
        span_wordings: Collection[str] = (),
    ) -> None:
        """`span_wordings` are those that a learned reader answers with spans, whatever they seem to ask for."""
        self._span_wordings = () if has_llm else span_wordings
        self._settings, self._has_llm, self._example_types = settings, has_llm, example_types
        for strategy in (settings.strategy, *settings.routes.values()):
            self._require_means(strategy)
        for voter in (voter for weights in settings.vote_weights.values() for voter in weights if has_llm):
            self._require_means(voter)

    def route(self, request: Request) -> Route:
        kind = request.type or ("choice" if request.choices else self._inferred(request.question))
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
        ]
        chosen = ((strategy, reason) for strategy, reason in overrides if strategy and strategy != "auto")
        strategy, reason = next(chosen, None) or self._default(kind, request.question)
        self._require_means(strategy)
        if kind == "keyphrases" and strategy not in _FOR_KEYPHRASES:
            raise ConfigError(f"the strategy {strategy} does not give keyphrases; use {', '.join(_FOR_KEYPHRASES)}.")
        return Route(kind, strategy, reason, warnings)

    def _inferred(self, question: str) -> AnswerType:
        is_learned = self._span_wordings and questions.other_wording(question) in self._span_wordings
        return "spans" if is_learned else questions.infer_type(question)

    def _default(self, kind: AnswerType, question: str) -> tuple[Strategy, str]:
        if not self._has_llm:
            return "reader", "no chat model is set"
        if kind in ("spans", "keyphrases"):
            if kind in self._example_types:
                return "feedback", f"{kind}, with labelled examples at hand"
            return "zero_shot", f"{kind}, with no labelled examples"
        if kind == "free":
            if questions.wants_explanation(question):
                return "implicit_rag", "a how or why question"
            return "cot", "a free answer, which may need counting or arithmetic"
        if questions.is_about_time(question):
            return "implicit_rag", f"a {kind} about time, order or duration"
        return "cot", f"a {kind} that does not turn on time"

    def _require_means(self, strategy: Strategy) -> None:
        if strategy not in ("auto", "reader") and not self._has_llm:
            raise ConfigError(f"the strategy {strategy} needs a chat model; set llm, as in --llm openai:gpt-4o-mini.")
        if strategy in WITH_EXAMPLES and not self._example_types:
            raise ConfigError(
                f"the strategy {strategy} needs labelled examples; "
                "set examples, as in --examples FILE, or --train FILE for a data set."
            )
