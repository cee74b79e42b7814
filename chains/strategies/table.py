"""The strategies by name."""

from collections.abc import Callable

from langchain_core.runnables import Runnable

from quoth.chains.job import Job
from quoth.chains.llm.toolkit import Toolkit
from quoth.chains.strategies import (
    all_questions,
    analogical,
    cot,
    feedback,
    few_shot,
    implicit_rag,
    keyphrases,
    label_induced,
    summary,
    vote,
    zero_shot,
)
from quoth.tools.judge.judge import Judge

Strategy = Runnable[Job, Job]
CHAT_STRATEGIES: dict[str, Callable[[Toolkit], Strategy]] = {
    "zero_shot": zero_shot.build,
    "cot": cot.build,
    "analogical": analogical.build,
    "implicit_rag": implicit_rag.build,
    "few_shot": few_shot.build,
    "feedback": feedback.build,
    "label_induced": label_induced.build,
    "all_questions": all_questions.build,
}


def build(reader: Strategy, kit: Toolkit, judge: Judge) -> dict[str, Strategy]:
    strategies = {"reader": reader} | {name: make(kit) for name, make in CHAT_STRATEGIES.items()}
    # These two hold the others.
    strategies["vote"] = vote.build(strategies, kit.context.settings)
    strategies["keyphrases"] = keyphrases.build(strategies, kit.prompts["keyphrases"])
    return strategies | {"summary": summary.build(kit, judge)}
