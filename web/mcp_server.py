"""Quoth as a server of the Model Context Protocol."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import count
from typing import Annotated, Any

from langchain_core.runnables import RunnableConfig
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import BaseModel, Field

import quoth
from quoth.answers import Answer, QuestionType
from quoth.chains.chat.tool import DESCRIPTION
from quoth.chains.chat.watching import STEPS, watched
from quoth.errors import InputError, QuothError, unknown
from quoth.retrievers.index.index import UNFINISHED, Match
from quoth.reviews import Review
from quoth.web.roots import Roots
from quoth.web.service import Service
from quoth.wording import doubt, outcome, words_for

_MOST_LISTED, _MOST_MATCHES = 500, 50
_PATHS = "Files or folders, as list_files gives them."
_HISTORY = "For a follow-up, the earlier messages: the user's as texts, or each with its role and content."


class CitedAnswer(Answer):
    """Many hosts show their model the structured result alone."""

    text: str = Field(description="The answer in words, with its sources and any doubt.")
    needs_review: str | None = Field(description="Why it must not be passed on as sure; null if there is no doubt.")


class StrictServer(MCPServer[Any]):
    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        """The library would ignore an argument such as `filter`."""
        for tool in await self.list_tools():
            if tool.name == name and (strange := sorted(arguments.keys() - tool.input_schema["properties"].keys())):
                raise ToolError(unknown("argument", strange[0], tool.input_schema["properties"]))
        return await super().call_tool(name, arguments, context)


class Matches(BaseModel):
    matches: list[Match]
    warnings: list[str]


class Files(BaseModel):
    files: list[str]
    not_shown: int


def create_server(service: Service, roots: Roots) -> MCPServer[Any]:
    """It has only the tools that its index and folders can serve."""
    qa, server = service.qa, StrictServer("quoth", version=quoth.__version__, log_level="WARNING")

    async def ask(
        question: str,
        context: Context[Any, Any],
        paths: Annotated[list[str], Field(description=f"{_PATHS} With none, the whole collection answers.")] = [],  # noqa: B006
        type: Annotated[QuestionType | None, Field(description="Inferred if left out.")] = None,
        choices: Annotated[list[str] | None, Field(description="Options to pick from.")] = None,
        history: Annotated[list[str | dict[str, str]], Field(description=_HISTORY)] = [],  # noqa: B006
    ) -> Annotated[CallToolResult, CitedAnswer]:
        async with _call(context) as config:
            asked: dict[str, Any] = {"question": question, "type": type, "choices": choices, "history": history}
            if paths or not qa.settings.index:
                asked["documents"] = await qa.scheduler.call(roots.documents, paths)
            answer, text = await qa.acite(asked, config)
        cited = CitedAnswer(**dict(answer), text=text, needs_review=doubt(answer, qa.settings.min_confidence))
        return _result(text, cited, failed=answer.status == "failed")

    async def search(
        query: str, context: Context[Any, Any], k: Annotated[int, Field(ge=1, le=_MOST_MATCHES)] = 5
    ) -> Matches:
        async with _call(context):
            found = await service.search(query, k)
        return Matches(matches=found.matches(), warnings=[UNFINISHED] * found.is_unfinished)

    async def review(
        checklist: str,
        context: Context[Any, Any],
        paths: Annotated[list[str], Field(description=f"{_PATHS} Together they are one record.")] = [],  # noqa: B006
        text: Annotated[str | None, Field(description="The record's own text, in place of paths.")] = None,
    ) -> Annotated[CallToolResult, Review]:
        async with _call(context) as config:
            if bool(paths) == bool(text):
                raise InputError("give the record as `paths` or as `text`.")
            chosen = service.checklist(checklist)
            done = await qa.areview(chosen, text or await qa.scheduler.call(roots.documents, paths), config)
        return _result(_summary(done), done, failed=any(answer.status == "failed" for answer in done.answers))

    def list_files(containing: Annotated[str, Field(description="Only paths with this in them.")] = "") -> Files:
        found = [file for file in roots.files() if containing.lower() in file.lower()]
        return Files(files=found[:_MOST_LISTED], not_shown=max(len(found) - _MOST_LISTED, 0))

    offered = "; ".join(f"{one.name} ({one.description})" for one in service.checklists.values())
    for tool, description, is_served in (
        (ask, DESCRIPTION, True),
        (search, "Find the passages of the collection that best match a query.", qa.settings.index),
        (review, f"Put a checklist to a record. A person makes the decision. The checklists: {offered}", True),
        (list_files, "List the files that may be read.", roots.paths),
    ):
        if is_served:
            server.add_tool(tool, description=description, annotations=ToolAnnotations(read_only_hint=True))
    return server


@asynccontextmanager
async def _call(context: Context[Any, Any]) -> AsyncIterator[RunnableConfig]:
    """A config that reports each step as progress. Bad input is told to the client."""
    loop, done = asyncio.get_running_loop(), count(1)

    async def report(step: str) -> None:
        await context.report_progress(next(done), message=STEPS[step])

    try:
        yield watched(None, lambda step: asyncio.run_coroutine_threadsafe(report(step), loop))
    except QuothError as error:
        raise ToolError(str(error)) from error


def _result(text: str, whole: BaseModel, *, failed: bool) -> CallToolResult:
    content = TextContent(type="text", text=text)
    return CallToolResult(content=[content], structured_content=whole.model_dump(mode="json"), is_error=failed)


def _summary(review: Review) -> str:
    lines = [f"Decision: {words_for(review.decision)}"] if review.decision else []
    for answer in review.answers:
        cause, best = review.needs_review.get(str(answer.id)), answer.evidence[: len(answer.values)]
        notes = [*(f'"{piece.text[:300]}"' for piece in best), *[f"(needs review: {cause})"] * bool(cause)]
        lines.append(" ".join(" ".join(["-", answer.question, outcome(answer), *notes]).split()))
    return "\n".join([*lines, *(f"Not read: {warning}" for warning in review.warnings)])
