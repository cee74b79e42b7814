"""`quoth eval`."""

import json as jsonlib
from pathlib import Path
from typing import Annotated

import typer

from quoth.cli import options, terminal
from quoth.config import load_settings
from quoth.errors import InputError, one_of
from quoth.progress import counted


def evaluate(
    dataset: Annotated[str, typer.Argument(metavar="DATASET", help="multispanqa")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The data set's JSON file.")],
    train: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A file of the same data set to take examples from.")
    ] = None,
    limit: Annotated[int | None, typer.Option(metavar="N", min=1, help="Only the first N questions.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="A new folder for the answers and scores.")] = None,
    strategy: options.Strategy = None,
    examples: options.Examples = None,
    llm: options.Llm = None,
    base_url: options.BaseUrl = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """Measure exact and partial F1 on a labelled data set."""
    one_of("data set", dataset, ["multispanqa"])
    if train and examples:
        raise InputError("give --train or --examples, not both.")

    # Imported here, so that --help does not wait for LangChain.
    from quoth import Quoth
    from quoth.evals import multispanqa, runs

    labelled = multispanqa.load(file)[:limit]
    settings = load_settings(config)
    qa = Quoth(
        llm,
        examples=multispanqa.load(train) if train else examples,
        config=config,
        strategy=strategy,
        base_url=base_url,
        cache_replies=settings.cache_replies or "cache_replies" not in settings.model_fields_set,
    )
    answers = runs.answer_all(qa, labelled)
    if out:
        answers = runs.recorded(answers, runs.new_folder(out))
    finished = list(counted(answers, len(labelled), "Answering"))
    summary = multispanqa.score([e.answers for e in labelled], [a.values for a in finished]) | runs.counts(finished)
    if out:
        runs.write_summary(out, dataset, file, qa.settings, summary)

    if json:
        print(jsonlib.dumps(summary))
    else:
        print(f"{'':8}{'precision':>10}{'recall':>8}{'F1':>8}")
        for label, name in (("exact", "exact_match"), ("partial", "overlap")):
            precision, recall, f1 = (summary[f"{name}_{part}"] for part in ("precision", "recall", "f1"))
            print(f"{label:8}{precision:10.2f}{recall:8.2f}{f1:8.2f}")
        print(", ".join(f"{count} {name}" for name, count in runs.counts(finished).items()))
    if failure := next((answer for answer in finished if answer.error), None):
        terminal.print_notes(failure, f"{summary['failed']} of {len(finished)}, counted as wrong; the first: ")
        raise typer.Exit(1)
