"""Verdicts and choices from a learned folder: rank the sentences, read the best, and weigh the outcomes."""

# The `prompt` of such an answer.
LABEL = "verdicts+learned"
