"""Outcomes in words, the same in the terminal and in a report."""

from quoth.answers import Answer

WHY_NOT = {
    "absent": "the text does not say",
    "unsure": "no answer is certain enough",
    "unverified": "the model's answer is not in the text",
}


def words_for(name: str) -> str:
    return name.replace("_", " ")


def outcome(answer: Answer) -> str:
    if answer.status != "answered":
        return "failed" if answer.status == "failed" else f"not found ({answer.reason})"
    return "not applicable" if answer.values == ["not_applicable"] else "; ".join(answer.values)
