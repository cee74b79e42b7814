"""How a route reaches its app's Service and ReviewWorker.

FastAPI keeps every route's function in a cache of its own. A closure would so keep the Service, with its models and
threads, long after the app has gone.
"""

from typing import Annotated

from fastapi import Depends, Request

from quoth.web.review_page.worker import ReviewWorker
from quoth.web.service import Service


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _worker(request: Request) -> ReviewWorker:
    worker: ReviewWorker = request.app.state.worker
    return worker


CurrentService = Annotated[Service, Depends(_service)]
Worker = Annotated[ReviewWorker, Depends(_worker)]
