"""Keyphrases: which stand in a text, and how the embedded models pick them."""
