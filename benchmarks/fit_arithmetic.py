"""Fit tools/arithmetic/calibration.json. Run it after changing the plans, the operands or their features.

Usage: python benchmarks/fit_arithmetic.py SQUAD_TRAIN.json DROP_TRAIN...

Only the final answers are labelled, so any expression with the right result counts as right. SQuAD's questions teach
when the text states an answer, and arithmetic_tune.jsonl how tables and notes differ from prose. The fit is repeated,
since the coefficients decide which operands are tried.
"""

import json
import random
import re
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction import DictVectorizer

from quoth.config import Settings
from quoth.documents.examples import Example, load_examples
from quoth.evals import drop, squad
from quoth.learning.regression import penalised
from quoth.progress import counted
from quoth.prompts import PromptLibrary
from quoth.retrievers.terms import content_terms
from quoth.tools.arithmetic.calculator import CALIBRATION
from quoth.tools.arithmetic.plans import plans
from quoth.tools.arithmetic.problem import Problem
from quoth.tools.judge.learned.sentences import Array
from quoth.tools.quantities.figures import figures
from quoth.tools.questions import infer_type
from quoth.tools.reader import Query, Reader
from quoth.tools.reader.forms import as_laid_out

DATA = Path(__file__).parent / "data"
FROM_DROP, FROM_SQUAD, MISMATCHED, OWN_WEIGHT, PASSES = 1500, 250, 100, 3, 2
# Where the first pass starts from.
START = {f"{kind}:{name}": 1.5 for kind in ("figure", "date", "member") for name in ("voted", "near", "entailed")}


class Row(NamedTuple):
    example: Example
    weight: float = 1


def rows(stated: Path, *computed: Path) -> Iterator[Row]:
    def sample(examples: Sequence[Example], count: int) -> list[Example]:
        planned = [one for one in examples if plans(one.question)]
        return random.Random(0).sample(planned, min(count, len(planned)))

    yield from (Row(one, OWN_WEIGHT) for one in load_examples(DATA / "arithmetic_tune.jsonl"))
    yield from map(Row, sample(squad.load(stated).questions, FROM_SQUAD))
    own = sample([question.example for file in computed for question in drop.load(file)], FROM_DROP)
    yield from map(Row, own)
    yield from (Row(replace(one, document=own[-n].document, answers=())) for n, one in enumerate(own[:MISMATCHED], 1))


def problem_of(reader: Reader, example: Example) -> Problem | None:
    query = Query(example.question, [example.document], infer_type(example.question), is_inferred=True)
    if query.type == "verdict":
        return None
    task = query, reader.passages(query)
    [(stated, _)] = reader.extractor(query).extract([task])
    return reader.calculator.problem(task, as_laid_out(stated, query))


def is_right(value: float | str, example: Example, problem: Problem) -> bool:
    if not example.answers or value == "":
        return False
    if isinstance(value, str):
        shared = {
            part.words: len(content_terms(part.words) & content_terms(example.answers[0]))
            for part in problem.plans[0].parts
        }
        return shared[value] > min(shared.values())
    bare = re.sub(r"(?:days?|weeks?|months?|years?|hours?|minutes?)\b", "", example.answers[0])
    return any(abs(one.least - value) < 0.0051 or abs(one.least * 1e6 - value) < 1 for one in list(figures(bare))[:1])


def fitted(problems: Sequence[tuple[Row, Problem]]) -> dict[str, float]:
    """The features of an expression are its own and those of its terms, which many expressions share."""
    features, places, uses, right, starts = [], {}, [], [], []
    for row, problem in problems:
        starts.append(len(right))
        marks = {
            value: is_right(value, row.example, problem) for value in {one.outcome.value for one in problem.expressions}
        }
        marks[""] = not any(marks.values())
        for terms, outcome in problem.expressions:
            parts = [
                *((id(term), term.features) for term in terms),
                (tuple(outcome.features.items()), outcome.features),
            ]
            for key, own in parts:
                if key not in places:
                    places[key] = len(features)
                    features.append(own)
                uses.append((len(right), places[key]))
            right.append(marks[outcome.value])
    vectorizer = DictVectorizer()
    x, used = vectorizer.fit_transform(features), csr_array((np.ones(len(uses)), np.array(uses).T))
    sizes, weights = np.diff([*starts, len(right)]), np.array([row.weight for row, _ in problems])
    wrong = np.where(right, 0, -np.inf)

    def softmax(scores: Array) -> tuple[Array, Array]:
        top = np.maximum.reduceat(scores, starts)
        totals = top + np.log(np.add.reduceat(np.exp(scores - top.repeat(sizes)), starts))
        return totals, np.exp(scores - totals.repeat(sizes))

    def loss(coefficients: Array) -> tuple[float, Array]:
        scores = used @ (x @ coefficients)
        (total, chances), (wanted, posterior) = softmax(scores), softmax(scores + wrong)
        return weights @ (total - wanted), x.T @ (used.T @ (weights.repeat(sizes) * (chances - posterior)))

    names = vectorizer.feature_names_
    found = penalised(loss, np.array([START.get(name, 0) for name in names]), maxiter=400)
    return {name: round(value, 2) for name, value in zip(names, found.tolist(), strict=True) if abs(value) >= 0.03}


def main(*files: Path) -> None:
    reader, labelled = Reader(Settings(), PromptLibrary()), list(rows(*files))
    calculator, coefficients = reader.calculator, START
    for _ in range(PASSES):
        calculator.calibrator = replace(calculator.calibrator, coefficients={"expression": coefficients})
        with ThreadPoolExecutor(4) as pool:
            found = counted(pool.map(lambda row: problem_of(reader, row.example), labelled), len(labelled), "Reading")
            coefficients = fitted([(row, problem) for row, problem in zip(labelled, found, strict=True) if problem])
    content = asdict(calculator.calibrator) | {"coefficients": {"expression": coefficients}}
    CALIBRATION.resolve().write_text(json.dumps(content, indent=1) + "\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
