"""What every request passes first: who may ask, how much, and a line in the log that holds none of its text."""

import asyncio
import hmac
import ipaddress
import logging
import re
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass

from fastapi import Response
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from quoth.config import Settings
from quoth.web.server.connection import Connection
from quoth.web.server.problems import RETRY, problem

logger = logging.getLogger("quoth.server")
_HOST = re.compile(r"(?:\[(?P<six>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::\d+)?")
_HEADERS = {"X-Content-Type-Options": "nosniff", "Cache-Control": "no-store", "X-Frame-Options": "DENY"}
_FULL = "the queue is full; try again shortly."
_ANSWERING = ("/v1/ask", "/v1/review", "/v1/search", "/v1/chat/completions")
# A person's correction is never refused for a full queue.
_QUEUED = (*_ANSWERING, "/v1/records")


@dataclass
class Gate:
    """`background` counts the work that goes on after its request was answered. `closing` is set at shutdown."""

    app: ASGIApp
    settings: Settings
    token: str | None
    background: Callable[[], int]
    closing: asyncio.Event
    admitted: int = 0
    # The bytes of the bodies that are held.
    arriving: int = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        began, status, limit = time.monotonic(), None, self.settings.server_megabytes * 1e6
        route = scope["path"] if scope["method"] == "POST" else ""
        is_queued, is_admitted, received = route in _QUEUED, False, 0
        connection = Connection(receive, send, self.closing)

        async def counting() -> Message:
            """A request takes its place in the queue only when all of it is here, so a slow one holds up no other."""
            nonlocal received, is_admitted
            message = await connection.receive()
            size = len(message.get("body", b""))
            received, self.arriving = received + size, self.arriving + size
            if received > limit:
                raise HTTPException(413, self._too_large)
            if is_queued and not is_admitted:
                is_whole = message["type"] == "http.request" and not message.get("more_body")
                if self._is_full() if is_whole else self.arriving > limit * self.settings.server_queue:
                    raise HTTPException(503, _FULL, RETRY)
                self.admitted += (is_admitted := is_whole)
            return message

        async def marking(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message).update(_HEADERS)
            await connection.send(message)

        refusal = self._refusal(scope, Headers(scope=scope), limit, is_queued)
        try:
            work = (refusal or self.app)(scope, counting, marking)
            # What stores something is finished, whether or not its client waits.
            await (connection.while_awaited(work) if route in _ANSWERING else work)
        except ClientDisconnect:
            pass
        except Exception as error:  # its message may quote a document, so only its frames are logged
            logger.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
            if not status:
                await problem(500, "Quoth failed; the server's log says where.")(scope, receive, marking)
        finally:
            self.admitted, self.arriving = self.admitted - is_admitted, self.arriving - received
            pattern = f"{scope['method']} {scope['route'].path}" if "route" in scope else "(no route)"
            logger.info("%s %s %.0f ms", pattern, status or "left", 1000 * (time.monotonic() - began))

    @property
    def _too_large(self) -> str:
        return f"the request is larger than the limit of {self.settings.server_megabytes:g} MB (server_megabytes)."

    def _refusal(self, scope: Scope, headers: Headers, limit: float, is_queued: bool) -> Response | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin", "").lower()
        if not self._is_own(host):
            return problem(403, "this Host is not served; add its name to the setting server_hosts.")
        if origin and origin not in (f"http://{host}", f"https://{host}", *origins_of(self.settings)):
            return problem(403, "pages of this Origin may not call; add it to the setting server_origins.")
        # The page, its files, the description and /health hold nobody's text.
        if self.token and scope["path"].startswith("/v1") and scope["method"] != "OPTIONS":
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(given.strip().encode(), self.token.encode()):
                return problem(401, "send the token, as Authorization: Bearer TOKEN.", {"WWW-Authenticate": "Bearer"})
        if int(headers.get("content-length", 0)) > limit:
            return problem(413, self._too_large)
        return problem(503, _FULL, RETRY) if is_queued and self._is_full() else None

    def _is_full(self) -> bool:
        return self.admitted + self.background() >= self.settings.server_queue

    def _is_own(self, host: str) -> bool:
        """Another site can point a name of its own at this machine, but not a number."""
        if not (parts := _HOST.fullmatch(host)):
            return False
        name = parts["six"] or parts["name"]
        try:
            return ipaddress.ip_address(name).is_loopback or bool(self.token)
        except ValueError:
            return name in ("localhost", *map(str.lower, self.settings.server_hosts))


def origins_of(settings: Settings) -> list[str]:
    return [origin.lower().rstrip("/") for origin in settings.server_origins]
