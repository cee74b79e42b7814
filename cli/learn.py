"""`quoth learn`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from quoth.cli import options
from quoth.cli.terminal import printable
from quoth.wording import figure, learning_outcome, with_interval

if TYPE_CHECKING:
    from quoth.learning import Report

_MISTAKES_SHOWN = 5


def learn(
    examples: Annotated[Path, typer.Argument(metavar="EXAMPLES", help="Labelled examples, as JSON Lines or CSV.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write. The same command resumes it.")],
    minutes: Annotated[float | None, typer.Option(metavar="N", help="The time allowed in all. Default: 50.")] = None,
    passes: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Passes over the examples, if time allows. Default: 3 to 6.")
    ] = None,
    reader: Annotated[
        str | None, typer.Option(metavar="NAME", help="The T5 model to start from. Default: the setting reader.")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Seeds the held-out part and the training.")] = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """Tune the embedded reader on your labelled spans and keyphrases."""
    # Imported here, so that --help does not wait for LangChain.
    from quoth.learning import job

    allowed = job.MINUTES if minutes is None else minutes
    report = job.learn(examples, out, minutes=allowed, passes=passes, config=config, reader=reader, seed=seed)
    print(report.model_dump_json() if json else "\n".join(map(printable, _summary(report, out))))


def _summary(report: "Report", out: Path) -> list[str]:
    lines = [f"Trained on {report.trained_on:,} examples, {report.passes:g} passes, in {report.minutes:g} minutes."]
    if report.passes < report.planned_passes:
        lines.append(f"Time ran out before {report.planned_passes} passes; more --minutes may give a better model.")
    for kind, result in report.results.items():
        lines += ["", f"{kind}: {result.examples} held-out examples on {result.documents} documents, 95% intervals"]
        for name, change in result.scores.items():
            before, after = (with_interval(name, **one.model_dump()) for one in (change.before, change.after))
            difference = with_interval(name, **change.difference.model_dump(), signed=True)
            lines.append(f"  {name}: {before} before, {after} after; {difference}")
        first = next(iter(result.scores))
        lines.append(f"  {first} of the more confident half: {figure(first, result.confident_half)}")
        lines.append(f"  {learning_outcome(kind, result.used, result.scores[first].difference.low, result.examples)}")
    if report.general:
        lines += ["", "Quoth's own general questions answered rightly, to show what was forgotten"]
        lines += [
            f"  {name}: {k.before} of {k.questions} before, {k.after} after" for name, k in report.general.items()
        ]
    if report.mistakes:
        lines += ["", "Likeliest label mistakes; it may be the model that is wrong"]
        for one in report.mistakes[:_MISTAKES_SHOWN]:
            lines += [
                f"  {one.place}: {one.question or 'keyphrases'}",
                f"    labelled {one.labels}, the model says {one.said}",
            ]
    lines += ["", f"Report: {report.page}"]
    if report.used:
        return [*lines, f"Use it with --learned {out}"]
    return [*lines, f"{out} keeps its earlier model."] if report.kept_earlier else lines
