"""Put the questions of `quoth ask`, and print each answer as it comes."""

import json as jsonlib
import sys
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import typer
from langchain_core.documents import Document

from quoth import Answer, Quoth
from quoth.chains.request import Request
from quoth.cli import outputs, terminal
from quoth.cli.batch import BatchFile
from quoth.cli.results import Results, Task
from quoth.cli.trace import printing
from quoth.errors import InputError
from quoth.progress import counted
from quoth.wording import doubt, printable


class Asking:
    """Only a report makes it keep the answers."""

    def __init__(self, qa: Quoth, *, json: bool, html: Path | None, trace: bool) -> None:
        self._qa, self._json, self._html, self._config = qa, json, html, printing(trace)
        self._asked: list[tuple[Answer, Sequence[Document]]] = []
        self._savings, self._counts = terminal.Savings(), Counter[str]()

    def one(self, request: Request) -> Iterator[Answer]:
        [(answer, sources)] = self._qa.with_sources([request], self._config)
        if not self._json:
            terminal.print_answer(answer, [document.page_content for document in sources()])
        yield self._noted(answer, "", sources() if self._html else (), as_json=self._json)

    def batch(self, requests: Sequence[Request]) -> Iterator[Answer]:
        found = counted(self._qa.with_sources(requests, self._config), len(requests), "Answering")
        for row, (answer, sources) in enumerate(found, 1):
            yield self._noted(answer, f"question {row}: ", sources() if self._html else ())

    def each(self, requests: Sequence[Request]) -> Iterator[Answer]:
        from quoth.cli.each import print_each

        if not requests:
            raise InputError("there is no document to ask, or none that the filter allows.")
        answers = []
        for answer, sources in counted(self._qa.with_sources(requests, self._config), len(requests), "Answering"):
            prefix = f"{printable(str(answer.source))}: "
            answers += [] if self._json else [answer]
            yield self._noted(answer, prefix, sources() if self._html else (), as_json=self._json)
        if answers:
            print_each(answers)

    def resumed(self, rows: BatchFile, stored: Results) -> Iterator[Answer]:
        """In the rows' order. A row that cannot be asked is reported, and one that failed is not kept."""
        waiting: deque[tuple[int, Task, InputError | bool]] = deque()

        def due() -> Iterator[Request]:
            for number, row in enumerate(rows.rows, 1):
                task = rows.task(row)
                try:
                    request = None if stored.get(task) else rows.request(row)
                except InputError as error:
                    waiting.append((number, task, error))
                else:
                    waiting.append((number, task, request is None))
                    yield from [request] if request else []

        def in_order() -> Iterator[Answer | None]:
            for answer in chain(self._qa.answer_each(due(), self._config), [None]):
                while waiting and waiting[0][2]:
                    number, task, state = waiting.popleft()
                    if isinstance(state, InputError):
                        self._counts.update(["refused", "failed"])
                        print(f"quoth: {printable(str(state))}", file=sys.stderr)
                        own = {"row": number, "id": rows.rows[number - 1].fields.get("id")}
                        print(jsonlib.dumps(own | {"status": "failed", "error": str(state)}), flush=True)
                        yield None
                    else:
                        yield self._noted(Answer.model_validate(stored.get(task)), f"question {number}: ")
                if answer:
                    number, task, _ = waiting.popleft()
                    if answer.status != "failed":
                        stored.put(task, answer.model_dump(mode="json"))
                    yield self._noted(answer, f"question {number}: ")

        return filter(None, counted(in_order(), len(rows.rows), "Answering"))

    def exit(self, *, is_many: bool) -> typer.Exit:
        if is_many and self._qa.has_llm and self._qa.settings.cascade:
            self._savings.print()
        if self._html:
            from quoth.web.report import answers_html

            outputs.write(self._html, answers_html(self._asked))
        if is_many:
            parts = (f"{self._counts[kind]:,} {kind}" for kind in ("answered", "to review", "failed"))
            print(f"Questions: {', '.join(parts)}.", file=sys.stderr)
        return typer.Exit(2 if self._counts["refused"] else int(bool(self._counts["failed"])))

    def _noted(self, answer: Answer, prefix: str, sources: Sequence[Document] = (), *, as_json: bool = True) -> Answer:
        if as_json:
            terminal.print_json(answer)
        terminal.print_notes(answer, prefix)
        is_open = doubt(answer, self._qa.settings.min_confidence)
        self._counts["failed" if answer.status == "failed" else "to review" if is_open else "answered"] += 1
        self._savings.add([answer])
        self._asked += [(answer, sources)] if self._html else []
        return answer
