"""What surrounds a question in a chat model's prompt: its checklist's briefing, and the passages of a long record."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from quoth.chains.job import Job
from quoth.documents.windows import Passage
from quoth.models.tokens import estimated_tokens
from quoth.prompts import Prompt
from quoth.retrievers.selection import Budget, Selection, Selector
from quoth.tools.findings import Finding
from quoth.tools.judge.statements import statements
from quoth.tools.keyphrases.presence import opening

if TYPE_CHECKING:
    from quoth.tools.judge.learned.evidence import Finder

# Room for the delimiters of one passage.
PASSAGE_TOKENS = 12


class Context:
    def __init__(self, selector: Selector, prompt: Prompt, finder: "Finder | None" = None) -> None:
        self.settings, self._selector, self._prompt, self._finder = selector.settings, selector, prompt, finder

    def system(self, job: Job, own: str) -> str:
        brief = job.request.brief
        glossary = "\n".join(f"- {term}: {meaning}" for term, meaning in brief.definitions.items())
        role = brief.role and self._prompt.fill("role", role=brief.role.rstrip("."))
        return "\n\n".join(
            filter(None, [role, own, glossary and self._prompt.fill("definitions", definitions=glossary)])
        )

    def notes(self, job: Job) -> list[str]:
        request, parts = job.request, []
        if window := self._selection(job).period:
            parts.append("look_back" if window.first else "as_of")
        parts += ["silence"] * request.brief.silence_means_no
        parts += ["conflict"] * (request.checklist is not None and job.route.type in ("verdict", "choice"))
        days = {"first": str(window.first), "last": str(window.last)} if window else {}
        return [self._prompt.fill(part, **days) for part in parts]

    def shown(self, job: Job) -> list[Passage]:
        """What a model may see: a note that was written after the period could sway it without being quoted."""
        return self._selection(job).until.inside

    def bounded(self, job: Job) -> Job:
        """With the later notes set aside. If that is all of them, there is nothing to ask."""
        shown = self._selection(job).until
        if job.route.strategy == "reader" or not shown.period:
            return job
        job = replace(job, skipped=shown.outside)
        return job if shown.inside else replace(job, finding=Finding(reason="unsure"), is_done=True)

    def whole(self, job: Job, room: int) -> tuple[Passage, ...]:
        """All that may be shown of the record, or nothing if it does not fit."""
        shown = self._selection(job).until
        return tuple(shown.inside) if shown.fits(_budget(room)) else ()

    def gather(self, jobs: Sequence[Job], room: int) -> tuple[Passage, ...]:
        """The passages of one record that bear most on the questions of `jobs`."""
        request, shown = jobs[0].request, self._selection(jobs[0]).until
        if request.checklist is None and jobs[0].route.type not in ("verdict", "choice"):
            return tuple(
                shown.best_windows(opening(request.texts) if jobs[0].half else request.question, _budget(room))
            )
        if request.checklist is not None:
            room = min(room, self.settings.passage_tokens * len(jobs))
        searches = []
        for job in jobs:
            brief, own = job.request.brief, self._selection(job)
            # If nothing is dated within the period, the model can at least see that.
            own = own if own.inside else own.until
            if (
                self._finder
                and job.query.options
                and not isinstance(found := self._finder.locate(job.query, brief), str)
            ):
                searches.append(found.hits())
            searches += [
                own.search(part.text, brief.widened(part.terms)) for part in statements(job.query.topic, brief)
            ]
        return tuple(shown.best_sentences(searches, _budget(room)))

    def _selection(self, job: Job) -> Selection:
        return self._selector.select(job.request.texts, job.request.brief.look_back)


def _budget(room: int) -> Budget:
    return Budget(estimated_tokens, room, PASSAGE_TOKENS)
