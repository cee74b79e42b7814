"""The report of `quoth learn` as one HTML file, with its plots as SVG."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import quoth.wording
from quoth.web.pages import rendered
from quoth.web.plots import curve, intervals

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
    plots |= {group: _verdict_plots(result) for group, result in report["verdicts"].items()}
    return rendered("learning", "figures", **report, words=quoth.wording, plots=plots, loss=_smoothed(report["losses"]))


def _verdict_plots(result: Mapping[str, Any]) -> list[dict[str, Any]]:
    bands, chosen = result["calibration"], result["acceptance"]
    points = [(band["confidence"], band["right"]) for band in bands]
    notes = [f"{band['answers']} answers, {band['right']:.0%} right" for band in bands]
    guide = (chosen["precision"],) * 2 if chosen else None
    return [
        curve("Calibration", ("Confidence", "Right"), points, (0, 1), notes),
        curve("Precision by the share accepted", ("Share accepted, surest first", "Precision"), result["curve"], guide),
    ]


def _smoothed(losses: Sequence[float]) -> list[float]:
    size = max(len(losses) // _POINTS, 1)
    return [fmean(losses[start : start + size]) for start in range(0, len(losses) - size + 1, size)]
