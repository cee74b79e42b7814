"""What a tool or a chat answers from. Its host fixes that, and no question can change it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.documents import Document

from quoth.documents.records import Record, Source
from quoth.errors import ConfigError
from quoth.retrievers.filters import Filter
from quoth.retrievers.index.index import Conditions

Sources = Source | Sequence[Source] | Record | None


@dataclass(frozen=True)
class Scope:
    """With no documents, it is the index."""

    documents: tuple[Document, ...] | None = None
    filter: Filter | None = None

    @classmethod
    def of(cls, documents: Sources, filter: Conditions, *, has_index: bool) -> "Scope":
        if documents is None and not has_index:
            raise ConfigError("there is nothing to answer from; give documents, or an index as in Quoth(index=...).")
        return cls(None if documents is None else Record.of(documents).documents, Filter.of(filter))

    def asking(self, question: str) -> dict[str, Any]:
        return {"question": question, "documents": self.documents, "filter": self.filter}
