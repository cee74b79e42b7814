"""The index as what a question is answered from: its best passages, or whole documents."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

from langchain_core.documents import Document
from langchain_core.runnables import RunnableConfig

from quoth.chains.collection.corpus import Among, Lead
from quoth.chains.job import Job
from quoth.chains.request import Excerpt, Provenance
from quoth.config import DEFAULT_CROSS_ENCODER, Settings
from quoth.documents.pages import page_starts
from quoth.documents.spans import Span
from quoth.documents.structure import structure
from quoth.documents.timeline import Window
from quoth.retrievers.directory import Directory
from quoth.retrievers.index.catalog import Catalog
from quoth.retrievers.index.dating import Dating, Hit
from quoth.retrievers.index.entries import Stored, title_of
from quoth.retrievers.index.index import UNFINISHED, Index, Results
from quoth.tools.findings import Finding
from quoth.tools.reader.ranked import FAR_BEHIND

if TYPE_CHECKING:
    from quoth.retrievers.index.snapshot import SearchScope

# How far down the ranking to look for passages that are old enough.
_DEEPEST = 256


class Indexed:
    """For one question. Its evidence numbers the documents in the order in which they are first read."""

    def __init__(
        self, index: Index, scope: "SearchScope", settings: Settings, dating: Dating, config: RunnableConfig | None
    ) -> None:
        self._index, self._scope, self._settings, self._dating, self._config = index, scope, settings, dating, config
        self._snapshot, self._window = scope.snapshot, Window.of(settings.as_of, None)
        self._is_scored = settings.reranking == "cross_encoder" and settings.cross_encoder == DEFAULT_CROSS_ENCODER
        self._keys: dict[str, int] = {}
        self._searches: dict[tuple[str, frozenset[str] | None], tuple[Results, list[list[Hit]]]] = {}

    @cached_property
    def directory(self) -> Directory:
        return self._snapshot.directory(self._scope.allowed)

    def texts_with(self, words: Sequence[str]) -> Iterator[tuple[str, str]]:
        found = self._snapshot.texts_with(self._scope.allowed, words)
        return ((self.directory.sources[number], text) for number, text in found)

    def leads(self, job: Job, among: Among) -> list[Lead]:
        hits = [own[0] for own in self._search(job, among)[1]]
        near = self._near(hits) if self._is_scored else hits[: self._settings.index_passages]
        return [Lead(self.directory.sources[self._snapshot.numbers[hit.passage.key]], hit.passage.text) for hit in near]

    def characters(self, among: Collection[str]) -> int:
        return self._snapshot.characters(self.directory.parts(among))

    def whole(self, job: Job, among: Collection[str]) -> Job:
        catalog, keys = self._snapshot.catalog, [self._snapshot.keys[number] for number in self.directory.parts(among)]
        documents = tuple(map(catalog.document, keys))
        excerpts = (
            Excerpt(self._place(key), 0, one.metadata["source"]) for key, one in zip(keys, documents, strict=True)
        )
        job = replace(job, request=replace(job.request, titles=tuple(title_of(one.metadata) for one in documents)))
        return self._with(job, documents, Provenance(tuple(excerpts), self._sources), f"read {', '.join(among)}")

    def searched(self, job: Job, among: Among) -> Job:
        found, parts = self._search(job, among)
        if not (hits := [hit for own in parts[: self._settings.index_passages] for hit in own]):
            return _with_nothing(job.warned(UNFINISHED) if found.is_unfinished else job, found)
        hits = self._near(hits) if self._is_scored and job.route.strategy == "reader" else hits
        allowed, joined, count = found.scope.allowed, _joined(hits), len({hit.passage.id for hit in hits})
        shown = (_in_context(hit.passage, self._snapshot.catalog) for hit in joined)
        documents, contexts, page_maps = zip(*shown, strict=True)
        left = max(allowed.characters - sum(len(hit.passage.text) for hit in joined), 1)
        provenance = Provenance(
            excerpts=tuple(
                Excerpt(self._place(p.key), p.span.start, p.metadata["source"], late, context, page_map)
                for (p, _, late), context, page_map in zip(joined, contexts, page_maps, strict=True)
            ),
            sources=self._sources,
            unread=0 if count == len(allowed.rows) else left,
            relevance=tuple(hit.score if self._is_scored else None for hit in joined),
        )
        job = replace(job, request=replace(job.request, titles=tuple(hit.passage.title for hit in joined)))
        whose = "the index's" if allowed.ids == self._scope.allowed.ids else "its"
        return self._with(
            job, documents, provenance, f"read the best {count} of {whose} {len(allowed.rows):,} passages"
        )

    def _with(self, job: Job, documents: Sequence[Document], provenance: Provenance, how: str) -> Job:
        provenance = replace(provenance, is_unfinished=self._snapshot.manifest.unfinished)
        request = replace(job.request, documents=tuple(documents), provenance=provenance)
        job = replace(job, request=request, route=replace(job.route, reason=f"{job.route.reason}; {how}"))
        return job.warned(UNFINISHED) if provenance.is_unfinished else job

    def _search(self, job: Job, among: Among) -> tuple[Results, list[list[Hit]]]:
        """Each passage in the parts that count. With an as-of date, those are what was written by then."""
        if (key := (job.topic, None if among is None else frozenset(among))) in self._searches:
            return self._searches[key]
        settings, scope = self._settings, self._scope
        if among is not None:
            scope = replace(scope, allowed=self._snapshot.only(self.directory.parts(among)))
        count = max(settings.index_passages, settings.rerank_candidates * self._is_scored)
        while True:
            found = self._index.results_in(scope, job.topic, count, self._config)
            hits, window = [Hit(*hit) for hit in found.hits], self._window
            parts = (self._dating.parts(hit, self._snapshot.catalog, window) if window else [hit] for hit in hits)
            kept = list(islice(filter(None, parts), max(settings.index_passages, settings.rerank_candidates)))
            if len(kept) >= settings.index_passages or len(hits) < count or count >= _DEEPEST:
                return self._searches.setdefault(key, (found, kept))
            count = min(max(4 * count, settings.rerank_candidates), _DEEPEST)

    def _near(self, hits: Sequence[Hit]) -> list[Hit]:
        return [hit for hit in hits if hit.score > hits[0].score - FAR_BEHIND]

    def _place(self, key: str) -> int:
        return self._keys.setdefault(key, len(self._keys))

    @property
    def _sources(self) -> Callable[[], tuple[Document, ...]]:
        catalog, keys = self._snapshot.catalog, self._keys
        return lambda: tuple(map(catalog.document, keys))


def _with_nothing(job: Job, found: Results) -> Job:
    if found.hits:
        return replace(job, finding=Finding(reason="unsure")).warned("The passages found are all after the as-of date.")
    if len(found.scope.allowed.rows):
        return replace(job, finding=Finding(reason="unsure")).warned("No passage shares a word with the question.")
    cause = "No document in the index matches the filter." if job.request.access else "The index is empty."
    return replace(job, finding=Finding(reason="unsure" if found.is_unfinished else "absent")).warned(cause)


def _in_context(passage: Stored, catalog: Catalog) -> tuple[Document, tuple[Span, ...], dict[str, Any]]:
    """The passage after the lines that it needs, their places in its source, and that source's page map."""
    text = catalog.text(passage.key) if passage.heading or "\n" in passage.text or "|" in passage.text else ""
    context, whole = structure(text).context(passage.span), catalog.page_map(passage.key)
    page_map = {key: value for key, value in whole.items() if key != "word_boxes"}

    def moved(start: int) -> int:
        before = sum(line.end - line.start + 1 for line in context if line.start < start)
        return before + min(max(start - passage.span.start, 0), len(passage.text))

    if starts := page_starts(page_map):
        page_map["page_starts"] = list(map(moved, starts))
    shown = "\n".join([*(line.of(text) for line in context), passage.text])
    return Document(shown, metadata=passage.metadata | page_map), tuple(context), whole


def _joined(hits: Sequence[Hit]) -> list[Hit]:
    """Best first, with the overlapping parts of a long paragraph as one."""
    joined: list[Hit] = []
    for passage, score, is_undated in sorted(hits, key=lambda hit: (hit[0].key, hit[0].span)):
        if joined and joined[-1][0].key == passage.key and joined[-1][0].span.overlaps(passage.span):
            before, other, was_undated = joined.pop()
            text = before.text + passage.text[before.span.end - passage.span.start :]
            passage = replace(before, text=text, span=Span(before.span.start, before.span.start + len(text)))
            score, is_undated = max(score, other), is_undated or was_undated
        joined.append(Hit(passage, score, is_undated))
    return sorted(joined, key=lambda hit: -hit[1])
