"""`quoth keyphrases`."""

from pathlib import Path
from typing import Annotated

import typer

from quoth.cli import options, outputs, terminal


def keyphrases(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH", help="Files and folders, read as one text.")],
    strategy: options.Strategy = None,
    examples: options.Examples = None,
    learned: options.Learned = None,
    llm: options.Llm = None,
    base_url: options.BaseUrl = None,
    config: options.Config = None,
    json: options.Json = False,
    html: options.Html = None,
    thorough: options.Thorough = None,
    trace: options.Trace = False,
) -> None:
    """List a text's keyphrases, best first: those that stand in it, and then fitting ones that do not."""
    outputs.check_writable([html], paths)

    # Imported here, so that --help does not wait for LangChain.
    from quoth import Quoth
    from quoth.cli.trace import printing

    qa = Quoth(
        llm, examples=examples, learned=learned, config=config, strategy=strategy, base_url=base_url, thorough=thorough
    )
    request = qa.prepare({"documents": paths, "type": "keyphrases"}).request
    answer = qa.invoke(request, printing(trace))
    if json:
        terminal.print_json(answer)
    else:
        terminal.print_answer(answer, request.texts)
    terminal.print_notes(answer)
    if html:
        from quoth.web.report import answers_html

        outputs.write(html, answers_html([(answer, request.documents)]))
    raise typer.Exit(int(answer.status == "failed"))
