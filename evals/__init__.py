"""Measuring the chains on labelled data."""
