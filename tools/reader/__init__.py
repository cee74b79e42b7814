"""The embedded reader: T5 answers a question about a passage, and its words are held to the text."""

from quoth.tools.reader.query import Query
from quoth.tools.reader.reader import Reader

__all__ = ["Query", "Reader"]
