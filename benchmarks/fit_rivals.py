"""Fit tools/reader/rivals.json. Run it after benchmarks/fit_reader.py.

Usage: python benchmarks/fit_rivals.py SQUAD_TRAIN.json KLEISTER_TRAIN.jsonl

It asks of whole SQuAD articles, some without the paragraph that has the answer, and of the first agreements.
"""

import json
import random
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from quoth.answers import VALUE_TYPES
from quoth.checklists import load_checklist
from quoth.config import Settings
from quoth.documents import load
from quoth.evals import kleister, multispanqa, squad
from quoth.learning.regression import Point, regress
from quoth.progress import counted
from quoth.prompts import PromptLibrary
from quoth.tools.calibration import Calibrator
from quoth.tools.quantities.values import Conventions, value_at
from quoth.tools.reader import Query, Reader, rivals
from quoth.tools.reader.extractors import SpanExtractor

QUESTIONS, EVERY_ABSENT, PARAGRAPHS, AGREEMENTS = 80, 4, 12, 50
Row = tuple[Query, set[str], Callable[[Any], str]]


def rows(articles: Path, agreements: Path) -> Iterator[Row]:
    questions, paragraphs = squad.load(articles).questions, defaultdict[str | None, dict[str, None]](dict)
    for one in questions:
        paragraphs[one.title][one.document] = None
    early = [one for one in questions if one.document in [*paragraphs[one.title]][:PARAGRAPHS]]
    for number, one in enumerate(random.Random(0).sample(early, QUESTIONS)):
        own = [text for text in [*paragraphs[one.title]][:PARAGRAPHS] if number % EVERY_ABSENT or text != one.document]
        query = Query(one.question, ["\n\n".join(own)], value_type="text")
        yield query, {*map(multispanqa.normalize, one.answers)}, multispanqa.normalize
    for path, labels in kleister.load(agreements)[:AGREEMENTS]:
        for item in load_checklist(kleister.SCHEMA).questions:
            if kind := next((one for one in VALUE_TYPES if one == item.type), None):
                query = Query(item.text, [load(path).page_content], value_type=kind)
                yield query, {*map(str.upper, labels[item.id])}, lambda data, id=item.id: kleister.normal(id, data)


def main(*files: Path) -> None:
    reader, points, labelled = Reader(Settings(), PromptLibrary()), [], list(rows(*files))
    for query, answers, normal in counted(labelled, len(labelled), "Reading"):
        query, passages = reader.opened((query, reader.passages(query)))
        extractor = reader.extractor(query)
        assert isinstance(extractor, SpanExtractor)
        found = [check.revised(extractor.calibrator) for check in extractor.examine([(query, passages)])[0].checks]
        for (_, span), features in rivals.described(query, found).items() if query.rank else ():
            value = value_at(query.value_type or "text", query.texts[0], span, Conventions())
            points += [Point(features, normal(value.data) in answers)] if value else []
    fitted = replace(Calibrator.load(rivals.CALIBRATION), coefficients={"right": regress(points)})
    rivals.CALIBRATION.resolve().write_text(json.dumps(asdict(fitted), indent=1) + "\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
