"""Learn the evidence ranker and the verdict model that tools/verdicts runs."""
