"""What the judge's T5 makes of a question and the likeliest evidence, in one pass for each view of them."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from quoth.answers import Usage
from quoth.models.t5 import T5
from quoth.prompts import Prompt, PromptLibrary
from quoth.retrievers.record import RecordIndex
from quoth.tools.judge.learned.sentences import Array
from quoth.tools.reader.extractors import usage_of
from quoth.tools.reader.query import Query
from quoth.tools.reader.view import as_question, plain

LETTERS = "ABCDEFGHIJ"
REPLIES = {"statement": ("yes", "no", "it"), "question": ("yes", "no", "unanswerable"), "choice": tuple(LETTERS)}
# The logits of these tokens follow the replies'. They stand in for T5's last hidden state, of which they are a linear
# image, and which the int8 runtime does not give.
_STATE = range(100, 1124)
# For recurring questions and for varied ones: the tokens of a record that is read whole, and of the best sentences.
_WHOLE, _BEST = {True: 400, False: 800}, {True: 260, False: 400}
_MOST_SENTENCES, _LIKELY = {True: 4, False: 10}, {True: 0.15, False: 0}
# By view, the logits.
Logits = Mapping[str, Sequence[float] | Array]


class Shown(NamedTuple):
    units: list[int]
    text: str


def templates(prompts: PromptLibrary) -> dict[str, str]:
    own = {part: prompts["judge"].parts[part] for part in ("statement", "choice", "unstated")}
    return own | {"question": prompts["reader"].parts["answerable"]}


def shown(index: RecordIndex, chances: Array, size: Callable[[str], int], *, is_recurring: bool) -> Shown:
    """A short record whole, or else the likeliest sentences with the openings of their lists. Never one at 0."""

    def text(unit: int) -> str:
        return plain(index.units[unit].of(index.texts))

    units = np.flatnonzero(chances).tolist()
    if len(units) > _WHOLE[is_recurring] or sum(size(text(unit)) for unit in units) > _WHOLE[is_recurring]:
        best, units, tokens = likeliest(chances, _MOST_SENTENCES[is_recurring], _LIKELY[is_recurring]), [], 0
        for unit in best:
            new = [one for one in (index.lead_in(unit), unit) if one is not None and one not in units]
            cost = sum(size(text(one)) for one in new)
            if not units or tokens + cost <= _BEST[is_recurring]:
                units, tokens = units + new, tokens + cost
    return Shown(sorted(units), " ".join(map(text, sorted(units))))


def likeliest(chances: Array, count: int, least: float) -> list[int]:
    """The best sentence, and those after it that pass `least`."""
    best: list[int] = np.argsort(-chances, kind="stable")[:count].tolist()
    return best[:1] + [unit for unit in best[1:] if chances[unit] > least]


def prompts_for(
    query: Query, text: str, parts: Mapping[str, str], reword: Callable[[str], str], *, is_recurring: bool
) -> dict[str, str]:
    """By view. The labels say much about a recurring question, so it gets only one."""
    prompt, asked, views = Prompt("learned", parts), as_question(query.question, text), {}
    if query.type == "choice" and len(query.choices) < len(LETTERS):
        offered = zip(LETTERS, [*map(plain, query.choices), prompt.fill("unstated")], strict=False)
        listed = "\n".join(f"{letter}). {option}" for letter, option in offered)
        views["choice"] = prompt.fill("choice", document=text, question=asked, choices=listed)
    elif query.type == "choice" or not is_recurring:
        views["question"] = prompt.fill("question", document=text, question=asked)
    if not (is_recurring and views):
        views["statement"] = prompt.fill("statement", document=text, question=plain(reword(query.question)))
    return views


def read(model: T5, prompts: Mapping[str, str]) -> tuple[Logits, Usage]:
    logits = {view: model.logits([prompt], REPLIES[view], _STATE)[0] for view, prompt in prompts.items()}
    return logits, usage_of(model, list(prompts.values()))
