"""The embeddings of an index: the local encoder, or any of LangChain's."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from quoth.config import Settings
from quoth.errors import ConfigError, UnavailableError, cause_of
from quoth.forks import PerProcess
from quoth.models.keys import connection
from quoth.rows import from_home

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings

    from quoth.models.vectors import Vectors

_BATCH = 64


class Embedder:
    """The model is loaded when it is first needed."""

    def __init__(self, settings: Settings, given: "Embeddings | None" = None) -> None:
        self._settings, self._model, self._is_given = settings, given, given is not None
        self._loaded = PerProcess[Any](lambda: _load(settings) if given is None else given)

    @cached_property
    def name(self) -> str:
        """The same on every machine that has the same model."""
        if self._is_given:
            named = (getattr(self._model, field, None) for field in ("model", "model_name", "model_id"))
            model = next((name for name in named if isinstance(name, str)), "")
            provider = type(self._model).__name__
            return f"{provider.removesuffix('Embeddings').lower()}:{model}" if model else provider
        return self._settings.embeddings or local_name(self._settings.encoder)

    def passages(self, texts: Sequence[str]) -> "Vectors":
        model = self._loaded()
        if not self._is_given and not self._settings.embeddings:
            found: Vectors = model.encode(texts)
            return found
        batches = [list(texts[start : start + _BATCH]) for start in range(0, len(texts), _BATCH)]
        return self._checked(lambda: [row for batch in batches for row in model.embed_documents(batch)], len(texts))

    def query(self, text: str) -> "Vectors":
        model = self._loaded()
        found: Vectors = self._checked(lambda: [model.embed_query(text)], 1)[0]
        return found

    def _checked(self, call: Callable[[], Any], count: int) -> "Vectors":
        import numpy as np

        try:
            vectors = np.array(call(), dtype=np.float32)
        except Exception as error:  # every provider's package has its own errors
            raise UnavailableError(f"embeddings: {self.name} failed: {cause_of(error)}") from error
        if vectors.ndim != 2 or len(vectors) != count or not vectors.size or not np.isfinite(vectors).all():
            raise UnavailableError(f"embeddings: {self.name} did not give one vector of numbers for each text.")
        return vectors


def local_name(model: str) -> str:
    """A folder is known by its weights, because its user may move it or train it again."""
    folder = from_home(model)
    if not folder.is_dir():
        return model
    weights = hashlib.sha256()
    for file in sorted(folder.glob("*.safetensors")):
        with file.open("rb") as stream:
            weights.update(hashlib.file_digest(stream, "sha256").digest())
    return f"{folder.resolve().name} (weights {weights.hexdigest()[:12]})"


def _load(settings: Settings) -> "Embeddings":
    if not settings.embeddings:
        from quoth.models.encoder import Encoder

        return Encoder(settings)

    from langchain.embeddings import init_embeddings

    name = str(settings.embeddings)
    provider, _, model = name.partition(":")
    if not provider or not model:
        raise ConfigError(
            f"embeddings: expected provider:model, such as openai:text-embedding-3-small, not {name!r}. "
            "A local model is set by `encoder`."
        )
    arguments = connection("embeddings", name, settings)
    if provider == "openai":
        # The length check downloads a tokenizer and sends token ids, which other servers refuse.
        arguments |= {"check_embedding_ctx_length": False, "max_retries": settings.retries}
    try:
        return init_embeddings(model, provider=provider, **arguments)
    except Exception as error:  # every provider's package has its own errors
        raise ConfigError(f"embeddings: cannot set up {name}: {cause_of(error)}") from error
