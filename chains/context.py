"""What surrounds a question in a chat model's prompt: its checklist's briefing, and the passages of a long record."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from quoth.chains.job import Job
from quoth.config import Settings
from quoth.documents.timeline import Window
from quoth.documents.windows import Passage, entire
from quoth.models.tokens import estimated_tokens
from quoth.prompts import Prompt, PromptLibrary
from quoth.retrievers.gathering import gather
from quoth.retrievers.passages import within_budget
from quoth.retrievers.record import Indexer
from quoth.tools.findings import Finding
from quoth.tools.judge.statements import statements
from quoth.tools.keyphrases.presence import opening

if TYPE_CHECKING:
    from quoth.tools.verdicts.evidence import Finder

# Room for the delimiters of one passage.
PASSAGE_TOKENS = 12


class Context:
    def __init__(
        self,
        settings: Settings | None = None,
        prompt: Prompt | None = None,
        indexer: Indexer | None = None,
        finder: "Finder | None" = None,
    ) -> None:
        self.settings, self._finder = settings or Settings(), finder
        self._prompt = prompt or PromptLibrary()["briefing"]
        self._indexer = indexer or Indexer(self.settings)

    def system(self, job: Job, own: str) -> str:
        brief = job.request.brief
        glossary = "\n".join(f"- {term}: {meaning}" for term, meaning in brief.definitions.items())
        role = brief.role and self._prompt.fill("role", role=brief.role.rstrip("."))
        return "\n\n".join(
            filter(None, [role, own, glossary and self._prompt.fill("definitions", definitions=glossary)])
        )

    def notes(self, job: Job) -> list[str]:
        request, parts = job.request, []
        if window := self._window(job):
            parts.append("look_back" if window.first else "as_of")
        parts += ["silence"] * request.brief.silence_means_no
        parts += ["conflict"] * (request.checklist is not None and job.route.type in ("verdict", "choice"))
        days = {"first": str(window.first), "last": str(window.last)} if window else {}
        return [self._prompt.fill(part, **days) for part in parts]

    def shown(self, job: Job) -> list[Passage]:
        """What a model may see: a note that was written after the period could sway it without being quoted."""
        texts = job.request.texts
        return self._indexer.index(texts).divided(self._until(job))[0] if self._window(job) else entire(texts)

    def bounded(self, job: Job) -> Job:
        """With the later notes set aside. If that is all of them, there is nothing to ask."""
        if job.route.strategy == "reader" or not self._window(job):
            return job
        inside, later = self._indexer.index(job.request.texts).divided(self._until(job))
        job = replace(job, skipped=tuple(later))
        return job if inside else replace(job, finding=Finding(reason="unsure"), is_done=True)

    def whole(self, job: Job, room: int) -> tuple[Passage, ...]:
        """All that may be shown of the record, or nothing if it does not fit."""
        passages, texts = self.shown(job), job.request.texts
        # No token has more than 16 characters, so a long record need not be measured.
        if sum(end - start for _, (start, end) in passages) > 16 * room:
            return ()
        return tuple(passages) if sum(estimated_tokens(p.of(texts)) + PASSAGE_TOKENS for p in passages) <= room else ()

    def gather(self, jobs: Sequence[Job], room: int) -> tuple[Passage, ...]:
        """The passages of one record that bear most on the questions of `jobs`."""
        request = jobs[0].request
        if request.checklist is None and jobs[0].route.type not in ("verdict", "choice"):
            wanted = opening(request.texts) if jobs[0].half else request.question
            shown = self.shown(jobs[0])
            return tuple(within_budget(wanted, request.texts, shown, estimated_tokens, room, PASSAGE_TOKENS))
        if request.checklist is not None:
            room = min(room, self.settings.passage_tokens * len(jobs))
        index = self._indexer.index(request.texts)
        searches = []
        for job in jobs:
            brief, window = job.request.brief, self._window(job)
            # If nothing is dated within the period, the model can at least see that.
            allowed = index.within(window if window and index.divided(window)[0] else self._until(job))
            if self._finder and job.query.options and not isinstance(own := self._finder.locate(job.query, brief), str):
                searches.append(own.hits())
            searches += [
                index.search(p.text, brief.widened(p.terms), allowed) for p in statements(job.query.topic, brief)
            ]
        return tuple(
            gather(index, searches, index.within(self._until(jobs[0])), estimated_tokens, room, PASSAGE_TOKENS)
        )

    def _until(self, job: Job) -> Window | None:
        return (window := self._window(job)) and window._replace(first=None)

    def _window(self, job: Job) -> Window | None:
        return Window.of(self.settings.as_of, job.request.brief.look_back)
