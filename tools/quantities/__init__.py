"""Figures, lengths of time and thresholds, found and compared in code."""
