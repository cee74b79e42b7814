"""MultiSpanQA (Li, Tomko, Vasardani and Baldwin, 2022): its files and its metrics."""

import re
import string
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from quoth.documents.examples import Example, example_of
from quoth.errors import InputError, at
from quoth.evals.files import json_of, numbered, shaped, texts
from quoth.evals.tallies import Scores, Tally, ratio, total

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


def load(file: Path) -> list[Example]:
    """Read the official form (tokens with B, I and O labels) or FBPrompt's (strings with answers)."""
    content = json_of(file, "MultiSpanQA")
    items = content.get("data") if isinstance(content, dict) else content
    with at(str(file)):
        if not isinstance(items, list) or not items:
            raise InputError("expected a list of MultiSpanQA questions, alone or under `data`.")
        return [_example(item, number) for number, item in enumerate(items, 1)]


def _example(item: Any, number: int) -> Example:
    with shaped(
        f"example {number}", "MultiSpanQA's `question`, `context`, and `answers` or one `label` for each token"
    ):
        question, context = item["question"], item["context"]
        if isinstance(context, list):
            answers = _tagged(context, item["label"])
            question, context = " ".join(question), " ".join(context)
        else:
            answers = texts([one if isinstance(one, str) else one[0] for _, one in numbered(item["answers"])])
        own = {"id": item.get("id"), "question": question, "document": context, "answers": answers}
        return example_of(own | {"type": "spans"})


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


def tally(labels: Collection[str], values: Collection[str] | None) -> Tally:
    """Micro-averaged exact and overlap precision, recall and F1, from 0 to 100, as the official script has them.

    No values count as one wrong span, unless there is no label either. None is a question that failed.
    """
    right, said = set(map(normalize, labels)), set(map(normalize, values or ()))
    exact = precise = recalled = float(not right and not said and values is not None)
    if right and said:
        common = {(r, s): SequenceMatcher(None, r, s).find_longest_match().size for r in right for s in said}
        exact = len(right & said)
        precise = sum(max(common[r, s] for r in right) / len(s) for s in said if s)
        recalled = sum(max(common[r, s] for s in said) / len(r) for r in right if r)
    given, wanted = max(len(said), 1), max(len(right), 1)
    return (
        ratio("exact_match_precision", 100 * exact, given)
        | ratio("exact_match_recall", 100 * exact, wanted)
        | ratio("overlap_precision", 100 * precise, given)
        | ratio("overlap_recall", 100 * recalled, wanted)
    )


def score(gold: Sequence[Collection[str]], predicted: Sequence[Collection[str]]) -> Scores:
    return total(tally(labels, values) for labels, values in zip(gold, predicted, strict=True))
