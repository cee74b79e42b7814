"""Fit the reader to a user's labelled examples."""

from quoth.learning.job import learn
from quoth.learning.report import Report

__all__ = ["Report", "learn"]
