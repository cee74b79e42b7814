"""Learn the evidence ranker and the verdict model that tools/judge/learned runs."""
