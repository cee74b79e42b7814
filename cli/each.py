"""The table of `quoth ask --each`."""

import sys
from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from quoth.answers import Answer
from quoth.cli.table import grounds, said
from quoth.wording import printable, short_names, unsure_because


def print_each(answers: Sequence[Answer]) -> None:
    console = Console(highlight=False, width=None if sys.stdout.isatty() else 110)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, leading=1, expand=True)
    for name, ratio in (("Document", 3), ("Answer", 2), ("Evidence", 5)):
        table.add_column(name, ratio=ratio, overflow="fold")
    names = short_names(str(answer.source) for answer in answers)
    for answer in answers:
        shown = answer if answer.values else answer.model_copy(update={"evidence": []})
        table.add_row(
            Text(printable(names[str(answer.source)])), said(answer, unsure_because(answer)), grounds(shown, {})
        )
    console.print(Text(printable(answers[0].question), "bold"), "", table, sep="\n")
