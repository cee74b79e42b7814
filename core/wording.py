"""Outcomes in words, the same in the terminal and in a report."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import PurePath

from quoth.answers import NOT_ASKED, PERSON, Answer

WHY_NOT = {
    "absent": "the text does not say",
    "unsure": "no answer is certain enough",
    "unverified": "the model's answer is not in the text",
    "no_such_document": "the document that it names is not here",
    "off_topic": "it is no question about the documents",
}
# How the warning begins that a table or a report shows as a share.
TOO_LONG = "The text is too long to read whole"
_EVEN = 0.5
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """On one line, and without the control characters by which a document could drive a terminal."""
    return _CONTROL.sub("\ufffd", re.sub(r"\s+", " ", text))


def own_warnings(answer: Answer, shared: Sequence[str]) -> list[str]:
    """Without those that are shown once for the record, or as the answer's coverage."""
    return [warning for warning in answer.warnings if warning not in shared and not warning.startswith(TOO_LONG)]


def short_names(sources: Iterable[str]) -> dict[str, str]:
    """Each file's name without its folder, where no other has the same."""
    names = {source: PurePath(source).name or source for source in sources}
    counts = Counter(names.values())
    return {source: name if counts[name] == 1 else source for source, name in names.items()}


def words_for(name: str) -> str:
    return name.replace("_", " ")


def doubt(answer: Answer, min_confidence: float) -> str | None:
    """Why a person should check `answer`, which a rule then treats as unknown."""
    if answer.strategy == PERSON:
        return None
    if answer.status == "failed":
        return NOT_ASKED if answer.error == NOT_ASKED else "the model failed"
    if "conflict" in answer.flags:
        return "passages disagree"
    if answer.reason:
        return WHY_NOT[answer.reason]
    if "unsupported" in answer.flags:
        return "no quote from the model bears the answer out"
    if {"silence", "partly_read"} <= set(answer.flags):
        return "nothing was found, but not all of the record was read"
    if "undated" in answer.flags:
        return "the evidence cannot be dated within the period"
    if "doubtful" in answer.flags or (answer.confidence is not None and answer.confidence < min_confidence):
        return "low confidence"
    return None


def unsure_because(answer: Answer) -> str | None:
    """Why its values should not be shown as if they were sure, outside a review too."""
    return doubt(answer, _EVEN) if answer.values else None


def working_of(answer: Answer) -> str | None:
    """What code worked out. A chat model's reasoning is too long to show beside each answer."""
    return answer.reasoning if answer.strategy == "reader" else None


def outcome(answer: Answer) -> str:
    if answer.status != "answered":
        return "failed" if answer.status == "failed" else f"not found ({answer.reason})"
    return "not applicable" if answer.values == ["not_applicable"] else "; ".join(answer.values)


def is_percentage(score: str) -> bool:
    """Each score keeps the scale of its official script."""
    return score.startswith(("exact_match", "overlap", "f1", "recall@"))


def figure(score: str, value: float | None, sign: str = "") -> str:
    return "" if value is None else f"{value:{sign}z.{2 if is_percentage(score) else 3}f}"


def with_interval(score: str, value: float, low: float | None, high: float | None, *, signed: bool = False) -> str:
    """A signed one is a difference, which is starred if its interval leaves out 0."""
    sign = "+" * signed
    if low is None or high is None:
        return figure(score, value, sign)
    star = " *" * (signed and (low > 1e-9 or high < -1e-9))
    return f"{figure(score, value, sign)} [{figure(score, low, sign)}, {figure(score, high, sign)}]{star}"


def learning_outcome(kind: str, used: bool, low: float | None, examples: int) -> str:
    """`low` is the lower end of the interval of the gain on the held-out `examples`."""
    if not used:
        advice = (
            f" A gain can go unseen on {examples} held-out examples; more labels would tell." if examples < 30 else ""
        )
        return f"The tuned model is no better on {kind}, and is not used for them.{advice}"
    doubt = "" if low is not None and low > 1e-9 else " With so few held-out examples, the gain may be chance."
    return f"The tuned model is better on {kind}, and is used for them.{doubt}"


def verdict_outcome(used: bool, low: float | None) -> str:
    if not used:
        return "The learned model is no better than the unlearned judge, and is not used."
    if low is not None and low > 1e-9:
        return "The learned model is better than the unlearned judge, and is used."
    return "The learned model is used, though with so few labels its lead over the unlearned judge may be chance."


def acceptance_outcome(
    examples: int, precision: float, threshold: float | None, share: float, reached: float | None, needed: int
) -> str:
    if threshold is not None:
        return (
            f"For a precision of {precision:g}, answers are accepted from a confidence of {threshold:.3f}: "
            f"{share:.0%} of those held out, of which {reached:.1%} were right."
        )
    why = (
        f"it takes {needed} right answers with no mistake, and there are {examples} labels"
        if examples < needed
        else "no confidence marks enough right answers to allow for sampling error"
    )
    return (
        f"There are too few labels to support a precision of {precision:g}: {why}. No answer will be accepted. "
        "Label more, or choose a lower --precision."
    )


def effort(examples: int, passes: float, minutes: float) -> str:
    return f"Trained on {examples:,} examples{f', {passes:g} passes,' if passes else ''} in {minutes:g} minutes."


def shortfall(passes: float, planned: int) -> str:
    return f"Time ran out before {planned} passes; more --minutes may give a better model." if passes < planned else ""


def routing_effort(llm: str, calls: int, failed: int, stopped: str | None) -> str:
    notes = [
        f"{calls:,} calls",
        *[f"{failed} answers failed"] * bool(failed),
        *[f"stopped at {stopped}"] * bool(stopped),
    ]
    return f"Routes for {llm} ({', '.join(notes)})"
