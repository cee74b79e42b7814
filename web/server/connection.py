"""One client's side of a request: it may stall, or leave before its answer."""

import asyncio
from collections.abc import Awaitable
from typing import Any, TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import Message, Receive, Send

T = TypeVar("T")
# In seconds: how long a client may send or take nothing, and how long at all once the server is closing.
PATIENCE, GRACE = 30.0, 2.0


class Connection:
    def __init__(self, receive: Receive, send: Send, closing: asyncio.Event) -> None:
        self._receive, self._send, self._closing = receive, send, closing
        self._has_arrived, self._is_answered = asyncio.Event(), False
        self._last_moment: float | None = None

    async def receive(self) -> Message:
        if self._has_arrived.is_set():
            return await self._departure()
        try:
            message = await self._patiently(self._receive())
        except TimeoutError:
            raise HTTPException(408, "the request's body did not arrive in time.", {"Connection": "close"}) from None
        if not message.get("more_body"):
            self._has_arrived.set()
        return message

    async def send(self, message: Message) -> None:
        self._is_answered = message["type"] == "http.response.body" and not message.get("more_body")
        self._last_moment = None
        try:
            await self._patiently(self._send(message))
        except TimeoutError:
            raise ClientDisconnect from None

    async def while_awaited(self, work: Awaitable[None]) -> None:
        """Run `work`, and cancel it if the client leaves before its answer."""
        task, leaving = asyncio.ensure_future(work), asyncio.create_task(self._departure())
        try:
            await asyncio.wait([task, leaving], return_when=asyncio.FIRST_COMPLETED)
            if task.done() or self._is_answered:
                await task
        finally:
            task.cancel()
            leaving.cancel()

    async def _departure(self) -> Message:
        await self._has_arrived.wait()
        return await self._receive()

    async def _patiently(self, step: Awaitable[T]) -> T:
        task, closing = asyncio.ensure_future(step), asyncio.create_task(self._closing.wait())
        waited: list[asyncio.Future[Any]] = [task, closing]
        try:
            await asyncio.wait(waited, timeout=PATIENCE, return_when=asyncio.FIRST_COMPLETED)
            if task.done():
                return task.result()
            if not self._closing.is_set():
                raise TimeoutError
            self._last_moment = self._last_moment or asyncio.get_running_loop().time() + GRACE
            async with asyncio.timeout_at(self._last_moment):
                return await task
        finally:
            task.cancel()
            closing.cancel()
