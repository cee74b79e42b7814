"""SQuAD 1.1 (Rajpurkar et al., 2016): its files and its metrics. QUOREF's files have the same shape."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from quoth.documents.examples import Example, example_of
from quoth.errors import InputError
from quoth.evals.files import json_of, numbered, shaped, texts
from quoth.evals.multispanqa import normalize
from quoth.evals.tallies import Scores, Tally, ratio, total


class Paragraph(NamedTuple):
    title: str
    text: str


class Squad(NamedTuple):
    """In SQuAD a question's `answers` are alternatives, and in QUOREF the parts of one answer."""

    paragraphs: list[Paragraph]
    questions: list[Example]


def load(file: Path, name: str = "SQuAD") -> Squad:
    content, found = json_of(file, name), Squad([], [])
    with shaped(str(file), f"{name}'s `data`, with `paragraphs` of `context` and `qas`"):
        for a, article in numbered(content["data"]):
            with shaped(f"article {a}", f"{name}'s `paragraphs`, each with `context` and `qas`"):
                for p, paragraph in numbered(article["paragraphs"]):
                    with shaped(f"paragraph {p}", "`context` and `qas`"):
                        own = Paragraph(str(article.get("title", "")).replace("_", " "), *texts([paragraph["context"]]))
                        found.paragraphs.append(own)
                        found.questions.extend(_question(own, *asked) for asked in numbered(paragraph["qas"]))
        if not found.questions:
            raise InputError("there is no question.")
        if (other := _origin(content)) not in (None, name):
            raise InputError(
                f"this is a {other} file, whose answers are scored otherwise; use `quoth eval {other.lower()}`."
            )
    return found._replace(paragraphs=list(dict.fromkeys(found.paragraphs)))


def tally(alternatives: Sequence[str], said: str | None) -> Tally:
    """Exact match and token F1 against the best alternative, from 0 to 100, as the official script has them.

    None is a question that failed, which is wrong even where, as in SQuAD 2.0, there is no answer.
    """
    exact = said is not None and normalize(said) in map(normalize, alternatives or [""])
    return ratio("exact_match", 100 * exact) | ratio("f1", 0 if said is None else 100 * f1(alternatives, said))


def score(gold: Sequence[Sequence[str]], predicted: Sequence[str | None]) -> Scores:
    return total(tally(right, said) for right, said in zip(gold, predicted, strict=True))


def f1(alternatives: Sequence[str], said: str) -> float:
    if not alternatives:
        return float(not said)
    given = Counter(normalize(said).split())
    wanted = [Counter(normalize(answer).split()) for answer in alternatives]
    return max(2 * (right & given).total() / (right.total() + given.total() or 1) for right in wanted)


def _question(paragraph: Paragraph, number: int, asked: Any) -> Example:
    with shaped(f"question {number}", "`question`, and `answers` with a `text` each"):
        answers = texts([answer["text"] for _, answer in numbered(asked["answers"])])
        own = {"id": asked.get("id"), "question": asked["question"], "answers": answers, "type": "spans"}
        return example_of(own | {"title": paragraph.title or None, "document": paragraph.text})


def _origin(content: Any) -> str | None:
    """Which of the two the file is, where anything in it tells."""
    paragraphs = [paragraph for article in content["data"] for paragraph in article["paragraphs"]]
    if any("context_id" in paragraph for paragraph in paragraphs):
        return "QUOREF"
    repeats = any(q["answers"].count(a) > 1 for p in paragraphs for q in p["qas"] for a in q["answers"])
    return "SQuAD" if repeats or content.get("version") in ("1.1", "v2.0") else None
