"""The flags that several commands share."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from quoth.config import STRATEGIES
from quoth.errors import InputError
from quoth.extras import require

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Config = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Settings file. Unlike ./quoth.toml, it may name a provider.")
]
Llm = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Chat model as provider:model. Default: the embedded reader."),
]
BaseUrl = Annotated[str | None, typer.Option(metavar="URL", help="Address of the chat model's server.")]
Strategy = Annotated[str | None, typer.Option(metavar="NAME", help=f"One of {', '.join(STRATEGIES)}.")]
Examples = Annotated[Path | None, typer.Option(metavar="FILE", help="Labelled examples, as JSON Lines or CSV.")]
Learned = Annotated[Path | None, typer.Option(metavar="DIR", help="A folder written by `quoth learn`.")]
Precision = Annotated[
    float | None,
    typer.Option(metavar="P", help="Accept only the learned verdicts that are right this often, such as 0.95."),
]
Cascade = Annotated[
    bool | None, typer.Option("--cascade", help="The embedded models answer when sure, the chat model the rest.")
]
RecordPaths = Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files and folders that form one record.")]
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
DataIndex = Annotated[
    Path | None, typer.Option(metavar="DIR", help="For squad-open: where to keep the index, or one to search.")
]
Filter = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=VALUE", help="Only documents with this metadata; repeat it, or give a JSON object."),
]
Corrections = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The SQLite file of the review page's records and corrections.")
]
Retriever = Annotated[str | None, typer.Option(metavar="NAME", help="One of ensemble, bm25, dense, colbert.")]
Reranker = Annotated[str | None, typer.Option(metavar="NAME", help="One of cross_encoder, colbert, none.")]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Keep each result here as it ends. The same command resumes it.")
]
LOCAL = "local"
Ray = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Share the work out on a Ray cluster; local starts one here.")
]
Trace = Annotated[bool, typer.Option("--trace", help="Print each question's steps on standard error.")]
Limit = Annotated[int | None, typer.Option(metavar="N", min=1, help="Only N questions, agreements or records.")]
Seed = Annotated[int | None, typer.Option(metavar="N", help="Draw the --limit at random. Also seeds the examples.")]
Repeats = Annotated[int | None, typer.Option(metavar="N", min=1, help="Run N times, without the cache of replies.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Count the chat model's calls and tokens, and send nothing.")]
MaxCalls = Annotated[int | None, typer.Option(metavar="N", min=0, help="Stop after this many calls of the chat model.")]
MaxTotalTokens = Annotated[
    int | None, typer.Option(metavar="N", min=0, help="Stop before its prompts and replies could exceed this many.")
]
LangSmith = Annotated[
    bool, typer.Option("--langsmith", help="Upload the data set and record an experiment. Needs trace_content.")
]

Command = Callable[..., None]
# The flags that are arguments of `Quoth`, by name.
_SETTINGS = {
    "index": Index,
    "corrections": Corrections,
    "as_of": AsOf,
    "thorough": Thorough,
    "definitions": Definitions,
    "precision": Precision,
    "cascade": Cascade,
}
_MODELS = {"strategy": Strategy, "examples": Examples, "learned": Learned, "llm": Llm, "base_url": BaseUrl}


def check_long_run(out: Path | None, ray: str | None, flag: str, *, is_given: bool, trace: bool) -> None:
    """`flag` is the one that makes a command go through many records."""
    if (out or ray) and not is_given:
        raise InputError(f"{'--out' if out else '--ray'} goes with {flag}.")
    if not ray:
        return
    require("ray", "--ray")
    if trace:
        raise InputError("give --ray or --trace, not both.")
    if "://" in ray:
        raise InputError("--ray: Ray Data cannot use Ray's client; run this on a node, with auto or HOST:PORT.")
    if ray != LOCAL and not out:
        raise InputError("--ray on a cluster needs --out, on storage that every node shares.")


def quoth_flags(*more: str) -> Callable[[Command], Command]:
    """Give a command the flags that choose the models, and `more`. They reach it as `**settings`, for `Quoth`."""

    def decorate(command: Command) -> Command:
        own = [one for one in inspect.signature(command).parameters.values() if one.kind != one.VAR_KEYWORD]
        flags = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=flag)
            for name, flag in ({name: _SETTINGS[name] for name in more} | _MODELS | {"config": Config}).items()
        ]
        command.__signature__ = inspect.Signature([*own, *flags])  # type: ignore[attr-defined]
        return command

    return decorate
