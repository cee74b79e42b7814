"""Where the marks of a plot of estimates go. plots.html draws them."""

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
