"""Quoth itself: check the input, route it, run the strategy, build the Answer."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast, overload

from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda, RunnableSequence
from langchain_core.runnables.config import get_config_list
from pydantic import BaseModel

from quoth.answers import Answer
from quoth.chains.build import Components
from quoth.chains.chat import tool
from quoth.chains.chat.citations import Cited, cite
from quoth.chains.collection.retrieval import Retrieval
from quoth.chains.job import Job, build_answer
from quoth.chains.request import QuestionInput, Request, check
from quoth.chains.scheduler import Scheduler, in_order
from quoth.chains.scope import Scope, Sources, filter_of
from quoth.checklists import Checklist, load_checklist
from quoth.checklists.models import as_checklist
from quoth.config import load_settings
from quoth.documents.examples import ExampleSource, load_examples
from quoth.documents.pages import with_source
from quoth.documents.records import Record, Source
from quoth.errors import ConfigError, InputError, at
from quoth.forks import PerProcess
from quoth.retrievers.filters import Filter, both
from quoth.retrievers.index.index import NO_INDEX, Conditions, Index
from quoth.reviews import Review
from quoth.trace_privacy import guarded
from quoth.tracing import Step

# What only a review or a chat needs is imported on first use, so that one question starts sooner.
if TYPE_CHECKING:
    from langchain_core.language_models import LanguageModelLike
    from langchain_core.tools import BaseTool

    from quoth.chains.chat.conversation import Chat
    from quoth.chains.extraction import Extraction
    from quoth.tools.feedback import FeedbackTool

Question = str | Mapping[str, Any] | Request | Job
Configs = RunnableConfig | list[RunnableConfig] | None
Sourced = tuple[Answer, Callable[[], tuple[Document, ...]]]
Given = Source | Sequence[Source] | Record
Listed = str | os.PathLike[str] | Checklist
T = TypeVar("T")
Model = TypeVar("Model", bound=BaseModel)
_PREPARE = "quoth_prepare"


class Quoth(Runnable[Question, Answer]):
    """Answers questions about documents, with the words behind each answer.

    `llm` is a name such as "openai:gpt-5.4-mini" or a LangChain chat model; without it the embedded reader
    answers. `examples` is a file of labelled examples or a list of rows. With `index`, a question needs no
    documents; `embeddings` is a name or a LangChain object for it. `learned` is a folder from `quoth learn`.
    Any other setting may be given by name. Bad input raises a QuothError, while
    a model's failure is an Answer with the status "failed".

        qa = Quoth()
        qa.invoke({"question": "Which drugs were stopped?", "documents": [Path("notes.txt")]}).values
    """

    def __init__(
        self,
        llm: "str | LanguageModelLike | None" = None,
        *,
        examples: ExampleSource | None = None,
        config: str | Path | None = None,
        embeddings: str | Embeddings | None = None,
        **settings: Any,
    ) -> None:
        self.settings = load_settings(
            config,
            llm=llm if isinstance(llm, str) else None,
            examples=examples if isinstance(examples, str | os.PathLike) else None,
            embeddings=None if isinstance(embeddings, Embeddings) else embeddings,
            **settings,
        )
        given = embeddings if isinstance(embeddings, Embeddings) else None
        self._index = Index(self.settings, given) if self.settings.index else None
        self.filter: Filter | None = None
        llm = self.settings.llm if llm is None else llm
        if not llm and self.settings.base_url:
            raise ConfigError("base_url is set but llm is not; name the server's model, as in openai:NAME.")
        source = self.settings.examples if isinstance(examples, str | os.PathLike | None) else examples
        self.examples = [] if source is None else load_examples(source)
        self.components = parts = Components(self.settings, llm, self.examples)
        self.prompts, self.learned = parts.prompts, parts.learned
        self.has_llm, self.model_name = parts.llm is not None, parts.model_name
        self._retrieval = Retrieval(self._index, parts.selector, parts.router)
        self._steps, self._route = parts.steps(self._retrieval), partial(_route, parts, self._retrieval)
        self._scheduler = PerProcess(partial(Scheduler, 2 * self.settings.concurrency))
        self._chain, self._cited = self._ending_in(build_answer), self._ending_in(cite)
        self._sourced = self._ending_in(_with_sources)

    def within(self, filter: Conditions) -> "Quoth":
        """This Quoth, held to the documents of the index and the examples that `filter` allows. It loads no model.

        Nothing that is asked of the result can widen the filter, so it may be handed to one tenant's code.
        """
        if not (narrower := Filter.of(filter)):
            return self
        view = copy(self)
        view.filter, view._index = both(self.filter, narrower), self._index and self._index.within(narrower)
        return view

    @property
    def index(self) -> Index:
        """The collection that answers the questions that bring no documents."""
        if not self._index:
            raise ConfigError(NO_INDEX)
        return self._index

    @property
    def scheduler(self) -> Scheduler:
        return self._scheduler()

    @property
    def InputType(self) -> Any:
        return str | QuestionInput

    @property
    def feedback_tool(self) -> "FeedbackTool":
        return self.components.feedback

    def prepare(self, question: Question, filter: Conditions = None) -> Job:
        """Check and route a question without running a model. Raises what `invoke` would raise for it.

        Every question passes here, and leaves with all the filters that hold for it.
        """
        request = question.request if isinstance(question, Job) else check(question, has_index=bool(self._index))
        own = both(request.filter, Filter.of(filter))
        request = replace(request, filter=own, access=both(both(self.filter, request.access), own))
        if isinstance(question, Job):
            return replace(question, request=request)
        request = self.components.router.completed(request)
        if not self.settings.definitions:
            request = replace(request, brief=replace(request.brief, definitions={}))
        return Job(request, self.components.router.route(request))

    def review(self, checklist: Listed, record: Given, config: RunnableConfig | None = None) -> Review:
        """Put a checklist to the texts, files, folders and Documents that form one record.

        `checklist` is a built-in name, a path or a Checklist. A `str` in `record` is text, never a path.
        """
        from quoth.chains import review

        loaded, opened = load_checklist(checklist), Record.of(record)
        jobs = review.prepared(loaded, opened, self.prepare)

        def run(_: object, config: RunnableConfig) -> Review:
            found = review.answers(loaded, jobs, lambda due: self.batch([*due], config), self.settings.min_confidence)
            return review.concluded(loaded, opened, found, self.settings, ", ".join(self.models_of(found)))

        named = {"checklist": loaded.name, "record": opened.name}
        return RunnableLambda(run, name="review").invoke(named, guarded(config, self.settings.trace_content))

    async def areview(self, checklist: Listed, record: Given, config: RunnableConfig | None = None) -> Review:
        return await self.scheduler.call(self.review, checklist, record, config)

    @overload
    def extract(
        self, schema: type[Model], record: Given, config: RunnableConfig | None = None
    ) -> "Extraction[Model]": ...

    @overload
    def extract(
        self, schema: Listed, record: Given, config: RunnableConfig | None = None
    ) -> "Extraction[dict[str, Any]]": ...

    def extract(
        self, schema: type[BaseModel] | Listed, record: Given, config: RunnableConfig | None = None
    ) -> "Extraction[Any]":
        """Fill in a Pydantic model, whose fields' descriptions are the questions, or a checklist, from one record."""
        from quoth.chains import extraction

        model = schema if isinstance(schema, type) and issubclass(schema, BaseModel) else None
        checklist, opened = as_checklist(model) if model else load_checklist(cast(Listed, schema)), Record.of(record)
        found = extraction.extract(checklist, lambda questions: self.review(questions, opened, config))
        return extraction.as_model(found, model) if model else found

    async def aextract(
        self, schema: type[BaseModel] | Listed, record: Given, config: RunnableConfig | None = None
    ) -> "Extraction[Any]":
        return await self.scheduler.call(self.extract, schema, record, config)

    def as_tool(  # type: ignore[override]
        self,
        *,
        filter: Conditions = None,
        documents: Sources = None,
        name: str = tool.NAME,
        description: str = tool.DESCRIPTION,
    ) -> "BaseTool":
        """A tool that answers from `documents`, or else the index. The model gives a question and nothing else.

        It gets short cited text back, and the Answer is the message's artifact.
        """
        return tool.build(self, Scope.of(documents, filter, has_index=bool(self._index)), name, description)

    def as_chat(self, *, filter: Conditions = None, documents: Sources = None) -> "Chat":
        """A Runnable from messages to a cited reply, which answers from `documents`, or else the index."""
        from quoth.chains.chat.conversation import Chat

        return Chat(self, Scope.of(documents, filter, has_index=bool(self._index)))

    def cite(self, input: Question, config: RunnableConfig | None = None, **kwargs: Any) -> Cited:
        """The Answer, and the same as short text with numbered sources."""
        return self._cited.invoke(input, self._configured(config, kwargs))

    async def acite(self, input: Question, config: RunnableConfig | None = None, **kwargs: Any) -> Cited:
        return await self._scheduled(self._cited, input, config, kwargs)

    async def ainvoke(self, input: Question, config: RunnableConfig | None = None, **kwargs: Any) -> Answer:
        """Questions that are awaited at the same time share the reader's batches."""
        return await self._scheduled(self._chain, input, config, kwargs)

    def invoke(self, input: Question, config: RunnableConfig | None = None, **kwargs: Any) -> Answer:
        """Like the other calls, it takes the keyword `filter`, and refuses any other."""
        return self._chain.invoke(input, self._configured(config, kwargs))

    def batch(
        self,
        inputs: list[Question],
        config: Configs = None,
        *,
        return_exceptions: bool = False,
        **kwargs: Any,
    ) -> list[Answer]:
        configs = [self._configured(own, kwargs) for own in get_config_list(config, len(inputs))]
        try:
            return self._chain.batch(inputs, configs, return_exceptions=return_exceptions)
        except InputError:
            # LangChain does not say which input was at fault.
            list(self._prepared(inputs, None))
            raise

    async def abatch(
        self,
        inputs: list[Question],
        config: Configs = None,
        *,
        return_exceptions: bool = False,
        **kwargs: Any,
    ) -> list[Answer]:
        batch = partial(self.batch, return_exceptions=return_exceptions, **kwargs)
        return await self.scheduler.call(batch, inputs, config)

    def answer_each(
        self, inputs: Iterable[Question], config: RunnableConfig | None = None, **kwargs: Any
    ) -> Iterator[Answer]:
        """Like `batch`, but answers come in order while later questions are still to be read."""
        return self._each(self._chain, inputs, config, kwargs)

    def with_sources(
        self, inputs: Iterable[Question], config: RunnableConfig | None = None, **kwargs: Any
    ) -> Iterator[Sourced]:
        """Like `answer_each`, and with each answer a function that gives the documents of its evidence."""
        return self._each(self._sourced, inputs, config, kwargs)

    def for_each(self, input: Question, filter: Conditions = None) -> list[Request]:
        """The question once for each of its documents, or of the index's, in the order of their sources."""
        request = self.prepare(input, filter).request
        request = replace(request, is_each=True, history=None)
        directory = self._retrieval.within(request, lambda corpus: corpus.directory)
        records = [directory.record(source, [source]) for source in sorted(directory.numbers)]
        if not request.documents:
            return [replace(request, about=record) for record in records]
        named = [with_source(document, number) for number, document in enumerate(request.documents)]
        return [replace(request, documents=tuple(named[n] for n in directory.parts(record))) for record in records]

    def ask_each(self, input: Question, config: RunnableConfig | None = None, **kwargs: Any) -> Iterator[Answer]:
        """One question to every document. Each answer has its `source`."""
        return self.answer_each(self.for_each(input, filter_of(config, kwargs)), config, **kwargs)

    def _ending_in(self, finish: Callable[[Job], T]) -> Runnable[Any, T]:
        return RunnableSequence(Step(self._route, "route"), *self._steps, Step(finish, "build_answer"), name="Quoth")

    def _configured(self, config: RunnableConfig | None, keywords: Mapping[str, Any]) -> RunnableConfig:
        """The chains are shared with `within`, so each call brings its own `prepare`, and cannot run without it."""
        own, prepare = (
            guarded(config, self.settings.trace_content),
            partial(self.prepare, filter=filter_of(config, keywords)),
        )
        return {**own, "configurable": {**own.get("configurable", {}), _PREPARE: prepare}}

    async def _scheduled(
        self, chain: Runnable[Any, T], input: Question, config: RunnableConfig | None, kwargs: Mapping[str, Any]
    ) -> T:
        job = await self.scheduler.call(self.prepare, input, filter_of(config, kwargs))
        return await self.scheduler.answer(chain, job, self._configured(config, {}))

    def _each(
        self,
        chain: Runnable[Any, T],
        inputs: Iterable[Question],
        config: RunnableConfig | None,
        kwargs: Mapping[str, Any],
    ) -> Iterator[T]:
        def batch(jobs: list[Job]) -> list[T]:
            return chain.batch(jobs, [self._configured(own, {}) for own in get_config_list(config, len(jobs))])

        # Some workers prepare a call, or read its reply, while the others hold the connections.
        workers = (config or {}).get("max_concurrency") or 2 * self.settings.concurrency
        return in_order(batch, self._prepared(inputs, filter_of(config, kwargs)), workers)

    def _prepared(self, inputs: Iterable[Question], filter: Filter | None) -> Iterator[Job]:
        for number, question in enumerate(inputs, 1):
            with at(f"input {number}"):
                job = self.prepare(question, filter)
            yield job

    def models_of(self, answers: Sequence[Answer]) -> list[str]:
        """The models that gave `answers`, for the audit."""
        names: dict[str, None] = {}
        for answer in answers:
            for strategy in {vote.strategy for vote in answer.votes} or {answer.strategy} - {"rule"}:
                names[self.components.model_for(answer, strategy)] = None
        return sorted(names)


def _route(parts: Components, retrieval: Retrieval, question: Question, config: RunnableConfig) -> Job:
    job: Job = config["configurable"][_PREPARE](question)
    if job.request.history is None:
        return job
    from quoth.chains.chat.follow_up import FollowUps

    follow_ups = FollowUps(parts.llm, parts.prompts["follow_up"], retrieval, parts.selector, parts.router)
    return Step[Job, Job](follow_ups.resolve_follow_up).invoke(job, config)


def _with_sources(job: Job) -> Sourced:
    return build_answer(job), lambda: job.request.sources
