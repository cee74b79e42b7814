"""Fit tools/reader/calibration.json. Run it after changing the reader's prompts or features.

Usage: python benchmarks/fit_reader.py MULTISPANQA_TRAIN.json SQUAD_TRAIN.json.gz CACHE_DIR

It reads training splits and tuning files only. MultiSpanQA teaches lists, and SQuAD that one answer
should stay one. T5's outputs are kept in CACHE_DIR, so a change of features needs no second pass;
empty it after changing the model or the beam search.
"""

import gzip
import json
import random
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from quoth.config import Settings
from quoth.documents import Span
from quoth.documents.examples import Example
from quoth.documents.windows import Passage
from quoth.evals import multispanqa
from quoth.evals.multispanqa import normalize
from quoth.learning.course import blanked, general
from quoth.learning.regression import Point, regress
from quoth.models.t5 import Beam
from quoth.progress import counted
from quoth.prompts import PromptLibrary
from quoth.storage import Store, digest
from quoth.tools.calibration import Calibrator
from quoth.tools.reader import Query, Reader, spans
from quoth.tools.reader.enumerations import split
from quoth.tools.reader.extractors import BEAMS, CALIBRATION

# Ordinary prose is the smallest set, and the most like what users bring.
PROSE_WEIGHT = 3
# Taking out the answer's sentences often leaves another fair answer, so those examples count for less.
BLANKED_WEIGHT = 0.5


def squad(file: Path, count: int) -> list[Example]:
    articles = json.loads(gzip.decompress(file.read_bytes()))["data"]
    examples = [
        Example(asked["question"], paragraph["context"], (asked["answers"][0]["text"],))
        for article in articles
        for paragraph in article["paragraphs"]
        for asked in paragraph["qas"]
    ]
    # SQuAD labels a list as one span, which Quoth would split.
    single = [e for e in examples if len(split(e.answers[0], Span(0, len(e.answers[0])))) == 1]
    return random.Random(0).sample(single, count)


def closeness(value: str, labels: Sequence[str]) -> float:
    """1 for a label, and a little for a value that holds one or is part of one."""
    said, right = normalize(value), set(map(normalize, labels))
    nested = [sorted((len(said), len(label))) for label in right if said and label and (said in label or label in said)]
    return 1 if said in right else max((shorter / longer / 4 for shorter, longer in nested), default=0)


def remembered(store: Store, run: Callable[[list[Any]], list[Any]], inputs: list[Any]) -> list[Any]:
    new = [item for item in inputs if store.get(digest(item)) is None]
    for start in counted(range(0, len(new), 50), -(-len(new) // 50), "Running T5"):
        for item, output in zip(new[start : start + 50], run(new[start : start + 50]), strict=True):
            store.put(digest(item), output)
    return [store.get(digest(item)) for item in inputs]


def whole(example: Example) -> tuple[Query, Passage]:
    query = Query(example.question, [example.document], example.type or "spans", example.choices)
    return query, Passage(0, Span(0, len(example.document)))


def fit_spans(
    reader: Reader,
    store: Store,
    weighted: list[tuple[Example, float]],
    fitted: Calibrator,
    into: dict[str, Any],
) -> None:
    tasks = [whole(example) for example, _ in weighted]
    prompts = [query.prompt(reader.prompt, "spans", passage) for query, passage in tasks]
    beams = remembered(store, lambda batch: reader.model.generate(batch, BEAMS), prompts)
    rows = [
        (spans.Window(*task, [Beam(*beam) for beam in found], reader.model.respell), example, weight)
        for task, found, (example, weight) in zip(tasks, beams, weighted, strict=True)
    ]
    into["value"] = regress(
        [
            Point(features, closeness(candidate.span.of(example.document), example.answers), weight)
            for window, example, weight in rows
            if example.answers
            for candidate, features in zip(window.candidates, window.candidate_features(), strict=True)
        ]
    )
    chosen = [(window.passage_features(c), c, e, weight) for window, e, weight in rows if (c := window.choose(fitted))]
    # The weight of prose goes to its unanswerable questions only: they are the scarce kind.
    into["answerable"] = regress(
        [
            Point(f, bool(e.answers), 1 if e.answers else 4 if weight == PROSE_WEIGHT else weight)
            for f, _, e, weight in chosen
        ]
    )
    into["spans_right"] = regress(
        [
            Point(
                spans.outcome_features([chance for _, chance in values]),
                {normalize(c.span.of(e.document)) for c, _ in values} == set(map(normalize, e.answers)),
                weight,
            )
            for features, values, e, weight in chosen
            if e.answers and fitted.chance("answerable", features) >= 0.5
        ]
    )


def main(multispanqa_file: Path, squad_file: Path, cache_dir: Path) -> None:
    reader, store = Reader(Settings(), PromptLibrary()), Store(cache_dir, "t5")
    lists, singles = multispanqa.load(multispanqa_file), squad(squad_file, 310)
    weighted: list[tuple[Example, float]] = [
        *((example, 1) for example in lists + singles[:200]),
        *((example, PROSE_WEIGHT) for example in general()),
        *((example, BLANKED_WEIGHT) for example in blanked(lists[:110] + singles[200:])),
    ]
    coefficients: dict[str, Any] = {}
    fitted = Calibrator(reader.settings.reader, reader.prompt.label, coefficients)
    fit_spans(reader, store, weighted, fitted, coefficients)
    CALIBRATION.resolve().write_text(json.dumps(asdict(fitted), indent=1) + "\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
