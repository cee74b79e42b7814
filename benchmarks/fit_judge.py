"""Fit tools/judge/calibration.json. Run it after changing the judge's prompts or what it is shown.

Usage: python benchmarks/fit_judge.py CONTRACTNLI_TRAIN.json

It reads the *_tune files, and the first agreements of a ContractNLI training file. The judge answers them with a
calibrator that notes what it is asked. That is repeated, since the coefficients steer what the judge reads next.
"""

import json
import random
import sys
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

from quoth.answers import NOT_STATED
from quoth.checklists import load_checklist
from quoth.checklists.brief import Brief
from quoth.config import Settings
from quoth.documents.examples import Example, load_examples
from quoth.evals import contractnli, records
from quoth.learning.regression import Point, regress
from quoth.progress import counted
from quoth.prompts import PromptLibrary
from quoth.tools.calibration import Calibrator, Features
from quoth.tools.findings import Finding
from quoth.tools.judge.judge import CALIBRATION, Judge
from quoth.tools.judge.memo import Memo
from quoth.tools.quantities.thresholds import Threshold
from quoth.tools.reader import Query, Reader

DATA = Path(__file__).parent / "data"
RECORDS, AGREEMENTS, MISMATCHED, PASSES = 72, 17, 60, 3
_asked = threading.local()


class Row(NamedTuple):
    query: Query
    brief: Brief
    label: str


class Call(NamedTuple):
    head: str
    features: Features
    chance: float


class Noting(Calibrator):
    def chance(self, of: str, features: Features) -> float:
        _asked.calls.append(Call(of, features, super().chance(of, features)))
        # These two only hold a verdict back, and it must be seen.
        return 1 if of in ("choice", "right") else float(_asked.calls[-1].chance)


def mismatched(examples: Sequence[Example]) -> list[Example]:
    """Some of the questions, each on a document from the other half of the set."""
    places = random.Random(0).sample(range(len(examples)), MISMATCHED)
    return [replace(examples[n], document=examples[n - len(examples) // 2].document, answers=()) for n in places]


def rows(contracts: Path) -> Iterator[Row]:
    options = load_examples(DATA / "options_tune.jsonl")
    for e in [*load_examples(DATA / "verdicts_tune.jsonl"), *options, *mismatched(options)]:
        yield Row(Query(e.question, [e.document], e.type or "verdict", e.choices), Brief(), (*e.answers, NOT_STATED)[0])
    spine = load_checklist("spine-imaging")
    nda, agreements = contractnli.load(contracts)
    notes = records.load(DATA / "spine_tune.jsonl", spine)
    for checklist, found in (spine, notes[:RECORDS]), (nda, agreements[:AGREEMENTS]):
        for record, item in ((record, item) for record in found for item in checklist.questions):
            if (label := record.labels[item.id]) != "not_applicable":
                yield Row(Query(item.text, [record.record.documents[0].page_content], "verdict"), item.brief, label)


def answered(judge: Judge, row: Row) -> tuple[Finding, list[Call]]:
    _asked.calls = []
    return judge.unlearned(row.query, row.brief).finding, _asked.calls


def points(row: Row, finding: Finding, calls: Sequence[Call]) -> Iterator[tuple[str, Point]]:
    """A label does not say which part or figure makes it true, so it goes to the likeliest."""
    by_head = defaultdict(list)
    for call in calls:
        by_head[call.head].append(call)
    is_yes, is_compared = row.label == "yes", bool(Threshold.of(row.brief.statement or row.query.question))
    is_right = (*finding.values, NOT_STATED)[0] == row.label
    yield from ((call.head, Point(call.features, is_right)) for call in by_head["choice"] + by_head["right"])
    if figures := sorted(by_head["figure"], key=lambda call: -call.chance):
        must_belong = is_yes or (row.label == "no" and not row.brief.silence_means_no)
        yield "figure", Point(figures[0].features, is_right if figures[0].chance > 0.5 else must_belong)
        # In a medical record, several courses of treatment may all belong.
        yield from (("figure", Point(call.features, 0)) for call in figures[1:] if not row.brief.silence_means_no)
    # An exception may overrule a part that holds, and a threshold a topic that does.
    if not is_compared and (is_yes or not any(part.unless for part in (row.brief, *row.brief.parts))):
        statements = sorted(by_head["yes"] + by_head["part"], key=lambda call: -call.chance)
        yield from ((call.head, Point(call.features, is_yes)) for call in statements[: 1 if is_yes else None])
    # Where silence means no, the label does not tell a denial from silence.
    if not (is_yes or is_compared or row.brief.silence_means_no):
        yield from (("no", Point(call.features, row.label == "no")) for call in by_head["no"][:1])


def main(contracts: Path) -> None:
    prompts = PromptLibrary()
    judge = Judge(Reader(Settings(), prompts), prompts)
    judge.memo, labelled, coefficients = Memo(10**6), list(rows(contracts)), dict(judge.calibrator.coefficients)
    judge.calibrator = Noting(judge.models, judge.prompt.label, coefficients)
    for _ in range(PASSES):
        groups: dict[str, list[Point]] = defaultdict(list)
        with ThreadPoolExecutor(4) as pool:
            done = counted(pool.map(lambda row: answered(judge, row), labelled), len(labelled), "Reading")
            for row, (finding, calls) in zip(labelled, done, strict=True):
                for head, point in points(row, finding, calls):
                    groups[head].append(point)
        coefficients |= {head: regress(group) for head, group in sorted(groups.items())}
    CALIBRATION.resolve().write_text(json.dumps(asdict(judge.calibrator), indent=1) + "\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
