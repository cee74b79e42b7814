"""Scores and comparisons as plain tables."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from quoth.wording import figure, printable, with_interval, words_for

if TYPE_CHECKING:
    from quoth.evals.comparison import Comparison
    from quoth.evals.experiments import Cell, Table


def print_rows(rows: Sequence[Sequence[str]]) -> None:
    """Never wrapped or cut, so that a wide table can be piped or pasted."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for first, *others in cells:
        print("  ".join([first.ljust(widths[0]), *map(str.rjust, others, widths[1:])]).rstrip())


def print_scores(scores: Mapping[str, float], spread: Mapping[str, float]) -> None:
    print_rows(
        [
            [name, figure(name, value), *([f"± {figure(name, spread.get(name, 0))}"] if spread else [])]
            for name, value in scores.items()
        ]
    )


def print_comparison(found: "Comparison") -> None:
    names, runs = [run.name for run in found.runs], found.runs
    print(f"{found.dataset}: {found.questions:,} questions on {found.documents:,} documents, with 95% intervals\n")
    rows = [[run.name, *(with_interval(c, **run.scores[c].model_dump()) for c in found.columns)] for run in runs]
    print_rows([["run", *found.columns], *rows])
    if runs[1:]:
        print("\nPaired differences. With *, the interval leaves out 0.")
        rows = [
            [run.name, *(with_interval(c, **run.differences[c].model_dump(), signed=True) for c in found.columns)]
            for run in runs[1:]
        ]
        print_rows([[f"minus {names[0]}", *found.columns], *rows])
    if rows := [
        [f"{run.name} ({run.repeats})", *(figure(c, run.spread[c]) for c in found.columns)]
        for run in runs
        if run.spread
    ]:
        print()
        print_rows([["deviation between repeats", *found.columns], *rows])
    for title, groups in (("type", found.by_type), ("number of answers", found.by_answers)):
        print()
        rows = [[g.name, str(g.questions), *(figure(found.columns[0], value) for value in g.values)] for g in groups]
        print_rows([[f"{found.columns[0]} by {title}", "questions", *names], *rows])
    print()
    rows = [
        [run.name, run.model, ", ".join(run.strategies), *(f"{n:,.0f}" for n in run.costs.values())] for run in runs
    ]
    print_rows([["run", "model", "strategy", *map(words_for, runs[0].costs)], *rows])


def print_table(table: "Table", scores: Mapping[str, str]) -> None:
    """`scores` gives the name of each column's score."""

    def cell(name: str, own: "Cell") -> list[str]:
        return [with_interval(name, **own.measured.model_dump()) if own.measured else "", figure(name, own.paper)]

    print(f"{printable(table.title)}, with 95% intervals\n")
    rows = [
        [name, *(text for column, own in zip(table.columns, cells, strict=True) for text in cell(scores[column], own))]
        for name, cells in table.rows.items()
    ]
    print_rows([["", *(text for column in table.columns for text in (column, "paper"))], *rows])
    if table.note:
        print(f"\n{printable(table.note)}")
