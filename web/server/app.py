"""The server's routes, put together behind the gate."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException

import quoth
from quoth.errors import QuothError
from quoth.scratch import sweep
from quoth.web.review_page import queue_routes, routes, text_routes
from quoth.web.review_page.store import ReviewStore
from quoth.web.review_page.worker import ReviewWorker
from quoth.web.server import answering, completions
from quoth.web.server.gate import Gate, origins_of
from quoth.web.server.problems import Problem, explained
from quoth.web.service import Service

_WEB = Path(__file__).parents[1]
_FILES = {file.name: file for file in (_WEB / "report.css", *(_WEB / "review_page" / "page").iterdir())}
_POLICY = {"Content-Security-Policy": "default-src 'self'; img-src data: blob:; base-uri 'none'; form-action 'none'"}
_PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "The request is at fault, or with 424, a failure will not pass."},
    502: {"model": Problem, "description": "The chat model, the index or the corrections failed for now."},
    503: {"model": Problem, "description": "The queue is full; see Retry-After."},
}
# These hold nobody's text, and need no token.
_public = APIRouter()


@_public.get("/health", tags=["Answers"])
async def health() -> dict[str, str]:
    return {"status": "ok", "version": quoth.__version__}


@_public.get("/", include_in_schema=False)
async def page() -> Response:
    return FileResponse(_FILES["page.html"], headers=_POLICY)


@_public.get("/page/{name}", include_in_schema=False)
async def part(name: str) -> Response:
    if name not in _FILES:
        raise HTTPException(404)
    return FileResponse(_FILES[name], headers=_POLICY)


@_public.get("/docs", include_in_schema=False)
async def description(request: Request) -> Response:
    """In place of FastAPIOffline's own, which is a closure over the app."""
    root = request.scope.get("root_path", "")
    return get_swagger_ui_html(
        openapi_url=f"{root}/openapi.json",
        title="Quoth",
        swagger_js_url=f"{root}/static-offline-docs/swagger-ui-bundle.js",
        swagger_css_url=f"{root}/static-offline-docs/swagger-ui.css",
        swagger_favicon_url=f"{root}/static-offline-docs/favicon.png",
        swagger_ui_parameters={"validatorUrl": None},
    )


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    yield
    await app.state.worker.finish()


def create_app(service: Service, token: str | None = None) -> FastAPI:
    settings = service.qa.settings
    sweep(settings.cache_dir)
    worker = ReviewWorker(service.qa, ReviewStore(settings.corrections, service.qa.filter))
    app = FastAPIOffline(
        docs_url=None,
        redoc_url=None,
        title="Quoth",
        version=quoth.__version__,
        description=quoth.__doc__,
        lifespan=_lifespan,
        exception_handlers=dict.fromkeys((QuothError, HTTPException, RequestValidationError), explained),
    )
    # The gate checks the token. This tells the description, and its page, that there is one.
    secured = [Depends(HTTPBearer(auto_error=False))] if token else []
    for router in (answering.router, completions.router, routes.router, queue_routes.router, text_routes.router):
        app.include_router(router, prefix="/v1", responses=_PROBLEMS, dependencies=secured)

    app.include_router(_public)
    app.state.service, app.state.worker, app.state.closing = service, worker, asyncio.Event()
    app.add_middleware(Gate, settings=settings, token=token, background=lambda: worker.load, closing=app.state.closing)
    if origins := origins_of(settings):
        allowed = {"allow_methods": ["*"], "allow_headers": ["*"], "expose_headers": ["Retry-After"]}
        app.add_middleware(CORSMiddleware, allow_origins=origins, **allowed)  # type: ignore[arg-type]
    return app
