"""Verdicts and choices with no key: a larger T5 is asked whether passages bear out short statements."""
