"""`quoth extract`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from quoth.checklists import load_checklist
from quoth.cli import options, outputs


@options.quoth_flags("as_of", "thorough", "definitions", "cascade")
def extract(
    schema: Annotated[str, typer.Argument(metavar="SCHEMA", help="A checklist, which needs no decision.")],
    paths: options.RecordPaths,
    each: Annotated[bool, typer.Option("--each", help="Each path is a record.")] = False,
    html: options.Html = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a row for each record.")] = None,
    out: options.Out = None,
    ray: options.Ray = None,
    json: options.Json = False,
    trace: options.Trace = False,
    **settings: Any,
) -> None:
    """Fill in a schema's fields from a record, each with its evidence."""
    outputs.check_writable([html, csv], [Path(schema), *paths])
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

    loaded, qa = load_checklist(schema), Quoth(**settings)

    def answer(qa: Quoth, record: Record) -> Done:
        done = qa.extract(loaded, record, printing(trace))
        return Done(done.review, done.data)

    with opened(out, "extract", qa, ray, loaded) as stored:
        outputs.clear([html, csv])
        records = Records(qa, answer, paths, each, json, html, stored)
        if ray:
            records.spread(ray, settings)
        found = records.answered("Extracting", table.print_review, loaded.description)
        outputs.write(csv, spreadsheet.record_lines(loaded, found))
    if qa.has_llm and qa.settings.cascade:
        records.savings.print()
    raise records.exit()
