"""`qa.index`: add, remove and search the documents of a collection."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from langchain_core.documents import Document
from pydantic import BaseModel

from quoth.config import Settings
from quoth.errors import ConfigError, InputError, QuothError
from quoth.extras import require
from quoth.forks import PerProcess
from quoth.retrievers.filters import Filter, both, plain
from quoth.retrievers.index.changes import checked, plan_documents, plan_removal, with_cards
from quoth.retrievers.index.entries import Card, Labels, Stored, owner_of
from quoth.retrievers.index.files import FilePlanner
from quoth.retrievers.index.folder import Folder
from quoth.retrievers.index.models import Models
from quoth.retrievers.index.plans import Plan, Report
from quoth.retrievers.index.scanning import Scan, Stamps
from quoth.retrievers.index.store import Store
from quoth.retrievers.index.writing import Writing
from quoth.scratch import sweep
from quoth.storage import digest

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings
    from langchain_core.runnables import RunnableConfig

    from quoth.retrievers.ensemble import EnsembleRetriever
    from quoth.retrievers.index.snapshot import SearchScope

T = TypeVar("T")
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
    scope: "SearchScope"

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


class _Adding(NamedTuple):
    """What a run brings. It can only concern the files, if it has any, and its Documents' namesakes."""

    has_files: bool
    cards: Sequence[Card]


