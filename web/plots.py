"""Where the marks of a plot go. plots.html draws them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from quoth.wording import figure, with_interval


def intervals(title: str, score: str, rows: Sequence[tuple[str, Mapping[str, Any]]], signed: bool) -> dict[str, Any]:
    """Places are in per cent of the width."""
    ends = [end for _, estimate in rows for end in estimate.values() if end is not None] + [0] * signed
    least, width = min(ends), (max(ends) - min(ends)) or 1

    def place(value: float) -> float:
        return round(float(8 + 84 * (value - least) / width), 2)

    ticks = [least, least + width / 2, least + width]
    if signed:
        ticks = [0, *(end for end in ticks[::2] if abs(end) > width / 8)]
    return {
        "title": title,
        "zero": place(0) if signed else None,
        "ticks": [(place(value), figure(score, value, "+" * signed)) for value in ticks],
        "rows": [
            (
                name,
                {key: place(own["value"] if end is None else end) for key, end in own.items()},
                with_interval(score, **own, signed=signed),
            )
            for name, own in rows
        ],
    }


def curve(
    title: str,
    axes: tuple[str, str],
    points: Sequence[tuple[float, float]],
    guide: tuple[float, float] | None,
    notes: Sequence[str] = (),
) -> dict[str, Any]:
    """Both axes are shares. `guide` is a line's height at 0 and at 1, and `notes` has a word for each point's dot."""
    least = min(math.floor(10 * min([y for _, y in points] + list(guide or ()))), 9) / 10

    def place(x: float, y: float) -> tuple[float, float]:
        return round(50 + 390 * x, 1), round(200 - 190 * (y - least) / (1 - least), 1)

    return {
        "title": title,
        "axes": axes,
        "points": [place(*point) for point in points],
        "notes": notes,
        "guide": guide and (*place(0, guide[0]), *place(1, guide[1])),
        "across": [(place(x / 4, 1)[0], f"{x / 4:.0%}") for x in range(5)],
        "up": [(place(0, y)[1], f"{y:.0%}") for y in (least, (1 + least) / 2, 1)],
    }
