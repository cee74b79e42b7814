"""The form of a reply as a grammar in GBNF, for a model whose decoding can be held to one. replies.py reads it."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from quoth.answers import AnswerType
from quoth.wording import words_for

_MOST_ITEMS, _MOST_QUOTES, _MOST_STEPS = 30, 3, 10
# A line has a letter or a digit, and an end, so that a model that repeats itself still comes to its answer.
_LINES = r"""
word ::= [0-9A-Za-z\u00c0-\u1fff\u3040-\ud7ff]
line ::= [^\n0-9A-Za-z<`~]{0,6} word [^\n]{0,400}
extract ::= [^\n0-9A-Za-z<`~]{0,6} word [^\n]{0,1500}
step ::= ([^\nA] | "A" [^\nn] | "An" [^\ns]) [^\n]{0,400}
"""


class Form(NamedTuple):
    """What comes before the answer: steps of reasoning, a number of `extracts`, or else only its quotes."""

    reasons: bool = False
    extracts: int = 0
    one_value: bool = False

    def grammar(self, type: AnswerType, choices: Sequence[str], *, may_conflict: bool, label: str = "Answer:") -> str:
        quotes = f'("Quote: " line "\\n" "\\n"?){{0,{_MOST_QUOTES}}}'
        opening = quotes
        if self.extracts:
            opening = f'("Extract: " extract "\\n" "\\n"?){{1,{self.extracts}}}'
        elif self.reasons:
            opening = f'(step "\\n" "\\n"?){{1,{_MOST_STEPS}}} {quotes}'
        if self.one_value:
            root = f"{_text(f'{label} ')} line"
        elif type in ("spans", "keyphrases"):
            is_bare = not (self.reasons or self.extracts) and label == "Answer:"
            root = f'"None" | {_list()}' if is_bare else f'{opening} {_text(label)} (" None" | "\\n" {_list()})'
        else:
            options = [*map(words_for, choices)] if type == "verdict" else list(choices)
            others = ["not stated", *["conflicting"] * may_conflict]
            answer = "line" if type == "free" else " | ".join(map(_text, [*options, *others]))
            root = f"{opening} {_text(f'{label} ')} ({answer})"
        return f"root ::= {root}{_LINES}"


def _list() -> str:
    later = "".join(f' ("\\n{number}. " line' for number in range(2, _MOST_ITEMS + 1))
    return f'"1. " line{later}{")?" * (_MOST_ITEMS - 1)}'


def _text(words: str) -> str:
    """GBNF has JSON's escapes for quotes and backslashes."""
    return json.dumps(" ".join(words.split()) + " " * words.endswith(": "), ensure_ascii=False)
