"""The report of `quoth learn` as one HTML file, with its plots as SVG."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from quoth.web.pages import rendered
from quoth.web.plots import intervals
from quoth.wording import figure, learning_outcome, with_interval

_POINTS = 40


def learning_html(report: Mapping[str, Any]) -> str:
    """`report` has the fields that `quoth learn --json` prints."""
    plots = {
        kind: [
            intervals(name, name, [(when, change[when]) for when in ("before", "after")], signed=False)
            for name, change in result["scores"].items()
        ]
        for kind, result in report["results"].items()
    }
    words = {"figure": figure, "with_interval": with_interval, "learning_outcome": learning_outcome}
    return rendered("learning", "figures", **report, **words, plots=plots, curve=_smoothed(report["losses"]))


def _smoothed(losses: Sequence[float]) -> list[float]:
    size = max(len(losses) // _POINTS, 1)
    return [fmean(losses[start : start + size]) for start in range(0, len(losses) - size + 1, size)]
