"""What a tool or a chat needs of Quoth."""

from typing import Any, Protocol, runtime_checkable

from langchain_core.runnables import RunnableConfig

from quoth.chains.chat.citations import Cited
from quoth.chains.job import Job
from quoth.chains.scheduler import Scheduler
from quoth.config import Settings
from quoth.retrievers.index.index import Conditions


@runtime_checkable
class Answerer(Protocol):
    settings: Settings

    @property
    def scheduler(self) -> Scheduler: ...

    def prepare(self, question: Any, filter: Conditions = None) -> Job: ...

    def cite(self, input: Any, config: RunnableConfig | None = None) -> Cited: ...

    async def acite(self, input: Any, config: RunnableConfig | None = None) -> Cited: ...