class Index:
    """The index that `settings.index` names. Safe to share between threads, and always current.

    qa.index.add([Path("handbook")], metadata={"tenant": "acme"})
    qa.index.search("parental leave", filter={"tenant": "acme"})
    """

    def __init__(self, settings: Settings, embeddings: "Embeddings | None" = None) -> None:
        if not settings.index:
            raise ConfigError(NO_INDEX)
        require("index", "an index")
        self._settings, self._models = settings, Models(settings, embeddings)
        self._stores = PerProcess(partial(Store, settings, self._models, Folder(settings.index)))
        self._filter: Filter | None = None

    def within(self, filter: Conditions) -> "Index":
        """This index, of which only what `filter` allows can be searched, listed, added or removed."""
        view = copy(self)
        view._filter = both(self._filter, Filter.of(filter))
        return view

    def add(
        self,
        items: Item | Iterable[Item],
        *,
        metadata: Mapping[str, Any] | None = None,
        relabel: bool = False,
        rebuild: bool = False,
        quiet: bool = False,
    ) -> Report:
        """Bring the index up to date with files, folders, Documents and texts. A `str` is text, never a path.

        `metadata` is put on all of them, and says whose they are. What is another owner's stays so, unless `relabel`.
        With `rebuild`, everything in the index is embedded again. Files that are skipped are in the report, and are
        logged unless `quiet`.
        """
        if not isinstance(metadata, Mapping | None) or "source" in (metadata or {}):
            raise InputError('`metadata` must be names other than source with their values, such as {"tenant": "a"}.')
        if relabel and metadata is None:
            raise InputError("relabel needs the new metadata.")
        labels = None if metadata is None else plain(dict(metadata))
        if self._filter:
            labels = self._filter.fixed | (labels or {})
            if relabel or rebuild or not self._filter.matches(labels):
                raise InputError("within a filter, `add` needs metadata that meets it, and no relabel or rebuild.")
        given = checked(_listed(items), labels)
        paths = [item for item in given if isinstance(item, Path)]
        documents = with_cards([item for item in given if isinstance(item, Document)], labels or {})

        def fill(plan: Plan, stamps: Stamps) -> None:
            if paths:
                scan = Scan.of(paths, stamps, self._stores().folder.path)
                plan.report.skipped += scan.skipped
                FilePlanner(plan, scan, stamps, labels, relabel=relabel).plan(on_server=bool(self._settings.chroma_url))
            plan_documents(plan, documents, relabel=relabel)
            _warn_of_pending(plan, labels)
            if count := plan.report.reread:
                plan.warn(
                    f"Unchanged files that are read again, as this release reads their formats better: {count:,}."
                )

        create = bool(given) or not (rebuild or self._settings.retriever == "colbert")
        report = self._write(fill, _Adding(bool(paths), [card for card, _ in documents]), create=create, anew=rebuild)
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

        def fill(plan: Plan, stamps: Stamps) -> None:
            plan_removal(plan, listed, both(self._filter, conditions))

        return self._write(fill, None, create=False, anew=False).removed

    def sources(self) -> list[str]:
        """The source of each document."""
        return sorted(card.source for card in self._cards())

    def fingerprint(self) -> str:
        """The same for two indexes that hold the same documents."""
        return digest(sorted(card.fingerprint for card in self._cards()))

    def search(
        self, query: str, k: int = 5, *, filter: Conditions = None, config: "RunnableConfig | None" = None
    ) -> list[Document]:
        """The best passages. Their metadata is their document's, with `source`, `page`, `start`, `end` and `score`."""
        return self.as_retriever().invoke(query, config, k=k, filter=filter)

    def as_retriever(self, k: int = 5, *, filter: Conditions = None) -> "EnsembleRetriever":
        """A LangChain retriever. No call of it can widen `filter`."""
        from quoth.retrievers.ensemble import EnsembleRetriever

        return EnsembleRetriever(
            settings=self._settings, models=self._models, within=self.searching, k=k, filter=Filter.of(filter)
        )

    def results(self, query: str, k: int, filter: Conditions = None, config: "RunnableConfig | None" = None) -> Results:
        """Like `search`, with what an answer needs beside the passages."""
        return self.searching(filter, lambda scope: self.results_in(scope, query, k, config))

    def results_in(self, scope: "SearchScope", query: str, k: int, config: "RunnableConfig | None" = None) -> Results:
        found = self.as_retriever().invoke(query, config, k=k, scope=scope)
        return Results([(scope.snapshot.passage(str(hit.id)), hit.metadata["score"]) for hit in found], scope)

    def searching(self, filter: Conditions, search: "Callable[[SearchScope], T]") -> T:
        """Run `search` on one state of the index."""
        return self._stores().within(both(self._filter, Filter.of(filter)), search)

    def _cards(self) -> list[Card]:
        return [card for card in self._stores().cards() if not self._filter or self._filter.matches(card.metadata)]

    def _write(
        self, fill: Callable[[Plan, Stamps], None], adding: _Adding | None, *, create: bool, anew: bool
    ) -> Report:
        store, adds = self._stores(), bool(adding)
        with store.writing(create=create, anew=anew) as (manifest, catalog, target):
            sweep(self._settings.cache_dir)
            if adds and not anew:
                self._models.check(manifest)
            ledger, stamps = store.ledger(anew=anew), Stamps(store.folder.path)
            if not adding or anew or ledger.pending or manifest.unfinished or catalog.is_outdated:
                cards, has_files = catalog.cards(), True
            else:
                has_files = adding.has_files
                cards = [*(catalog.cards("file") if has_files else ()), *catalog.namesakes(adding.cards)]
            others = catalog.count("cards") - len(cards), catalog.count("passages") - _passages(cards)
            ledger.catch_up(cards)
            # Where it is not known what a stopped run left, only a run that adds can make up for it.
            is_unknown = manifest.unfinished and not (adds or ledger.pending)
            fill(plan := Plan(cards, ledger), stamps)
            writing = Writing(plan, self._models, manifest, stays_unfinished=is_unknown or bool(ledger.pending))
            if begun := [*plan.gone, *(card for card, _ in plan.wanted)]:
                store.keep(ledger.model_copy(update={"pending": [*ledger.pending, *begun]}))
            try:
                if anew:
                    writing.rebuild(target(), catalog.entry)
                else:
                    lacks_identities = catalog.is_outdated and not manifest.vectors
                    writing.update(
                        target, must=adds and (self._models.lacks_tokens(manifest.colbert) or lacks_identities)
                    )
            except QuothError:
                # Its caller is told, and if nothing has changed there is nothing to finish.
                if not writing.has_published:
                    store.keep(ledger)
                raise
            if has_files:
                ledger.keep_only(writing.known.values())
            store.keep(ledger)
            if has_files:
                stamps.save({card.name for card in writing.known.values()})
        store.catch_up()
        totals = {
            "documents": others[0] + len(writing.known),
            "passages": others[1] + _passages(writing.known.values()),
        }
        return plan.report.model_copy(update=totals)


def _passages(cards: Iterable[Card]) -> int:
    return sum(card.passages for card in cards)


def _warn_of_pending(plan: Plan, labels: Labels | None) -> None:
    if pending := plan.ledger.pending:
        own = [card.source for card in pending if labels is None or card.owner == owner_of(labels)]
        plan.warn(
            f"An earlier run was stopped before {len(pending):,} documents{f', such as {own[0]}' if own else ''}. "
            "Answers warn of that until it is repeated, or they are given up with --remove."
        )


def _listed(items: object) -> list[object]:
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str | Document | Mapping) else [items]
