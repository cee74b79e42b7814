"""`quoth eval`."""

import json as jsonlib
import tempfile
from pathlib import Path
from typing import Annotated, Any

import typer

from quoth.cli import options, terminal
from quoth.config import load_settings
from quoth.errors import InputError, one_of
from quoth.progress import counted

_DATASETS = ("multispanqa", "squad", "squad-open", "contractnli", "trialgpt", "checklist")


def evaluate(
    dataset: Annotated[str, typer.Argument(metavar="DATASET", help=f"One of {', '.join(_DATASETS)}.")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The data set's file.")],
    checklist: Annotated[
        str | None, typer.Option(metavar="NAME", help="The checklist that labelled records answer.")
    ] = None,
    train: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A file of the same data set to take examples from.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Only the first N questions, agreements or records.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="A new folder for the answers and scores.")] = None,
    as_of: options.AsOf = None,
    thorough: options.Thorough = None,
    definitions: options.Definitions = None,
    strategy: options.Strategy = None,
    examples: options.Examples = None,
    llm: options.Llm = None,
    base_url: options.BaseUrl = None,
    config: options.Config = None,
    json: options.Json = False,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="With --limit, take a random sample. Also seeds the examples.")
    ] = None,
    index: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For squad-open: where to keep the index, or one to search.")
    ] = None,
) -> None:
    """Measure the answers on a labelled data set."""
    dataset = one_of("data set", dataset, [name.replace("-", "_") for name in _DATASETS])
    if train and examples:
        raise InputError("give --train or --examples, not both.")
    if index and dataset != "squad_open":
        raise InputError("--index is for squad-open; the other data sets bring their documents.")
    if train and dataset not in ("multispanqa", "squad", "squad_open"):
        raise InputError("--train is for multispanqa and squad; give labelled examples with --examples.")
    if (dataset == "checklist") != (checklist is not None):
        raise InputError("`eval checklist` and --checklist NAME go together, as in --checklist spine-imaging.")

    # Imported here, so that --help does not wait for LangChain.
    from quoth import Quoth
    from quoth.evals import datasets, multispanqa, runs, squad

    task = datasets.task(dataset, file, limit, checklist, seed)
    settings = load_settings(config)
    # A data set must not be added to an index that the settings name for other work.
    own: dict[str, Any] = {"index": index}
    if dataset == "squad_open" and not index:
        scratch = tempfile.TemporaryDirectory(prefix="quoth-")
        own = {"index": scratch.name, "chroma_url": ""}
    qa = Quoth(
        llm,
        examples=(multispanqa.load if dataset == "multispanqa" else squad.examples)(train) if train else examples,
        config=config,
        cache_replies=settings.cache_replies or "cache_replies" not in settings.model_fields_set,
        strategy=strategy,
        base_url=base_url,
        as_of=as_of,
        thorough=thorough,
        definitions=definitions,
        seed=seed,
        **own,
    )
    answers = task.answers(qa)
    if out:
        answers = runs.recorded(answers, runs.new_folder(out))
    finished = list(counted(answers, task.size, "Answering"))
    scores, counts = task.score(finished), runs.counts(finished)
    summary = scores | counts
    if out:
        runs.write_summary(out, dataset.replace("_", "-"), file, qa.settings, summary)

    if json:
        print(jsonlib.dumps(summary))
    else:
        (_print_spans if dataset == "multispanqa" else _print_named)(scores)
        print(", ".join(f"{count} {name}" for name, count in counts.items()))
    if failure := next((answer for answer in finished if answer.error), None):
        terminal.print_notes(failure, f"{summary['failed']} of {len(finished)}, counted as wrong; the first: ")
        raise typer.Exit(1)


def _print_spans(scores: dict[str, float]) -> None:
    print(f"{'':8}{'precision':>10}{'recall':>8}{'F1':>8}")
    for label, name in (("exact", "exact_match"), ("partial", "overlap")):
        precision, recall, f1 = (scores[f"{name}_{part}"] for part in ("precision", "recall", "f1"))
        print(f"{label:8}{precision:10.2f}{recall:8.2f}{f1:8.2f}")


def _print_named(scores: dict[str, float]) -> None:
    width = max(map(len, scores))
    for name, value in scores.items():
        print(f"{terminal.printable(name):{width}}  {value:.3f}")
