"""`quoth serve` and `quoth mcp`."""

import logging
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from quoth.cli import options, pairs
from quoth.cli.terminal import warn
from quoth.errors import InputError
from quoth.extras import require
from quoth.progress import activity

Checklists = Annotated[
    list[Path] | None, typer.Option(metavar="FILE", help="Offer this checklist beside the built-in ones; repeat it.")
]


@options.quoth_flags("index", "corrections", "precision", "cascade")
def serve(
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Any but loopback needs a token.")] = "127.0.0.1",
    token: Annotated[
        str | None,
        typer.Option(metavar="TEXT", envvar="QUOTH_TOKEN", help="Clients must send it. Others can see a flag's value."),
    ] = None,
    filter: options.Filter = None,
    checklist: Checklists = None,
    run: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help="Add the records of an --out folder to the queue; repeat it."),
    ] = None,
    **settings: Any,
) -> None:
    """Serve the review page, the API and OpenAI's chat protocol."""
    require("serve", "the server")
    # Imported here, so that --help does not wait for LangChain.
    from quoth import Quoth
    from quoth.cli.queueing import add_run
    from quoth.web.review_page.store import ReviewStore
    from quoth.web.server import listening
    from quoth.web.server.app import create_app
    from quoth.web.service import Service

    qa = Quoth(**settings)
    service = Service(qa, checklist or (), pairs.conditions(filter))
    with listening.bound(host, port, token, qa.settings) as listener:
        (store := ReviewStore(qa.settings.corrections, service.qa.filter)).newest(1)
        for folder in run or ():
            add_run(store, folder)
        if qa.settings.corrections_as_examples and not qa.has_llm:
            warn("corrections_as_examples needs a chat model; use `quoth learn` instead.")
        with activity("Loading the models."):
            service.check_index()
            if not qa.has_llm:
                qa.components.reader.model.size("")
        app, address = create_app(service, token), listening.address_of(listener)
        log = logging.getLogger("quoth.server")
        log.setLevel(logging.INFO)
        log.addHandler(logging.StreamHandler())
        log.propagate = False
        listener.listen()
        print(f"Review page: {address}/\nAPI: {address}/docs", file=sys.stderr)
        print(f"Records and corrections from the page are kept in {qa.settings.corrections}", file=sys.stderr)
        listening.serve(app, listener)


@options.quoth_flags("index")
def mcp(
    paths: Annotated[list[Path] | None, typer.Argument(metavar="PATH", help="The folders that may be read.")] = None,
    filter: options.Filter = None,
    checklist: Checklists = None,
    **settings: Any,
) -> None:
    """Offer tools to ask, search and review, by MCP on standard input and output."""
    require("mcp", "the MCP server")
    from quoth import Quoth
    from quoth.web.mcp_server import create_server
    from quoth.web.roots import Roots
    from quoth.web.service import Service

    qa = Quoth(**settings)
    if not (paths or qa.settings.index):
        raise InputError("give folders, --index or both, as in: quoth mcp contracts/")
    service, roots = Service(qa, checklist or (), pairs.conditions(filter)), Roots(paths or ())
    service.check_index()
    create_server(service, roots).run()
