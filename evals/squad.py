"""SQuAD 1.1 (Rajpurkar et al., 2016): its files and its metrics."""

import gzip
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from quoth.documents.examples import Example, load_examples
from quoth.errors import InputError, at
from quoth.evals.multispanqa import normalize
from quoth.rows import MAX_FILE_BYTES, parse_json, read_text


class Paragraph(NamedTuple):
    title: str
    text: str


class Squad(NamedTuple):
    """A question's `answers` are alternatives. None, as in SQuAD 2.0, means that the paragraph does not say."""

    paragraphs: list[Paragraph]
    questions: list[Example]


def load(file: Path) -> Squad:
    text = _unzipped(file) if file.suffix.lower() == ".gz" else read_text(file)
    with at(str(file)):
        content = parse_json(text)
        try:
            found = [(article, paragraph) for article in content["data"] for paragraph in article["paragraphs"]]
            paragraphs = [Paragraph(str(a.get("title", "")).replace("_", " "), p["context"]) for a, p in found]
            rows = [_row(own, asked) for own, (_, p) in zip(paragraphs, found, strict=True) for asked in p["qas"]]
        except (LookupError, TypeError, AttributeError) as error:
            raise InputError("expected SQuAD's `data`, with `paragraphs` of `context` and `qas`.") from error
        return Squad(list(dict.fromkeys(paragraphs)), load_examples(rows))


def examples(file: Path) -> list[Example]:
    """As demonstrations, which show one of the alternatives."""
    return [replace(example, answers=example.answers[:1]) for example in load(file).questions]


def score(gold: Sequence[Sequence[str]], predicted: Sequence[str | None]) -> dict[str, float]:
    """Exact match and token F1 against the best alternative, from 0 to 100, as the official script has them.

    None is a question that failed, which is wrong even where there is no answer.
    """
    pairs = [(right, said) for right, said in zip(gold, predicted, strict=True) if said is not None]
    return {
        "exact_match": 100 * sum(normalize(said) in map(normalize, right or [""]) for right, said in pairs) / len(gold),
        "f1": 100 * sum(f1(right, said) for right, said in pairs) / len(gold),
    }


def f1(alternatives: Sequence[str], said: str) -> float:
    if not alternatives:
        return float(not said)
    given = Counter(normalize(said).split())
    wanted = [Counter(normalize(answer).split()) for answer in alternatives]
    return max(2 * (right & given).total() / (right.total() + given.total() or 1) for right in wanted)


def _row(paragraph: Paragraph, asked: Any) -> dict[str, Any]:
    answers = [answer["text"] for answer in asked["answers"]]
    own = {"id": asked.get("id"), "question": asked["question"], "answers": answers, "type": "spans"}
    return own | {"title": paragraph.title or None, "document": paragraph.text}


def _unzipped(file: Path) -> str:
    try:
        with gzip.open(file, "rt", encoding="utf-8-sig") as stream:
            text = stream.read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise InputError(f"{file}: {getattr(error, 'strerror', None) or 'not UTF-8 text in gzip'}.") from error
    if len(text) > MAX_FILE_BYTES:
        raise InputError(f"{file}: larger than the limit of {MAX_FILE_BYTES // 1_000_000} MB.")
    return text
