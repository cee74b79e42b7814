"""Progress on standard error: live on a terminal, a few plain lines in a log."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.text import Text

T = TypeVar("T")
_SECONDS_BETWEEN_LINES = 10


@contextmanager
def activity(description: str, *, spinner: bool = True) -> Iterator[None]:
    """Announce a long step. One that draws its own bar needs no spinner."""
    console = Console(stderr=True)
    if console.is_terminal and spinner:
        with console.status(Text(description)):
            yield
    else:
        print(description, file=sys.stderr, flush=True)
        yield


def gigabytes(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def counted(items: Iterable[T], total: int, description: str) -> Iterator[T]:
    """Yield `items`, showing how many of `total` are done."""
    console = Console(stderr=True)
    if console.is_terminal:
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        # Rich would otherwise send results that are piped to a file to the terminal instead.
        with Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
            yield from bar.track(items, total=total, description=description)
        return
    shown, before = time.monotonic(), 0
    for done, item in enumerate(items, 1):
        yield item
        if done == 1 < total:
            # The first also waited for the models to load.
            shown, before = time.monotonic(), done
        elif (taken := time.monotonic() - shown) > _SECONDS_BETWEEN_LINES or done == total:
            # From the latest stretch alone, since a resumed run races through what is done.
            left = f", about {(total - done) * taken / (done - before) / 60:.1f} minutes left" * (done < total)
            print(f"{description}: {done}/{total}{left}", file=sys.stderr, flush=True)
            shown, before = time.monotonic(), done


def timed(shares: Iterable[float], description: str) -> None:
    """Run through `shares`, which rise to 1, and show the time remaining."""
    console = Console(stderr=True)
    with Progress(console=console, transient=True, speed_estimate_period=300, disable=not console.is_terminal) as bar:
        task, shown = bar.add_task(description, total=1), time.monotonic()
        first: tuple[float, float] | None = None
        for share in shares:
            now = time.monotonic()
            bar.update(task, completed=share)
            first = first or (share, now)
            if bar.disable and share > first[0] and now - shown > _SECONDS_BETWEEN_LINES:
                left = (1 - share) * (now - first[1]) / (share - first[0])
                print(f"{description}: {share:.0%}, about {left / 60:.1f} minutes left", file=sys.stderr, flush=True)
                shown = now
