"""DROP (Dua et al., 2019), in its own form or flattened to one question a line."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from quoth.documents.examples import Example, example_of
from quoth.errors import InputError
from quoth.evals.files import json_of, numbered, shaped, text_of, texts
from quoth.rows import json_rows
from quoth.tools.questions import infer_type

_FLAT = re.compile(r"Passage: ?(.*)\sQuestion: ?(.*?)\s*Answer:\s*", re.DOTALL)


class Question(NamedTuple):
    """Each alternative is a list of spans. Where `is_flat`, its spans were joined by " and "."""

    example: Example
    alternatives: list[list[str]]
    kind: str
    is_flat: bool = False


def load(file: Path) -> list[Question]:
    if ".jsonl" in map(str.lower, file.suffixes):
        found = [_flat(*row) for row in json_rows(file, text_of)]
    else:
        found, content = [], json_of(file, "DROP")
        with shaped(str(file), "DROP's passages by their ids"):
            for id, passage in content.items():
                with shaped(f"passage {id}", "DROP's `passage` and `qa_pairs`"):
                    found += [_native(passage["passage"], *pair) for pair in numbered(passage["qa_pairs"])]
    if not found:
        raise InputError(f"{file}: there is no question.")
    return found


def _flat(place: str, row: Any) -> Question:
    with shaped(place, 'DROP\'s `ref_text`, and a `context` of "Passage: ... Question: ... Answer:"'):
        if not (parts := _FLAT.fullmatch(row["context"].strip())):
            raise ValueError
        alternatives = [[text.strip()] for text in row["ref_text"].split("|")]
        kind = "number" if re.fullmatch(r"-?[\d.,]+", alternatives[0][0]) else "text"
        return Question(_example(row.get("id"), parts[2], parts[1], alternatives[0]), alternatives, kind, True)


def _native(passage: str, number: int, pair: Any) -> Question:
    with shaped(f"question {number}", "`question`, and an `answer` with `number`, `date` or `spans`"):
        kind, spans = _answer(pair["answer"])
        others = [_answer(answer)[1] for answer in pair.get("validated_answers") or ()]
        return Question(_example(pair.get("query_id"), pair["question"], passage, spans), [spans, *others], kind)


def _answer(answer: Any) -> tuple[str, list[str]]:
    if answer.get("number") not in (None, ""):
        return "number", [str(answer["number"])]
    if answer.get("spans"):
        return "spans", texts(answer["spans"])
    return "date", [" ".join(str(answer["date"].get(part, "")) for part in ("day", "month", "year"))]


def _example(id: object, question: str, passage: str, answers: list[str]) -> Example:
    """The type comes from the wording alone. No answer is yes or no: "Was A or B first?" wants a span."""
    is_free = infer_type(question) == "free"
    own = {"type": "free" if is_free else "spans", "answers": [", ".join(answers)] if is_free else answers}
    return example_of(own | {"id": id, "question": question, "document": passage})
