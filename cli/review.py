"""`quoth review`."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from quoth.checklists import load_checklist
from quoth.cli import options, outputs, terminal
from quoth.progress import activity


@options.quoth_flags("as_of", "thorough", "definitions", "precision", "cascade")
def review(
    checklist: Annotated[str, typer.Argument(metavar="CHECKLIST", help="spine-imaging, nda, or a YAML file.")],
    paths: options.RecordPaths,
    each: Annotated[
        bool,
        typer.Option("--each", help="Each path is a record, and gets one line. For the files of a folder, give DIR/*."),
    ] = False,
    html: options.Html = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a row for each answer.")] = None,
    json: options.Json = False,
    trace: options.Trace = False,
    **settings: Any,
) -> None:
    """Put a checklist to a record, and show the words behind each answer."""
    outputs.check_writable([html, csv], [Path(checklist), *paths])

    # Imported here, so that --help does not wait for LangChain.
    from quoth import Quoth, Review
    from quoth.cli import table
    from quoth.cli.records import Records, exit_for
    from quoth.cli.trace import printing
    from quoth.documents import Record
    from quoth.web import spreadsheet

    loaded, qa = load_checklist(checklist), Quoth(**settings)

    def answer(record: Record) -> tuple[Review, Review, Any]:
        with nullcontext() if each or not sys.stderr.isatty() else activity("Reviewing"):
            done = qa.review(loaded, record, printing(trace))
        return done, done, done.model_dump(mode="json")

    show = table.print_line if each else table.print_review
    results = Records(paths, each, json, html).answered("Reviewing", answer, show, loaded.description)
    if csv:
        outputs.write(csv, spreadsheet.as_csv(results))
    if qa.has_llm and qa.settings.cascade:
        terminal.print_savings([answer for done in results if isinstance(done, Review) for answer in done.answers])
    raise exit_for(results)
