"""`qa.index`: add, remove and search the documents of a collection."""

import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

from langchain_core.documents import Document
from pydantic import BaseModel

from quoth.config import Settings
from quoth.errors import ConfigError, InputError
from quoth.retrievers.filters import Filter, plain
from quoth.retrievers.index.changes import Plan, Planner, Report, checked, named
from quoth.retrievers.index.entries import Card, Stored
from quoth.retrievers.index.models import Models
from quoth.retrievers.index.store import Store
from quoth.retrievers.index.writing import Writing
from quoth.storage import digest

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings
    from langchain_core.runnables import RunnableConfig

    from quoth.retrievers.ensemble import EnsembleRetriever
    from quoth.retrievers.index.snapshot import Scope

Item = str | PathLike[str] | Document
Conditions = Mapping[str, Any] | Filter | None
NO_INDEX = "no index is set; give one, as in --index corpus.idx or Quoth(index=...)."
UNFINISHED = "An update of the index has not finished, so documents may be missing or out of date."


class Match(BaseModel):
    """A passage that a search found."""

    source: str
    page: int | None
    start: int
    end: int
    text: str
    score: float
    metadata: dict[str, Any]


@dataclass(frozen=True)
class Results:
    """Passages with their scores, best first, and what was searched."""

    hits: list[tuple[Stored, float]]
    scope: "Scope"

    @property
    def is_unfinished(self) -> bool:
        return self.scope.snapshot.manifest.unfinished

    def matches(self) -> list[Match]:
        return [
            Match(
                source=hit.metadata["source"],
                page=hit.page,
                **hit.span._asdict(),
                text=hit.text,
                score=score,
                metadata=hit.metadata,
            )
            for hit, score in self.hits
        ]


class Index:
    """The index that `settings.index` names. Safe to share between threads, and always current.

    qa.index.add([Path("handbook")], metadata={"tenant": "acme"})
    qa.index.search("parental leave", filter={"tenant": "acme"})
    """

    def __init__(self, settings: Settings, embeddings: "Embeddings | None" = None) -> None:
        if not settings.index:
            raise ConfigError(NO_INDEX)
        self._settings, self._models = settings, Models(settings, embeddings)
        self._store = Store(settings, self._models)

    def add(
        self,
        items: Item | Iterable[Item],
        *,
        metadata: Mapping[str, Any] | None = None,
        rebuild: bool = False,
        quiet: bool = False,
    ) -> Report:
        """Bring the index up to date with files, folders, Documents and texts. A `str` is text, never a path.

        `metadata` is put on all of them. With `rebuild`, everything in the index is embedded again. Files that cannot
        be read are in the report, and are logged unless `quiet`.
        """
        if not isinstance(metadata, Mapping | None) or "source" in (metadata or {}):
            raise InputError('`metadata` must be names other than source with their values, such as {"tenant": "a"}.')
        given, labels = checked(_listed(items)), None if metadata is None else plain(dict(metadata))
        is_shared = bool(self._settings.chroma_url)

        def plan(cards: list[Card]) -> Plan:
            return Planner(self._store.folder, cards, labels, is_shared).plan(given)

        report = self._write(
            plan, adds=True, create=bool(given) or not (rebuild or self._settings.retriever == "colbert"), anew=rebuild
        )
        for cause in [] if quiet else report.skipped:
            logging.getLogger("quoth").warning("Skipped %s", cause)
        for warning in [] if quiet else report.warnings:
            logging.getLogger("quoth").warning("%s", warning)
        return report

    def remove(self, items: Item | Iterable[Item] | None = None, *, filter: Conditions = None) -> int:
        """Forget documents by source, id, path or Document, or by `filter`, or both. Returns how many."""
        conditions, listed = Filter.of(filter), None if items is None else _listed(items)
        if listed is None and not conditions:
            raise InputError("give the documents to remove, or a filter.")

        def plan(cards: list[Card]) -> Plan:
            if listed is not None:
                cards = list({card.slot: card for item in listed for card in named(cards, item)}.values())
            return Plan(gone=[card for card in cards if not conditions or conditions.matches(card.metadata)])

        return self._write(plan, adds=False, create=False, anew=False).removed

    def sources(self) -> list[str]:
        """The source of each document."""
        return sorted(card.source for card in self._store.cards())

    def fingerprint(self) -> str:
        """The same for two indexes that hold the same documents."""
        return digest(sorted(card.fingerprint for card in self._store.cards()))

    def search(
        self, query: str, k: int = 5, *, filter: Conditions = None, config: "RunnableConfig | None" = None
    ) -> list[Document]:
        """The best passages. Their metadata is their document's, with `source`, `page`, `start`, `end` and `score`."""
        return self._retriever.invoke(query, config, k=k, filter=filter)

    def as_retriever(self, k: int = 5, *, filter: Conditions = None) -> "EnsembleRetriever":
        """A LangChain retriever. No call of it can widen `filter`."""
        from quoth.retrievers.ensemble import EnsembleRetriever

        return EnsembleRetriever(
            settings=self._settings, models=self._models, within=self._store.within, k=k, filter=Filter.of(filter)
        )

    def results(self, query: str, k: int, filter: Conditions = None, config: "RunnableConfig | None" = None) -> Results:
        """Like `search`, with what an answer needs beside the passages."""

        def search(scope: "Scope") -> Results:
            found = self._retriever.invoke(query, config, k=k, scope=scope)
            return Results([(scope.snapshot.passage(str(hit.id)), hit.metadata["score"]) for hit in found], scope)

        return self._store.within(Filter.of(filter), search)

    @cached_property
    def _retriever(self) -> "EnsembleRetriever":
        return self.as_retriever()

    def _write(self, planned: Callable[[list[Card]], Plan], *, adds: bool, create: bool, anew: bool) -> Report:
        with self._store.writing(create=create, anew=anew) as (manifest, catalog, target):
            cards = catalog.cards()
            if adds and not anew:
                self._models.check(manifest)
            writing = Writing(plan := planned(cards), cards, self._models, manifest)
            if anew:
                writing.rebuild(target(), catalog.entry)
            else:
                lacks_tokens = self._models.colbert_to_store(manifest.colbert) != manifest.colbert
                must = adds and (manifest.unfinished or lacks_tokens)
                writing.update(target, must=must, stays_unfinished=manifest.unfinished and not adds)
        self._store.catch_up()
        passages = sum(card.passages for card in writing.known.values())
        return plan.report.model_copy(update={"documents": len(writing.known), "passages": passages})


def _listed(items: object) -> list[object]:
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str | Document | Mapping) else [items]
