"""Give a question its documents: the one that it names, each of several that are alike, or the best passages."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import islice
from typing import TypeVar

from langchain_core.runnables import RunnableConfig

from quoth.chains.collection.corpus import Among, Corpus, Given, Lead
from quoth.chains.collection.indexed import Indexed
from quoth.chains.job import Job
from quoth.chains.request import Request
from quoth.chains.router import Router
from quoth.documents.windows import entire
from quoth.errors import ConfigError, UnavailableError
from quoth.models.faults import CallFailedError
from quoth.retrievers.directory import Directory
from quoth.retrievers.index.dating import Dating
from quoth.retrievers.index.index import NO_INDEX, Index
from quoth.retrievers.selection import Selector
from quoth.retrievers.terms import FUNCTION_WORDS, content_terms, words
from quoth.tools import extracts
from quoth.tools.findings import Finding
from quoth.tools.intents import intent_of, without_lead
from quoth.tools.judge.amendments import may_amend
from quoth.tools.naming import Naming, as_its_own, named, pronoun, which

T = TypeVar("T")
# How many documents answer a question that names none, and one that asks about every one.
_MOST_RIVALS, _MOST_ASKED = 5, 25
# In characters. Up to this a named document is read whole, and the judge picks its own sentences from a longer one.
_SHORT, _JUDGED = 8_000, 60_000
# The share of their words from which two passages are versions of one, and the cosine below which none is related.
_ALIKE, _RELATED = 0.5, 0.25


class Retrieval:
    def __init__(self, index: Index | None, selector: Selector, router: Router) -> None:
        self._index, self._selector, self._router, self._dating = index, selector, router, Dating(selector.settings)

    def within(self, request: Request, use: Callable[[Corpus], T], config: RunnableConfig | None = None) -> T:
        if request.documents:
            return use(Given(request, self._selector))
        if not (index := self._index):
            raise ConfigError(NO_INDEX)
        settings = self._selector.settings
        return index.searching(request.access, lambda scope: use(Indexed(index, scope, settings, self._dating, config)))

    def retrieve(self, job: Job, config: RunnableConfig) -> Job:
        request = job.request
        if job.error:
            return job
        if request.is_plain and (intent := intent_of(request.question)) != "question":
            return replace(_declined(job, Finding(reason="off_topic")), intent=intent)
        try:
            return self.within(request, lambda corpus: self._put(job, corpus), config)
        except UnavailableError as error:
            return replace(job, error=str(error), fault=CallFailedError(str(error), may_pass=True))

    def _put(self, job: Job, corpus: Corpus) -> Job:
        request = job.request
        if request.checklist or job.route.type == "keyphrases" or not _is_collection(request, corpus):
            return self._sized(corpus.searched(job, None))
        directory, question, job = corpus.directory, without_lead(request.question), replace(job, is_of_many=True)
        if request.is_plain and (asked := which(question, directory, is_each=request.is_each)):
            if not request.is_each:
                return self._spread(replace(job, is_which=True), corpus, asked[1], Naming(is_every=True), asked[0])
            question = asked[0]
        naming = named(question, directory, corpus.texts_with)
        sources = _meant(naming, request, directory)
        if sources is not None and not sources:
            called = f' "{naming.references[0].span.of(question)}"' if naming.references else " that"
            return _declined(
                job, Finding(reason="no_such_document", warnings=(f"No document here is called{called}.",))
            )
        return self._spread(job, corpus, sources, naming, question)

    def _spread(self, job: Job, corpus: Corpus, sources: Among, naming: Naming, question: str) -> Job:
        """To one document or record, or to each of several."""
        directory = corpus.directory
        among = None if sources is None or len(sources) == len(directory.numbers) else sources
        if sources and len(records := _records(sources, directory, sources)) == 1:
            return self._put_to(job, corpus, records[0], naming, question)
        job = self._read_as(job, question)
        leads = corpus.leads(job, among)
        if naming.is_every and sources:
            records = _records([*(lead.source for lead in leads), *sorted(sources)], directory, sources)
        elif job.request.is_plain and naming.is_by_kind and self._is_off_topic(job, corpus, leads):
            return self._off_topic(corpus.searched(job, among))
        elif not (records := _rivals(leads, directory, among, is_apart=_is_apart(job.request, directory)))[1:]:
            is_extract = records and job.request.is_plain and extracts.wanted(question)
            return (
                self._put_to(job, corpus, records[0], naming, question) if is_extract else corpus.searched(job, among)
            )
        most = _MOST_ASKED if naming.is_every else _MOST_RIVALS
        parts = tuple(self._put_to(job, corpus, record, naming, question) for record in records[:most])
        job = replace(job, parts=parts, is_every=naming.is_every, request=replace(parts[0].request, documents=()))
        unasked = f"Only the {most} documents that match best were asked. `quoth ask --each` asks every one."
        return replace(job, finding=Finding(flags=("partly_read",), warnings=(unasked,))) if records[most:] else job

    def _put_to(self, job: Job, corpus: Corpus, record: Sequence[str], naming: Naming, question: str) -> Job:
        """The document calls itself "this Agreement", and would hold its own name only where it says least."""
        is_named = len(corpus.directory.numbers) > 1 or job.request.is_each
        spans = [one.span for one in naming.references if one.sources and (one.by == "name" or one.is_every)]
        if job.request.is_each:
            spans = [one.span for one in naming.references if one.is_every]
        if not naming.references and (it := pronoun(question, is_likely=is_named and job.request.history is not None)):
            spans = [it]
        asked, topic = as_its_own(question, spans, corpus.directory[record[0]])
        job = self._read_as(replace(job, source=record[0] if is_named else None, search=topic), asked)
        is_unnamed = not (naming.references or spans or job.request.is_each or naming.is_every)
        if job.request.is_plain and is_unnamed and self._is_off_topic(job, corpus, None):
            return self._off_topic(corpus.searched(job, record))
        if job.request.is_plain and extracts.wanted(asked) and (sized := self._sized(corpus.whole(job, record))).size:
            return sized
        is_whole = corpus.characters(record) <= (_JUDGED if job.query.options else _SHORT)
        return corpus.whole(job, record) if is_whole else corpus.searched(job, record)

    def _read_as(self, job: Job, question: str) -> Job:
        if question == job.query.question:
            return job
        return replace(job, asked=question, route=self._router.route(replace(job.request, question=question)))

    def _sized(self, job: Job) -> Job:
        """A clause, a list or a summary needs no reader. A chat model still rewords a summary."""
        request = job.request
        if not (request.is_plain and request.documents and (asked := extracts.wanted(job.query.question))):
            return job
        selection = self._selector.select(request.texts)
        if not (finding := extracts.extract(asked, selection)):
            return job
        is_done = asked.size != "summary" or job.route.strategy == "reader" or not finding.values
        route = replace(job.route, type="spans", strategy="reader" if is_done else job.route.strategy)
        job = replace(job, route=replace(route, reason=f"it asks for the {asked.size}"), size=asked.size)
        return replace(job, finding=finding, passages=tuple(entire(request.texts)), is_done=is_done)

    def _is_off_topic(self, job: Job, corpus: Corpus, leads: Sequence[Lead] | None) -> bool:
        """Most of its words are in no document, and no passage is near it in meaning."""
        own = {word for word in words(job.topic) if word not in FUNCTION_WORDS and word.isalpha() and len(word) > 2}
        unheard = sum(not any(islice(corpus.texts_with([word]), 1)) for word in own)
        if not unheard or 2 * unheard < len(own) or extracts.wanted(job.query.question):
            return False
        texts = [lead.text for lead in (corpus.leads(job, None) if leads is None else leads) if lead.text][:5]
        if not texts or not (encoder := self._selector.encoder()):
            return False
        asked, *others = encoder.encode([job.topic, *texts])
        return max(float(asked @ other) for other in others) < _RELATED

    def _off_topic(self, job: Job) -> Job:
        """A chat model knows other languages than the encoder does, and so is still asked."""
        job = replace(job, intent="off_topic", source=None)
        return _declined(job, Finding(reason="off_topic")) if job.route.strategy == "reader" else job


def _is_collection(request: Request, corpus: Corpus) -> bool:
    """Documents that come with a question are one record, unless several are agreements, licences or the like."""
    if not request.documents or request.history is not None or request.is_each:
        return bool(corpus.directory.numbers)
    return len(request.documents) > 1 and _has_several_kinded(corpus.directory)


def _has_several_kinded(directory: Directory) -> bool:
    return len(directory.numbers) - len(directory.without_kind) > 1


def _is_apart(request: Request, directory: Directory) -> bool:
    """Whether the documents may each have their own answer."""
    return not request.documents or (_has_several_kinded(directory) and not may_amend(request.texts))


def _meant(naming: Naming, request: Request, directory: Directory) -> frozenset[str] | None:
    """What the question itself names comes before what the conversation is about."""
    about = None if request.about is None else frozenset(request.about & directory.numbers.keys())
    if request.is_each:
        return frozenset(directory.numbers) if about is None else about
    if naming.sources is None:
        return about
    return (about and naming.is_by_kind and about & naming.sources) or naming.sources


def _records(sources: Collection[str], directory: Directory, among: Among) -> list[list[str]]:
    """Each with what is read along with it, and as many as can be asked."""
    found, seen = list[list[str]](), set[str]()
    for source in sources if isinstance(sources, list) else sorted(sources):
        if source not in seen and len(found) <= _MOST_ASKED:
            seen |= (record := directory.record(source, among))
            found.append(sorted(record, key=lambda one: (not directory[one].kinds, one)))
    return found


def _rivals(leads: Sequence[Lead], directory: Directory, among: Among, *, is_apart: bool) -> list[list[str]]:
    """The best lead's document, and those of its series: like it of a kind or a party, or with much the same words."""
    if not leads:
        return []
    if not is_apart:
        return [sorted(directory.numbers if among is None else among)]
    first, own = directory[leads[0].source], content_terms(leads[0].text)

    def is_rival(lead: Lead) -> bool:
        other, said = directory[lead.source], content_terms(lead.text)
        is_series = (first.kinds and other.kinds) or (first.parties and other.parties)
        return bool(is_series) or len(own & said) >= _ALIKE * len(own | said)

    return _records([lead.source for lead in leads if is_rival(lead)], directory, among)


def _declined(job: Job, finding: Finding) -> Job:
    return replace(job, finding=finding, request=replace(job.request, documents=(), provenance=None))
