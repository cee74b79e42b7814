"""A comparison of runs as one HTML file, with its plots as SVG. It loads nothing and has no script."""

from collections.abc import Mapping, Sequence
from typing import Any

from quoth.web.pages import rendered
from quoth.wording import figure, with_interval

_MOST_LISTED = 500


def comparison_html(comparison: Mapping[str, Any]) -> str:
    """`comparison` has the fields that `quoth compare --json` prints."""
    runs = comparison["runs"]
    plots = [
        _plot(title, column, [(run["name"], run[field][column]) for run in runs if run[field]], field == "differences")
        for column in comparison["columns"]
        for field, title in (("scores", column), ("differences", f"{column}, minus {runs[0]['name']}"))
        if runs[-1][field]
    ]
    values = [value for kind in ("by_type", "by_answers") for group in comparison[kind] for value in group["values"]]
    own = {"plots": plots, "highest": max(filter(None, values), default=1), "most_listed": _MOST_LISTED}
    return rendered("comparison", **comparison, **own, figure=figure, with_interval=with_interval)


def _plot(title: str, score: str, rows: Sequence[tuple[str, Mapping[str, Any]]], signed: bool) -> dict[str, Any]:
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
