"""The models of an index, loaded on first use, and the checks that they are those that it was built with."""

import threading
from functools import cached_property
from typing import TYPE_CHECKING

from quoth.config import Settings
from quoth.errors import ConfigError
from quoth.models.embeddings import Embedder, local_name
from quoth.retrievers.index.folder import State

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings

    from quoth.models.colbert import ColBERT
    from quoth.models.cross_encoder import CrossEncoder


class Models:
    def __init__(self, settings: Settings, embeddings: "Embeddings | None") -> None:
        self.settings, self.embedder = settings, Embedder(settings, embeddings)
        self._loading = threading.Lock()
        self._colbert: ColBERT | None = None
        self._cross_encoder: CrossEncoder | None = None

    @property
    def colbert(self) -> "ColBERT":
        from quoth.models.colbert import ColBERT

        with self._loading:
            self._colbert = self._colbert or ColBERT(self.settings)
            return self._colbert

    @property
    def cross_encoder(self) -> "CrossEncoder":
        from quoth.models.cross_encoder import CrossEncoder

        with self._loading:
            self._cross_encoder = self._cross_encoder or CrossEncoder(self.settings)
            return self._cross_encoder

    @cached_property
    def colbert_name(self) -> str:
        return local_name(self.settings.colbert)

    def colbert_to_store(self, stored: str | None) -> str | None:
        """An index that has token vectors keeps them up, whatever the retriever of this writer."""
        if stored and stored != self.colbert_name:
            raise self._changed("ColBERT model", stored, self.colbert_name, "`colbert`")
        return stored or (self.colbert_name if self.settings.retriever == "colbert" else None)

    def check(self, state: State, dimensions: int | None = None) -> None:
        """Vectors of two models cannot be compared, and nothing in the results would show it."""
        if state.dimensions and state.embeddings != self.embedder.name:
            raise self._changed("embedding model", state.embeddings, self.embedder.name, "`encoder` or `embeddings`")
        if state.dimensions and dimensions not in (None, state.dimensions):
            was, now = (f"{state.embeddings} with {count} dimensions" for count in (state.dimensions, dimensions))
            raise self._changed("embedding model", was, now, "`embeddings`")

    def _changed(self, kind: str, was: str, now: str, setting: str) -> ConfigError:
        index = self.settings.index
        return ConfigError(
            f"{index}: the index was built with the {kind} {was}, but the settings give {now}. "
            f"Set {setting} back, or embed it again with `quoth index --index {index} --rebuild`."
        )
