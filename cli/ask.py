"""`quoth ask` and `quoth keyphrases`."""

import os
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from quoth.answers import QUESTION_TYPES
from quoth.cli import options, outputs, pairs
from quoth.config import load_settings
from quoth.errors import InputError, one_of

_EXAMPLE = 'as in: quoth ask "Who signed?" contract.txt'


@options.quoth_flags("index", "as_of", "thorough", "precision", "cascade")
def ask(
    question: Annotated[str | None, typer.Argument(metavar="QUESTION", help="Left out with --batch.")] = None,
    paths: Annotated[list[Path] | None, typer.Argument(metavar="PATH", help="Files and folders.")] = None,
    type: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"One of {', '.join(QUESTION_TYPES)}. Default: inferred.")
    ] = None,
    choice: Annotated[list[str] | None, typer.Option(metavar="TEXT", help="An option to pick from; repeat it.")] = None,
    batch: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Questions, as JSON Lines or CSV. Prints one JSON answer a line."),
    ] = None,
    each: Annotated[bool, typer.Option("--each", help="Put the question to every document, for a table.")] = False,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a row for each answer.")] = None,
    out: options.Out = None,
    ray: options.Ray = None,
    json: options.Json = False,
    html: options.Html = None,
    filter: options.Filter = None,
    trace: options.Trace = False,
    **settings: Any,
) -> None:
    """Answer a question about one or more files, or from an index."""
    config, index = settings.get("config"), settings.get("index")
    if batch and each:
        raise InputError("give --batch or --each, not both.")
    options.check_long_run(out, ray, "--batch", is_given=bool(batch), trace=trace)
    if (out or ray) and html:
        raise InputError("with --batch, --html goes without --out and --ray.")
    if batch and question is not None:
        paths = [Path(question), *(paths or [])]
        if not paths[0].exists():
            raise InputError(f"{question}: no such file. With --batch, the questions come from {batch}.")
    elif not batch and (question is None or not (paths or load_settings(config, index=index).index)):
        raise InputError(f"give a question and a file or --index, {_EXAMPLE}")
    elif index and paths:
        raise InputError("give files or --index, not both. Put a question of several words in quote marks.")
    elif question and Path(question).suffix and os.path.isfile(question):  # noqa: PTH113 (Path raises on a long name)
        raise InputError(f"{question} is a file; the question comes first, {_EXAMPLE}")
    elif (
        question and paths and len(paths) > 1 and " " not in question and not paths[0].suffix and not paths[0].exists()
    ):
        raise InputError(f"{paths[0]}: no such file. Put the question in quote marks, {_EXAMPLE}")
    outputs.check_writable([html, csv], [*(paths or []), *([batch] if batch else [])])
    outputs.check_folder(out, paths or [])

    # Imported here, so that --help does not wait for LangChain.
    from quoth import Quoth
    from quoth.cli import cluster
    from quoth.cli.asking import Asking
    from quoth.cli.batch import BatchFile
    from quoth.cli.results import opened
    from quoth.documents import load_all
    from quoth.retrievers.filters import Filter
    from quoth.web.spreadsheet import answer_lines

    conditions = Filter.of(pairs.conditions(filter))
    documents = [document for path in paths or [] for document in load_all(path)]
    shared = {"type": type and one_of("type", type, QUESTION_TYPES), "choices": choice or None}
    qa = Quoth(**settings)
    asking = Asking(qa, json=json, html=html, trace=trace)
    given = {"question": question, "documents": documents or None, "filter": conditions, **shared}
    with opened(out, "ask", qa, ray, uses_index=bool(out and qa.settings.index and not paths)) as stored:
        if batch:
            rows_for = partial(BatchFile, batch, shared=shared, documents=documents, filter=conditions)
            rows = rows_for(qa)
            if ray and stored:
                outputs.clear([csv])
                cluster.spread(ray, qa, settings, stored, rows.due(stored), lambda own: rows_for(own).keep)
            answers = asking.resumed(rows, stored) if stored else asking.batch(rows.checked())
        else:
            answers = asking.each(qa.for_each(given)) if each else asking.one(qa.prepare(given).request)
        outputs.clear([html, csv])
        outputs.write(csv, answer_lines(answers, qa.settings.min_confidence))
    raise asking.exit(is_many=bool(batch or each))


@options.quoth_flags("thorough")
def keyphrases(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH", help="Files and folders, read as one text.")],
    json: options.Json = False,
    html: options.Html = None,
    trace: options.Trace = False,
    **settings: Any,
) -> None:
    """List a text's keyphrases, best first: those that stand in it, and then fitting ones that do not."""
    ask("", paths, type="keyphrases", json=json, html=html, trace=trace, **settings)
