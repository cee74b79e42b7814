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
    json: options.Json = False,
    trace: options.Trace = False,
    **settings: Any,
) -> None:
    """Fill in a schema's fields from a record, each with its evidence."""
    outputs.check_writable([html, csv], [Path(schema), *paths])

    # Imported here, so that --help does not wait for LangChain.
    from quoth import Extraction, Quoth, Review
    from quoth.cli import table, terminal
    from quoth.cli.records import Records, exit_for
    from quoth.cli.trace import printing
    from quoth.documents import Record
    from quoth.web import spreadsheet

    loaded, qa = load_checklist(schema), Quoth(**settings)

    def answer(record: Record) -> tuple[Extraction[dict[str, Any]], Review, Any]:
        done = qa.extract(loaded, record, printing(trace))
        return done, done.review, done.as_json()

    results = Records(paths, each, json, html).answered("Extracting", answer, table.print_review, loaded.description)
    if csv:
        outputs.write(csv, spreadsheet.records_as_csv(loaded, results))
    if qa.has_llm and qa.settings.cascade:
        terminal.print_savings([one for done in results if isinstance(done, Extraction) for one in done.review.answers])
    raise exit_for([one.review if isinstance(one, Extraction) else one for one in results])
