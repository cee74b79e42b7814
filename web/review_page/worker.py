"""Has the models answer the records' questions in the background, and stores each answer as it comes."""

import asyncio
import logging
import secrets
from collections.abc import Callable, Mapping
from contextvars import Context
from dataclasses import replace

from quoth.answers import Answer
from quoth.chains import review
from quoth.chains.job import Job
from quoth.chains.quoth import Quoth
from quoth.chains.scheduler import grouped
from quoth.checklists import Checklist, Item
from quoth.documents import Record
from quoth.errors import InputError, QuothError
from quoth.web.review_page import edits, labels
from quoth.web.review_page.files import Recent
from quoth.web.review_page.queue import Queue
from quoth.web.review_page.store import Originals, ReviewStore
from quoth.web.review_page.stored_review import NotFoundError, StoredReview, failed

_RECORDS_AT_ONCE = 2


class ReviewWorker:
    def __init__(self, qa: Quoth, store: ReviewStore) -> None:
        self.qa, self.store = qa, store
        self._running: dict[str, asyncio.Task[None]] = {}
        self.recent = Recent(store)
        self._stale: set[str] = set()
        # Those of the running whose turn has come.
        self._active: set[str] = set()
        self._turns = asyncio.Semaphore(_RECORDS_AT_ONCE)

    def is_running(self, id: str) -> bool:
        return id in self._running

    @property
    def load(self) -> int:
        return len(self._running)

    def queue(self) -> Queue:
        return Queue(self.store, self._active.copy(), self._running.copy())

    def open(
        self, record: Record, originals: Originals, checklist: Checklist | None, question: str | None
    ) -> StoredReview:
        audit = review.audit_of(checklist or Checklist("", ()), record, self.qa.settings, "")
        threshold, unread = self.qa.settings.min_confidence, review.unread_of(record)
        stored = StoredReview(
            id=secrets.token_hex(8), name=record.name, min_confidence=threshold, unread=unread, audit=audit
        )
        if checklist:
            stored.checklist_name, stored.checklist_text = checklist.name, checklist.text
        if question:
            stored.typed.append(edits.typed(stored, self.qa, question))
        if not stored.checklist.questions:
            raise InputError("pick a checklist or type a question.")
        review.prepared(stored.checklist, record, self.qa.prepare)
        self.store.add(stored, record.documents, originals)
        return stored

    async def change(self, id: str, how: Callable[[StoredReview], None]) -> StoredReview:
        """It is stored before this returns. Then whatever has come to be due is asked."""

        def changed() -> StoredReview:
            with self.store.changing(id) as stored:
                how(stored)
            return stored

        stored = await self.qa.scheduler.call(changed)
        if stored.due(set(stored.answers)):
            self.start(id)
        return stored

    def start(self, id: str) -> None:
        self._stale.add(id)
        if id not in self._running:
            self._running[id] = asyncio.create_task(self._run(id), context=Context())

    def stop(self, id: str) -> None:
        if task := self._running.pop(id, None):
            task.cancel()
        self._stale.discard(id)
        self.recent.forget()

    async def finish(self) -> None:
        await asyncio.gather(*self._running.values(), return_exceptions=True)

    async def _run(self, id: str) -> None:
        tried: set[str] = set()
        try:
            async with self._turns:
                self._active.add(id)
                while id in self._stale:
                    self._stale.discard(id)
                    items, jobs = await self.qa.scheduler.call(self._due, id, tried)
                    tried |= items.keys()
                    await asyncio.gather(*(self._ask(id, [jobs[n] for n in own], items) for own in grouped(jobs, 1)))
                    self._stale |= {id} if jobs else set()
        except NotFoundError:
            pass
        except QuothError as error:
            logging.getLogger("quoth").error("The review of record %s stopped: %s", id, type(error).__name__)
        finally:
            self._running.pop(id, None)
            self._active.discard(id)

    def _due(self, id: str, tried: set[str]) -> tuple[dict[str, Item], list[Job]]:
        stored, settings = self.store.get(id), self.qa.settings
        if not (items := stored.due(tried)):
            return {}, []
        shows = settings.corrections_as_examples and self.qa.has_llm
        examples = labels.demonstrations(self.store, stored, items, settings.example_count) if shows else {}
        jobs = review.prepared(
            replace(stored.checklist, questions=tuple(items)),
            Record(stored.name, tuple(self.recent.documents(id)), ()),
            lambda request: self.qa.prepare(replace(request, examples=examples.get(str(request.id), ()))),
        )
        return {item.id: item for item in items}, list(jobs.values())

    async def _ask(self, id: str, jobs: list[Job], items: Mapping[str, Item]) -> None:
        try:
            answers = await self.qa.abatch([*jobs]) if jobs[1:] else [await self.qa.ainvoke(jobs[0])]
            models = self.qa.models_of(answers)
        except Exception as error:  # nobody waits for this task, so its failure is shown with the question
            cause = str(error) if isinstance(error, QuothError) else f"Quoth failed with {type(error).__name__}."
            answers, models = [failed(items[str(job.request.id)], cause) for job in jobs], []
        await self.qa.scheduler.call(self._keep, id, answers, models)

    def _keep(self, id: str, answers: list[Answer], models: list[str]) -> None:
        with self.store.changing(id) as stored:
            ids = {item.id for item in stored.checklist.questions}
            stored.answers |= {str(answer.id): answer for answer in answers if answer.id in ids}
            stored.audit.model = ", ".join(sorted({*stored.audit.model.split(", "), *models} - {""}))
