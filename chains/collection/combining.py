"""One answer from those of several documents. Where they differ, none is picked."""

from collections.abc import Sequence

from quoth.answers import Answer, Usage
from quoth.wording import short_names, unsure_because


def settles(answer: Answer) -> bool:
    return bool(answer.values) and "silence" not in answer.flags


def combined(whole: Answer, parts: Sequence[Answer], *, is_every: bool, is_which: bool) -> Answer:
    """`whole` has the question, and the flags and warnings that concern all of them."""
    if failed := next((part for part in parts if part.error), None):
        found = failed
    elif is_which:
        found = _which(parts)
    else:
        sure = [part for part in parts if settles(part) and not unsure_because(part)]
        found = _joined([part for part in parts if settles(part)] if is_every or len(sure) != 1 else sure, parts)
    return found.model_copy(
        update={
            "question": whole.question,
            "by_document": list(parts),
            "usage": sum((part.usage for part in parts), Usage()),
            "coverage": sum(part.coverage for part in parts) / len(parts),
            "flags": list(dict.fromkeys([*found.flags, *whole.flags])),
            "warnings": [*found.warnings, *whole.warnings],
        }
    )


def _joined(answered: Sequence[Answer], parts: Sequence[Answer]) -> Answer:
    if not answered:
        least = min(parts, key=lambda part: (part.reason != "unsure", bool(part.values)))
        return least.model_copy(update={"source": None, "confidence": None})
    if len(answered) == 1:
        note = f"Of the {len(parts)} documents that were asked, this is the answer of {_names(answered)}."
        return answered[0].model_copy(update={"warnings": [*answered[0].warnings, note]})
    first = min(answered, key=lambda part: (bool(unsure_because(part)), -(part.confidence or 0)))
    shared: dict[str, object] = {"source": None, "evidence": [piece for part in answered for piece in part.evidence]}
    if len({str(part.data).casefold() for part in answered}) == 1:
        return first.model_copy(update=shared)
    shared |= {"confidence": None, "reasoning": None, "flags": ["conflict"], "warnings": ["The documents differ."]}
    if first.type in ("spans", "free"):
        values = [value for part in answered for value in part.values]
        return first.model_copy(update=shared | {"values": values, "data": [one for p in answered for one in p.data]})
    return first.model_copy(update=shared | {"status": "not_found", "reason": "unsure", "values": [], "data": []})


def _which(parts: Sequence[Answer]) -> Answer:
    """The documents that say yes, as far as that is sure."""
    doubtful = [part for part in parts if unsure_because(part) or part.reason == "unsure"]
    chosen = [part for part in parts if part.values == ["yes"] and part not in doubtful]
    sources = [str(part.source) for part in chosen]
    return parts[0].model_copy(
        update={
            "type": "free",
            "source": None,
            "status": "answered" if chosen else "not_found",
            "reason": None if chosen else "unsure" if doubtful else "absent",
            "values": sources,
            "data": sources,
            "evidence": [piece for part in chosen for piece in part.evidence[:1]],
            "confidence": None,
            "reasoning": None,
            "flags": ["doubtful"] * bool(doubtful),
            "warnings": [f"It is not sure for {_names(doubtful)}."] if doubtful else [],
        }
    )


def _names(parts: Sequence[Answer]) -> str:
    return ", ".join(short_names(str(part.source) for part in parts).values())
