"""Sums, differences, counts and orders. The reader finds each operand, and code does the rest."""
