"""A comparison of runs as one HTML file, with its plots as SVG. It loads nothing and has no script."""

from collections.abc import Mapping
from typing import Any

from quoth.web.pages import rendered
from quoth.web.plots import intervals
from quoth.wording import figure, with_interval

_MOST_LISTED = 500


def comparison_html(comparison: Mapping[str, Any]) -> str:
    """`comparison` has the fields that `quoth compare --json` prints."""
    runs = comparison["runs"]
    plots = [
        intervals(
            title, column, [(run["name"], run[field][column]) for run in runs if run[field]], field == "differences"
        )
        for column in comparison["columns"]
        for field, title in (("scores", column), ("differences", f"{column}, minus {runs[0]['name']}"))
        if runs[-1][field]
    ]
    values = [value for kind in ("by_type", "by_answers") for group in comparison[kind] for value in group["values"]]
    own = {"plots": plots, "highest": max(filter(None, values), default=1), "most_listed": _MOST_LISTED}
    return rendered("comparison", "figures", **comparison, **own, figure=figure, with_interval=with_interval)
