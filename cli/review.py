"""`quoth review`."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from quoth.checklists import load_checklist
from quoth.cli import options, outputs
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
    out: options.Out = None,
    ray: options.Ray = None,
    json: options.Json = False,
    trace: options.Trace = False,
    **settings: Any,
) -> None:
    """Put a checklist to a record, and show the words behind each answer."""
    outputs.check_writable([html, csv], [Path(checklist), *paths])
    outputs.check_folder(out, paths)
    options.check_long_run(out, ray, "--each", is_given=each, trace=trace)

    # Imported here, so that --help does not wait for LangChain.
    from quoth import Quoth
    from quoth.cli import table
    from quoth.cli.records import Done, Records
    from quoth.cli.results import opened
    from quoth.cli.trace import printing
    from quoth.documents import Record
    from quoth.web import spreadsheet

    loaded, qa = load_checklist(checklist), Quoth(**settings)

    def answer(qa: Quoth, record: Record) -> Done:
        with nullcontext() if each or not sys.stderr.isatty() else activity("Reviewing"):
            return Done(qa.review(loaded, record, printing(trace)))

    with opened(out, "review", qa, ray, loaded) as stored:
        outputs.clear([html, csv])
        records = Records(qa, answer, paths, each, json, html, stored)
        if ray:
            records.spread(ray, settings)
        found = records.answered("Reviewing", table.print_line if each else table.print_review, loaded.description)
        outputs.write(csv, spreadsheet.review_lines(one.review if isinstance(one, Done) else one for one in found))
    if qa.has_llm and qa.settings.cascade:
        records.savings.print()
    raise records.exit()
