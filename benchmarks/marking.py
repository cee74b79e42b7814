"""A labelled row as a question, and whether an answer to it is right."""

import re
import unicodedata
from pathlib import Path
from typing import Any

from quoth import Answer
from quoth.evals.multispanqa import normalize

_FURTHER_WORDS = 3
_NO_CENTS = re.compile(r"(?<=\d)\.00?\b")


def matches(value: str, expected: str) -> bool:
    given, wanted = (normalize(_NO_CENTS.sub("", unicodedata.normalize("NFKC", one))) for one in (value, expected))
    return f" {wanted} " in f" {given} " and len(given.split()) <= len(wanted.split()) + _FURTHER_WORDS


def is_right(answer: Answer, expected: list[str]) -> bool:
    if not expected:
        return answer.status != "failed" and answer.values in ([], ["no"])
    all_found = all(any(matches(value, one) for value in answer.values) for one in expected)
    return all_found and all(any(matches(value, one) for one in expected) for value in answer.values)


def asked(row: dict[str, Any], folder: Path) -> dict[str, Any]:
    paths = row.get("paths") or [row.get("path")]
    documents = [row["document"]] if "document" in row else [folder / path for path in paths]
    return {"question": row["question"], "documents": documents, "type": row.get("type")}
