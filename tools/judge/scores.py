"""Two pain scores in a sentence, with the change put into words. T5 cannot compare numbers."""

import re

_SCORES = re.compile(
    r"(?<![\d/.])(10|\d)(?:/10| out of 10)(?![\d/])(.{1,40}?)(?<![\d/.])(10|\d)(?:/10| out of 10)(?![\d/])"
)
_THEN_NOW = re.compile(r"\b(?:to|now|after|today|exit|discharge|final)\b|->|→", re.IGNORECASE)
_NOW_THEN = re.compile(r"\b(?:from|was|previously|compared (?:with|to))\b", re.IGNORECASE)
_SPREAD = re.compile(r"\b(?:rang\w+|var[iy]\w+|fluctuat\w+|between|at (?:worst|best|rest)|flares?|spikes?)\b", re.I)


def with_change(sentence: str) -> str:
    found = _SCORES.search(sentence)
    if not found or not re.search(r"\bpain\b", sentence, re.IGNORECASE) or _SPREAD.search(sentence):
        return sentence
    earlier, later = int(found[1]), int(found[3])
    if _NOW_THEN.search(found[2]):
        earlier, later = later, earlier
    elif not _THEN_NOW.search(sentence, found.end(1)):
        return sentence
    # One point either way is within what a person's rating wanders by.
    change = "has improved" if later < earlier - 1 else "is worse" if later > earlier + 1 else "is unchanged"
    return f"{sentence.rstrip('.')}, so the pain {change}."
