"""Open the port, and serve until a signal comes."""

import ipaddress
import signal
import socket

import uvicorn
from fastapi import FastAPI

from quoth.config import Settings
from quoth.errors import ConfigError, cause_of

_SHORTEST_TOKEN = 16


def bound(host: str, port: int, token: str | None, settings: Settings) -> socket.socket:
    """Not yet listening. Refuses to be reachable from other machines without a token."""
    if token and not (token.isascii() and token.isprintable() and " " not in token and len(token) >= _SHORTEST_TOKEN):
        raise ConfigError(f"the token must be {_SHORTEST_TOKEN} or more ASCII characters, with no space.")
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not token and (settings.server_hosts or not ipaddress.ip_address(address[0]).is_loopback):
            cause = "server_hosts is for other machines" if settings.server_hosts else f"{host} is open to others"
            raise ConfigError(f"{cause}, which needs a token; set QUOTH_TOKEN to a long random text.")
        listener = socket.socket(family, kind, protocol)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except (OSError, UnicodeError) as error:
        raise ConfigError(f"cannot listen on {host}, port {port}: {cause_of(error)}.") from error
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def serve(app: FastAPI, listener: socket.socket) -> None:
    """After SIGTERM or Ctrl-C it takes no new request, and returns when the others are done."""
    # uvicorn raises the signal again when it has finished, which would make a clean stop look like a failure.
    signal.signal(signal.SIGTERM, lambda *_: None)
    # Its access log would hold paths and queries, which are the client's text.
    config = uvicorn.Config(app, access_log=False, log_level="warning", server_header=False, ws="none")

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            app.state.closing.set()
            await super().shutdown(sockets)

    Server(config).run([listener])
