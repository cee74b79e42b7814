"""Give a question its documents: the one that it names, each of several that are alike, or the best passages."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from langchain_core.runnables import RunnableConfig

from quoth.chains.collection.corpus import Among, Corpus, Given, Lead
from quoth.chains.collection.indexed import Indexed
from quoth.chains.collection.placing import Placing
from quoth.chains.job import Job
from quoth.chains.request import Request
from quoth.chains.router import Router
from quoth.errors import ConfigError, UnavailableError
from quoth.retrievers.directory import Directory
from quoth.retrievers.identity import TOPICAL
from quoth.retrievers.index.dating import Dating
from quoth.retrievers.index.index import NO_INDEX, Index
from quoth.retrievers.selection import Selector
from quoth.retrievers.terms import content_terms
from quoth.tools import extracts
from quoth.tools.findings import Finding
from quoth.tools.intents import intent_of, without_lead
from quoth.tools.judge.amendments import may_amend
from quoth.tools.naming import Naming, named, pronoun, which

T = TypeVar("T")
# How many documents answer a question that names none, and one that asks about every one.
_MOST_RIVALS, _MOST_ASKED = 5, 25
# The share of their words from which two passages are versions of one.
_ALIKE = 0.5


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
            return replace(job, intent=intent).declined(Finding(reason="off_topic"))
        try:
            return self.within(request, lambda own: _put(job, own, Placing(own, self._selector, self._router)), config)
        except UnavailableError as error:
            return job.unavailable(error)


def _put(job: Job, corpus: Corpus, placing: Placing) -> Job:
    request = job.request
    if request.checklist or job.route.type == "keyphrases" or not _is_collection(request, corpus):
        return placing.sized(corpus.searched(job, None))
    directory, question = corpus.directory, without_lead(request.question)
    asked = which(question, directory, is_each=request.is_each) if request.is_plain else None
    job = placing.as_asked(replace(job, is_of_many=True), asked[0] if asked else question)
    if asked and not request.is_each:
        return _spread(replace(job, is_which=True), corpus, placing, Naming(asked[1], is_every=True))
    naming = named(job.query.question, directory, corpus.texts_with)
    if (sources := _meant(naming, request, directory)) is None or sources:
        return _spread(job, corpus, placing, naming._replace(sources=sources))
    called = [f'No document here is called "{one.span.of(job.query.question)}".' for one in naming.references]
    return job.declined(Finding(reason="no_such_document", warnings=tuple(called[: not naming.sources])))


def _spread(job: Job, corpus: Corpus, placing: Placing, naming: Naming) -> Job:
    """To one document or record, or to each of several."""
    directory, sources = corpus.directory, naming.sources
    among = None if sources is None or len(sources) == len(directory.numbers) else sources
    is_chosen = among or not naming.is_by_kind or naming.is_every or job.request.is_each or job.request.about
    if sources and is_chosen and len(records := _records(sorted(sources), directory, sources)) == 1:
        if not _has_moved_on(job, corpus, naming):
            return placing.put_to(job, records[0], naming)
        return _spread(replace(job, request=replace(job.request, about=None)), corpus, placing, Naming())
    if naming.is_every and sources:
        best = [lead.source for lead in corpus.leads(job, among)] if len(sources) > _MOST_ASKED else []
        records = _records([*best, *sorted(sources)], directory, sources)
    elif naming.is_by_kind and (off := placing.off_topic(job, among)):
        return off
    elif job.request.documents and not _are_apart(job.request, directory):
        return placing.sized(corpus.searched(job, among))
    elif len(records := _rivals(corpus.leads(job, among), directory, among)) < 2:
        job = _unless_personal(job, records, directory)
        is_extract = records and job.request.is_plain and extracts.wanted(job.query.question)
        return (
            placing.put_to(job, records[0], naming, is_addressed=False) if is_extract else corpus.searched(job, among)
        )
    job = job if naming.is_every else _unless_personal(job, records, directory)
    most = _MOST_ASKED if naming.is_every else _MOST_RIVALS
    parts = tuple(placing.put_to(job, record, naming, is_addressed=naming.is_every) for record in records[:most])
    job = replace(job, parts=parts, is_every=naming.is_every, request=replace(parts[0].request, documents=()))
    unasked = f"Only the {most} documents that match best were asked. `quoth ask --each` asks every one."
    return replace(job, finding=Finding(flags=("partly_read",), warnings=(unasked,))) if records[most:] else job


def _unless_personal(job: Job, records: Sequence[Sequence[str]], directory: Directory) -> Job:
    is_personal = records and directory.is_personal(records[0][0])
    return (
        replace(job, caveat="The question names no one person who is here, so check whose this is.")
        if is_personal
        else job
    )


def _has_moved_on(job: Job, corpus: Corpus, naming: Naming) -> bool:
    """From a contract that was talked of to what only a policy or a handbook has."""
    request, directory = job.request, corpus.directory
    general = {source for kind in TOPICAL for source in directory.by_kind.get(kind, ())}
    if naming.references or request.is_each or not general or pronoun(job.query.question):
        return False
    leads = [lead.source for lead in corpus.leads(job, None) if lead.text][:3]
    return bool(leads) and general.issuperset(leads) and not set(leads) & set(naming.sources or ())


def _is_collection(request: Request, corpus: Corpus) -> bool:
    """Outside a conversation, the documents that come with a question are one record, unless they are of kinds."""
    if not request.documents or request.history is not None or request.is_each:
        return bool(corpus.directory.numbers)
    return len(request.documents) > 1 and _are_of_kinds(corpus.directory)


def _are_of_kinds(directory: Directory) -> bool:
    """Several are agreements, licences or the like."""
    return len(directory.numbers) - len(directory.without_kind) > 1


def _are_apart(request: Request, directory: Directory) -> bool:
    return _are_of_kinds(directory) and not may_amend(request.texts)


def _meant(naming: Naming, request: Request, directory: Directory) -> frozenset[str] | None:
    """What the question itself names comes before what the conversation is about."""
    about = None if request.about is None else frozenset(request.about & directory.numbers.keys())
    if request.is_each:
        return frozenset(directory.numbers) if about is None else about
    if naming.sources is None:
        return about
    return (about and naming.is_by_kind and about & naming.sources) or naming.sources


def _records(sources: Iterable[str], directory: Directory, among: Among) -> list[list[str]]:
    """Each with what is read along with it. There is one more than can be asked, at most."""
    found, seen = list[list[str]](), set[str]()
    for source in sources:
        if source not in seen and len(found) <= _MOST_ASKED:
            seen |= (record := directory.record(source, among))
            found.append(sorted(record, key=lambda one: (not directory[one].kinds, one)))
    return found


def _rivals(leads: Sequence[Lead], directory: Directory, among: Among) -> list[list[str]]:
    """The best lead's document, and those of its series: like it of a kind or a party, or with much the same words."""

    def is_rival(lead: Lead) -> bool:
        (first, own), (other, said) = ((directory[one.source], content_terms(one.text)) for one in (leads[0], lead))
        is_series = (first.kinds and other.kinds) or (first.parties and other.parties)
        return bool(is_series) or len(own & said) >= _ALIKE * len(own | said)

    found = [lead.source for lead in leads if is_rival(lead)]
    # A few of one kind are all asked, since the search may rank the one that differs too low.
    alike = {other for source in found for kind in directory[source].kinds for other in directory.by_kind[kind]}
    alike = alike if among is None else alike.intersection(among)
    return _records([*found, *(sorted(alike) if len(alike) <= _MOST_RIVALS else ())], directory, among)
