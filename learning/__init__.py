"""Fit the reader to a user's labelled examples."""

from quoth.extras import require

require("learn", "learning")

from quoth.learning.job import learn  # noqa: E402
from quoth.learning.report import Report  # noqa: E402

__all__ = ["Report", "learn"]
