"""MultiSpanQA (Li, Tomko, Vasardani and Baldwin, 2022): its files and its metrics."""

import re
import string
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from quoth.documents.examples import Example, load_examples
from quoth.errors import InputError, at
from quoth.rows import parse_json, read_text

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


def load(file: Path) -> list[Example]:
    """Read the official form (tokens with B, I and O labels) or FBPrompt's (strings with answers)."""
    text = read_text(file)
    with at(str(file)):
        content = parse_json(text)
        items = content.get("data") if isinstance(content, dict) else content
        if not isinstance(items, list) or not items:
            raise InputError("expected a list of MultiSpanQA questions, alone or under `data`.")
        return load_examples(_row(item, number) for number, item in enumerate(items, 1))


def _row(item: Any, number: int) -> dict[str, Any]:
    try:
        question, context = item["question"], item["context"]
        if isinstance(context, list):
            answers = _tagged(context, item["label"])
            question, context = " ".join(question), " ".join(context)
        else:
            answers = [answer if isinstance(answer, str) else answer[0] for answer in item["answers"]]
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"example {number}: expected `question`, `context`, and `answers` or one `label` for each token."
        ) from error
    return {
        "id": item.get("id"),
        "question": question,
        "document": context,
        "answers": answers,
        "type": "spans",
    }


def _tagged(tokens: list[str], labels: list[str]) -> list[str]:
    spans: list[str] = []
    for token, label, before in zip(tokens, labels, ["O", *labels[:-1]], strict=True):
        if label == "I" and before != "O":
            spans[-1] += f" {token}"
        elif label != "O":
            spans.append(token)
    return spans


def normalize(span: str) -> str:
    return " ".join(re.sub(r"\b(?:a|an|the)\b", " ", span.lower().translate(_NO_PUNCTUATION)).split())


def score(gold: Sequence[Collection[str]], predicted: Sequence[Collection[str]]) -> dict[str, float]:
    """Micro-averaged exact and overlap precision, recall and F1, from 0 to 100, as the official script has them.

    An empty prediction counts as one wrong span, unless the gold is empty too.
    """
    exact = precise = recalled = 0.0
    given = wanted = 0
    for labels, values in zip(gold, predicted, strict=True):
        right, said = set(map(normalize, labels)), set(map(normalize, values))
        given += max(len(said), 1)
        wanted += max(len(right), 1)
        if not right and not said:
            exact, precise, recalled = exact + 1, precise + 1, recalled + 1
        elif right and said:
            common = {(r, s): SequenceMatcher(None, r, s).find_longest_match().size for r in right for s in said}
            exact += len(right & said)
            precise += sum(max(common[r, s] for r in right) / len(s) for s in said if s)
            recalled += sum(max(common[r, s] for s in said) / len(r) for r in right if r)
    return _f1("exact_match", exact / given, exact / wanted) | _f1("overlap", precise / given, recalled / wanted)


def _f1(name: str, precision: float, recall: float) -> dict[str, float]:
    f1 = 2 * precision * recall / (precision + recall) if precision else 0.0
    return {f"{name}_precision": 100 * precision, f"{name}_recall": 100 * recall, f"{name}_f1": 100 * f1}
