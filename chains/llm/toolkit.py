"""What the strategies are built from."""

from dataclasses import dataclass
from typing import Any

from quoth.chains.llm.context import Context
from quoth.chains.llm.examples import Examples
from quoth.chains.llm.steps import ChatSteps
from quoth.models.chat import ChatModel
from quoth.prompts import Prompt, PromptLibrary
from quoth.tools.feedback import FeedbackTool

# The other strategies have their method in their wording.
_DESCRIBED = ("zero_shot", "few_shot", "feedback")


@dataclass(frozen=True)
class Toolkit:
    model: ChatModel
    prompts: PromptLibrary
    examples: Examples
    feedback: FeedbackTool
    context: Context

    def steps(self, prompt: str, **options: Any) -> ChatSteps:
        chosen, wording = self.prompts[prompt], self.context.settings.task_description
        if wording != "default" and prompt in _DESCRIBED:
            system = "" if wording == "none" else self.prompts["task"].parts[wording]
            chosen = Prompt(f"{chosen.label}+task:{wording}", {**chosen.parts, "system": system})
        if prompt == "feedback" and self.context.settings.feedback_source == "random":
            chosen = Prompt(f"{chosen.label}+random", chosen.parts)
        if options.get("one_value"):
            single = self.prompts["one_value"]
            chosen = Prompt(f"{chosen.label}+{single.label}", {**chosen.parts, **single.parts})
        return ChatSteps(self.model, chosen, self.prompts["own_answer"], context=self.context, **options)
