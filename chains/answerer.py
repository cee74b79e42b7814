"""What a tool or a chat needs of Quoth."""

from typing import Any, Protocol, runtime_checkable

from langchain_core.runnables import RunnableConfig

from quoth.chains.citations import Cited
from quoth.chains.dispatch import Dispatcher
from quoth.chains.job import Job
from quoth.config import Settings
from quoth.retrievers.index.index import Conditions


@runtime_checkable
class Answerer(Protocol):
    settings: Settings

    @property
    def dispatcher(self) -> Dispatcher: ...

    def prepare(self, question: Any, filter: Conditions = None) -> Job: ...

    def cite(self, input: Any, config: RunnableConfig | None = None) -> Cited: ...

    async def acite(self, input: Any, config: RunnableConfig | None = None) -> Cited: ...
