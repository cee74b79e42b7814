"""A cross-encoder: BERT reads the query and a passage together, and gives one score."""

from collections.abc import Sequence

from quoth.config import Settings
from quoth.models.bert import Bert, head

_LONGEST = 512


class CrossEncoder:
    def __init__(self, settings: Settings) -> None:
        name = settings.cross_encoder
        self._weights = head(name, "cross_encoder", "classifier.weight", 1, "layer that gives one score")[0]
        self._bias = float(head(name, "cross_encoder", "classifier.bias", 1, "layer that gives one score")[0])
        self._bert = Bert(settings, "cross_encoder")
        self._bert.tokenizer.enable_truncation(_LONGEST)

    def scores(self, query: str, passages: Sequence[str]) -> list[float]:
        """Logits: above 0, the passage is more likely than not to answer the query."""
        pairs = [self._bert.tokenizer.encode(query, passage) for passage in passages]
        pooled = self._bert.pooled([pair.ids for pair in pairs], [pair.type_ids for pair in pairs])
        return [float(row @ self._weights) + self._bias for row in pooled]
