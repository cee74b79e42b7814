"""The server's routes, put together behind the gate."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException

import quoth
from quoth.errors import QuothError
from quoth.scratch import sweep
from quoth.web.desk import routes as desk_routes
from quoth.web.desk.casebook import Casebook
from quoth.web.desk.desk import Desk
from quoth.web.offer import Offer
from quoth.web.server import answering, completions
from quoth.web.server.gate import Gate, origins_of
from quoth.web.server.problems import Problem, explained

_WEB = Path(__file__).parents[1]
_FILES = {file.name: file for file in (_WEB / "report.css", *(_WEB / "desk" / "page").iterdir())}
_POLICY = {"Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"}
_PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "The request is at fault, or with 424, a failure will not pass."},
    502: {"model": Problem, "description": "The chat model, the index or the corrections failed for now."},
    503: {"model": Problem, "description": "The queue is full; see Retry-After."},
}


def create_app(offer: Offer, token: str | None = None) -> FastAPI:
    settings = offer.qa.settings
    sweep(settings.cache_dir)
    desk = Desk(offer.qa, Casebook(settings.corrections, offer.qa.filter))

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        await desk.finish()

    app = FastAPIOffline(
        redoc_url=None,
        title="Quoth",
        version=quoth.__version__,
        description=quoth.__doc__,
        lifespan=lifespan,
        exception_handlers=dict.fromkeys((QuothError, HTTPException, RequestValidationError), explained),
        swagger_ui_parameters={"validatorUrl": None},
    )
    # The gate checks the token. This tells the description, and its page, that there is one.
    secured = [Depends(HTTPBearer(auto_error=False))] if token else []
    for router in (answering.routes(offer), completions.routes(offer), desk_routes.routes(offer, desk)):
        app.include_router(router, prefix="/v1", responses=_PROBLEMS, dependencies=secured)

    @app.get("/health", tags=["Answers"])
    async def health() -> dict[str, str]:
        return {"status": "ok", "version": quoth.__version__}

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_FILES["page.html"], headers=_POLICY)

    @app.get("/page/{name}", include_in_schema=False)
    async def part(name: str) -> Response:
        if name not in _FILES:
            raise HTTPException(404)
        return FileResponse(_FILES[name], headers=_POLICY)

    app.state.closing = asyncio.Event()
    app.add_middleware(Gate, settings=settings, token=token, background=lambda: desk.load, closing=app.state.closing)
    if origins := origins_of(settings):
        allowed = {"allow_methods": ["*"], "allow_headers": ["*"], "expose_headers": ["Retry-After"]}
        app.add_middleware(CORSMiddleware, allow_origins=origins, **allowed)  # type: ignore[arg-type]
    return app
