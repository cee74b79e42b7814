"""What a question may be answered from: the index, or the documents that came with it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple, Protocol

from quoth.chains.job import Job
from quoth.chains.request import Excerpt, Provenance, Request
from quoth.documents.pages import source_of
from quoth.retrievers.directory import Directory
from quoth.retrievers.filters import plain
from quoth.retrievers.identity import Identity, identity_of
from quoth.retrievers.selection import Selector
from quoth.retrievers.terms import stem, terms
from quoth.tools.findings import Finding

# None stands for all of them.
Among = Collection[str] | None
_LEADS = 16


class Lead(NamedTuple):
    """A passage that may answer."""

    source: str
    text: str


class Corpus(Protocol):
    @property
    def directory(self) -> Directory: ...

    def texts_with(self, words: Sequence[str]) -> Iterable[tuple[str, str]]:
        """The passages that hold some form of each word, with their sources."""

    def leads(self, job: Job, among: Among) -> list[Lead]:
        """Best first."""

    def characters(self, among: Collection[str]) -> int: ...

    def whole(self, job: Job, among: Collection[str]) -> Job:
        """The job with those documents to read."""

    def searched(self, job: Job, among: Among) -> Job:
        """The job with as much of those documents as a question is ordinarily answered from."""


class Given:
    """A request's own documents, as far as its filter allows."""

    def __init__(self, request: Request, selector: Selector) -> None:
        self._documents, self._selector, conditions = request.documents, selector, request.filter
        self._is_filtered = bool(conditions)
        self._allowed = [
            number
            for number, document in enumerate(self._documents)
            if not conditions or conditions.matches(plain(document.metadata))
        ]

    @cached_property
    def directory(self) -> Directory:
        parts = [(n, self._documents[n].metadata | {"source": source_of(self._documents[n], n)}) for n in self._allowed]
        return Directory(
            (n, own, _identity(self._documents[n].page_content, own["source"], str(own.get("title") or "")))
            for n, own in parts
        )

    def texts_with(self, words: Sequence[str]) -> Iterator[tuple[str, str]]:
        for number in self._allowed:
            if _terms(text := self._documents[number].page_content).issuperset(map(stem, words)):
                yield self.directory.sources[number], text

    def leads(self, job: Job, among: Among) -> list[Lead]:
        numbers = self._numbers(among)
        index = self._selector.index([self._documents[number].page_content for number in numbers])
        units = [index.units[hit.unit] for hit in islice(index.search(job.topic), _LEADS)] if index.units else []
        found = [Lead(self.directory.sources[numbers[unit.document]], unit.of(index.texts)) for unit in units]
        # A sentence that two documents share is found in only one.
        return [*found, *(Lead(self.directory.sources[number], "") for number in numbers)]

    def characters(self, among: Collection[str]) -> int:
        return sum(len(self._documents[number].page_content) for number in self._numbers(among))

    def whole(self, job: Job, among: Among) -> Job:
        given, kept = self._documents, self._numbers(among)
        if len(kept) == len(given) and not self._is_filtered:
            return job
        provenance = Provenance(tuple(Excerpt(n, 0, source_of(given[n], n)) for n in kept), lambda: given)
        job = replace(job, request=replace(job.request, documents=tuple(given[n] for n in kept), provenance=provenance))
        return job if kept else replace(job, finding=Finding(reason="absent")).warned("No document matches the filter.")

    def searched(self, job: Job, among: Among) -> Job:
        return self.whole(job, among)

    def _numbers(self, among: Among) -> list[int]:
        return self._allowed if among is None else self.directory.parts(among)


@lru_cache(maxsize=1024)
def _identity(text: str, source: str, title: str) -> Identity:
    return identity_of(text, {"source": source, "title": title})


@lru_cache(maxsize=256)
def _terms(text: str) -> frozenset[str]:
    return frozenset(terms(text))
