"""The flags that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from quoth.config import STRATEGIES

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Config = Annotated[Path | None, typer.Option(metavar="FILE", help="Settings file, instead of ./quoth.toml.")]
Llm = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Chat model as provider:model. Default: the embedded reader."),
]
BaseUrl = Annotated[str | None, typer.Option(metavar="URL", help="Address of the chat model's server.")]
Strategy = Annotated[str | None, typer.Option(metavar="NAME", help=f"One of {', '.join(STRATEGIES)}.")]
Examples = Annotated[Path | None, typer.Option(metavar="FILE", help="Labelled examples, as JSON Lines or CSV.")]
Html = Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a report with the evidence highlighted.")]
AsOf = Annotated[
    str | None,
    typer.Option(metavar="DATE", help="As YYYY-MM-DD. Later notes are left out, and look-back periods end here."),
]
Thorough = Annotated[bool | None, typer.Option("--thorough", help="Read all of a long text, in windows.")]
Definitions = Annotated[
    bool | None, typer.Option("--definitions/--no-definitions", help="Whether a checklist's definitions are used.")
]
Index = Annotated[Path | None, typer.Option(metavar="DIR", help="The index's folder.")]
Filter = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=VALUE", help="Only documents with this metadata; repeat it, or give a JSON object."),
]
Retriever = Annotated[str | None, typer.Option(metavar="NAME", help="One of ensemble, bm25, dense, colbert.")]
Reranker = Annotated[str | None, typer.Option(metavar="NAME", help="One of cross_encoder, colbert, none.")]
