"""What a question may be answered from. Its host fixes that, and no question can widen it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.documents import Document
from langchain_core.runnables import RunnableConfig, ensure_config

from quoth.documents.records import Record, Source
from quoth.errors import ConfigError
from quoth.retrievers.filters import Filter, both
from quoth.retrievers.index.index import Conditions
from quoth.rows import refuse_unknown

Sources = Source | Sequence[Source] | Record | None


@dataclass(frozen=True)
class Scope:
    """Of a tool or a chat. With no documents, it is the index."""

    documents: tuple[Document, ...] | None = None
    filter: Filter | None = None

    @classmethod
    def of(cls, documents: Sources, filter: Conditions, *, has_index: bool) -> "Scope":
        if documents is None and not has_index:
            raise ConfigError("there is nothing to answer from; give documents, or an index as in Quoth(index=...).")
        return cls(None if documents is None else Record.of(documents).documents, Filter.of(filter))

    def narrowed(self, filter: Filter | None) -> "Scope":
        return Scope(self.documents, both(self.filter, filter))

    def asking(self, question: str, history: object) -> dict[str, Any]:
        return {"question": question, "documents": self.documents, "filter": self.filter, "history": history}


def filter_of(config: RunnableConfig | None, keywords: Mapping[str, Any]) -> Filter | None:
    """The filter that came with a call: as a keyword, which `bind` gives too, or in its config."""
    refuse_unknown(keywords, ["filter"], "keyword")
    found = Filter.of(ensure_config(config).get("configurable", {}).get("filter"))
    for given in keywords.values():
        found = both(found, Filter.of(given))
    return found
