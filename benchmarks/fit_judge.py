"""Fit tools/judge/calibration.json. Run it after changing the judge's prompts or what it is shown.

Usage: python benchmarks/fit_judge.py CONTRACTNLI_TRAIN.json

It reads the *_tune files, and the first agreements of a ContractNLI training file.
"""

import json
import random
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path

from quoth.answers import NOT_STATED
from quoth.checklists import load_checklist
from quoth.checklists.brief import Brief
from quoth.config import Settings
from quoth.documents.examples import Example, load_examples
from quoth.evals import contractnli, records
from quoth.learning.regression import Point, regress
from quoth.progress import counted
from quoth.prompts import PromptLibrary
from quoth.tools.judge.choices import read_choice
from quoth.tools.judge.comparison import candidates
from quoth.tools.judge.entailment import assess_part, assess_whole
from quoth.tools.judge.judge import CALIBRATION, Judge
from quoth.tools.judge.statements import statements
from quoth.tools.quantities.thresholds import Threshold
from quoth.tools.reader import Query, Reader

DATA = Path(__file__).parent / "data"
AGREEMENTS = 12
Row = tuple[Query, Brief, str]


def mismatched(examples: Sequence[Example], count: int) -> list[Example]:
    """Some of the questions, each on a document from the other half of the set."""
    places = random.Random(0).sample(range(len(examples)), count)
    return [replace(examples[n], document=examples[n - len(examples) // 2].document, answers=()) for n in places]


def figure_points(judge: Judge) -> Iterator[Point]:
    """A label does not name its figure, so it goes to the likeliest of those that would give it."""
    for e in (e for e in load_examples(DATA / "verdicts_tune.jsonl") if Threshold.of(e.question)):
        [main, *_] = statements(e.question, Brief(), judge.statement)
        for threshold in (one for one in Threshold.of(main.text) if not one.is_length):
            found = candidates(judge.inquiry(Query(e.question, [e.document], "verdict"), Brief()), main, threshold)
            found.sort(key=lambda one: -one.features["borne_out"])
            said = [{True: ("yes",), False: ("no",)}.get(threshold.is_met(one.quantity)) for one in found]
            right = said.index(e.answers) if e.answers in said else None
            yield from (Point(one.features, place == right) for place, one in enumerate(found))


def rows(contracts: Path) -> Iterator[Row]:
    examples = load_examples(DATA / "options_tune.jsonl")
    for e in examples + mismatched(examples, 60):
        yield Query(e.question, [e.document], e.type or "verdict", e.choices), Brief(), (*e.answers, NOT_STATED)[0]
    spine = load_checklist("spine-imaging")
    nda, agreements = contractnli.load(contracts)
    for checklist, found in (spine, records.load(DATA / "spine_tune.jsonl", spine)), (nda, agreements[:AGREEMENTS]):
        for record in found:
            for item in checklist.questions:
                label = record.labels[item.id]
                if label != "not_applicable":
                    query = Query(item.text, [record.record.documents[0].page_content], "verdict")
                    yield query, item.brief, label


def points(judge: Judge, row: Row) -> list[tuple[str, Point]]:
    query, brief, label = row
    inquiry = judge.inquiry(query, brief)
    if query.type == "choice":
        value, features, _, _ = read_choice(inquiry)
        return [("choice", Point(features, value == label))]
    main, *parts = statements(query.question, brief, judge.statement)
    if Threshold.of(main.text):
        return []
    whole = assess_whole(inquiry, main).features()
    # Where silence means no, the label does not tell a denial from silence.
    found = [] if label == "yes" or brief.silence_means_no else [("no", Point(whole, label == "no"))]
    if not parts:
        # A sentence that is worded unlike the question must still be able to say yes.
        return [*found, ("yes", Point(whole | {"distant": 0}, label == "yes"))]
    # The label does not say which part holds, so it goes to the likeliest. Exceptions are applied later.
    best = max((assess_part(inquiry, part) for part in parts), key=lambda found: found.best_for.yes)
    return found if best.part.unless else [*found, ("part", Point(best.features(), label == "yes"))]


def main(contracts: Path) -> None:
    settings, prompts = Settings(), PromptLibrary()
    judge = Judge(Reader(settings, prompts), prompts)
    labelled = list(rows(contracts))
    groups = {"figure": list(figure_points(judge))}
    with ThreadPoolExecutor(4) as pool:
        for found in counted(pool.map(lambda row: points(judge, row), labelled), len(labelled), "Reading"):
            for name, point in found:
                groups.setdefault(name, []).append(point)
    coefficients = {name: regress(group) for name, group in sorted(groups.items())}
    fitted = replace(judge.calibrator, model=judge.name, prompt=judge.prompt.label, coefficients=coefficients)
    CALIBRATION.resolve().write_text(json.dumps(asdict(fitted), indent=1) + "\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
