"""What surrounds a question in a chat model's prompt: its checklist's briefing, and the passages of a long record."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from quoth.chains.job import Job
from quoth.config import Settings
from quoth.documents.timeline import Window
from quoth.documents.windows import Passage, entire
from quoth.models.chat import estimated_tokens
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

    def whole(self, job: Job, room: int) -> tuple[Passage, ...]:
        """All of the record, or nothing if it does not fit."""
        texts = job.request.texts
        # No token has more than 16 characters, so a long record need not be measured.
        if sum(map(len, texts)) > 16 * room or sum(estimated_tokens(text) + PASSAGE_TOKENS for text in texts) > room:
            return ()
        return tuple(entire(texts))

    def gather(self, jobs: Sequence[Job], room: int) -> tuple[Passage, ...]:
        """The passages of one record that bear most on the questions of `jobs`."""
        request = jobs[0].request
        if request.checklist is None and jobs[0].route.type not in ("verdict", "choice"):
            wanted = opening(request.texts) if jobs[0].half else request.question
            return tuple(within_budget(wanted, request.texts, estimated_tokens, room, PASSAGE_TOKENS))
        if request.checklist is not None:
            room = min(room, self.settings.passage_tokens * len(jobs))
        index = self._indexer.index(request.texts)
        searches = []
        for job in jobs:
            brief, window = job.request.brief, self._window(job)
            # If nothing is dated within the period, the model can at least see that.
            allowed = index.within(window if window and index.divided(window)[0] else None)
            if self._finder and job.query.options and not isinstance(own := self._finder.locate(job.query, brief), str):
                searches.append(own.hits())
            searches += [
                index.search(p.text, brief.widened(p.terms), allowed) for p in statements(job.query.topic, brief)
            ]
        return tuple(gather(index, searches, estimated_tokens, room, PASSAGE_TOKENS))

    def dated(self, job: Job) -> Job:
        """Withhold an answer whose quotes all lie outside the period, and flag one that none places in it."""
        finding, window = job.finding, self._window(job)
        if not window or finding.values in ((), ("no",), ("not_applicable",)):
            return job
        index = self._indexer.index(job.request.texts)
        placed = {index.timeline.is_within(u, window) for quote in finding.quoted for u in index.overlapping(quote)}
        if placed == {False}:
            warning = (
                f"The model answered {'; '.join(finding.values)}, from passages dated outside the period {window}."
            )
            return replace(job, finding=Finding(reason="unsure", quoted=finding.quoted, warnings=(warning,)))
        return replace(job, finding=finding.undated(window)) if window.first and True not in placed else job

    def _window(self, job: Job) -> Window | None:
        return Window.of(self.settings.as_of, job.request.brief.look_back)
