"""Reviews for a person to read in the terminal."""

import sys
from collections.abc import Mapping

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from quoth.answers import Answer
from quoth.cli.terminal import print_notes, warn
from quoth.reviews import Review
from quoth.wording import TOO_LONG, outcome, own_warnings, printable, short_names, words_for, working_of

_STYLES = {"met": "bold green", "not_met": "bold", "needs_review": "bold yellow"}
_LONGEST_EVIDENCE = 300


def print_review(review: Review) -> None:
    console = Console(highlight=False, width=None if sys.stdout.isatty() else 110)
    names = short_names(file.source for file in review.audit.files)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, leading=1, expand=True)
    for name, ratio in (("Question", 3), ("Answer", 2), ("Evidence", 5)):
        table.add_column(name, ratio=ratio, overflow="fold")
    for answer in review.answers:
        question = Text.assemble((f"{answer.id}\n", "cyan"), printable(answer.question))
        table.add_row(
            question,
            said(answer, review.needs_review.get(str(answer.id))),
            grounds(answer, names if len(names) > 1 else {}),
        )
    console.print(Text(printable(f"{review.record}: {review.checklist}\n").strip(), "bold"), soft_wrap=True)
    console.print(table)
    console.print()
    if review.decision:
        console.print(Text.assemble("Decision: ", (words_for(review.decision), _STYLES[review.decision])))
    console.print(Text(f"For a person to check: {', '.join(review.needs_review) or 'none'}"))


def print_line(review: Review) -> None:
    """One line for the record, with `!` after each answer that needs a person."""
    marked = [f"{a.id}={outcome(a).partition(' (')[0] if a.reason else outcome(a)}" for a in review.answers]
    marked = [text + "!" * (a.id in review.needs_review) for text, a in zip(marked, review.answers, strict=True)]
    print("\t".join(map(printable, [review.record, review.decision or "no rule", ", ".join(marked)])), flush=True)


def print_warnings(review: Review, prefix: str = "") -> None:
    """What concerns the whole record is said once, and not for each answer."""
    warn(*review.warnings, prefix="not read: ")
    if shares := [a.coverage for a in review.answers if any(w.startswith(TOO_LONG) for w in a.warnings)]:
        read = f"{min(shares):.1%} to {max(shares):.1%} of it was read for a question"
        warn(f"{prefix}{TOO_LONG}: {read}. --thorough reads it all.")
    for answer in review.answers:
        own = own_warnings(answer, review.warnings)
        print_notes(answer.model_copy(update={"warnings": own}), printable(f"{prefix}{answer.id}: "))


def said(answer: Answer, doubt: str | None) -> Text:
    text = Text(printable(outcome(answer)), "bold yellow" if doubt else "bold")
    if answer.confidence is not None and answer.values:
        text.append(f" ({answer.confidence:.2f})", "not bold dim")
    if doubt:
        text.append(f"\n! review: {doubt}", "not bold")
    return text


def grounds(answer: Answer, names: Mapping[str, str]) -> Text:
    lines = [Text(printable(answer.route_reason), "dim")] if answer.strategy == "rule" else []
    if "silence" in answer.flags or (answer.evidence and not answer.values and "conflict" not in answer.flags):
        lead = "No passage says so, which counts as no." if "silence" in answer.flags else ""
        lines.append(Text(f"{lead} {'Closest:' * bool(answer.evidence)}".strip(), "dim"))
    for piece in answer.evidence[: 2 if "conflict" in answer.flags else 1]:
        words = printable(piece.text)
        place = printable(
            ", ".join(filter(None, [names.get(piece.source), f"page {piece.page}" if piece.page else ""]))
        )
        lines.append(Text(f"“{words[:_LONGEST_EVIDENCE]}{'…' * (len(words) > _LONGEST_EVIDENCE)}”"))
        lines[-1].append(f" {place}" if place else "", "cyan")
    lines += [Text(printable(working), "dim")] if (working := working_of(answer)) else []
    return Text("\n").join(lines)
