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
