"""The routes that ask, review and search."""

import yaml
from fastapi import APIRouter, Response
from pydantic import BaseModel

from quoth.answers import Answer
from quoth.checklists.files import parse_checklist
from quoth.errors import InputError
from quoth.retrievers.index.index import UNFINISHED, Match
from quoth.reviews import Review
from quoth.web.bodies import Ask, Check, Search
from quoth.web.offer import Offer


class Offered(BaseModel):
    name: str
    description: str
    questions: int


def routes(offer: Offer) -> APIRouter:
    router, qa = APIRouter(tags=["Answers"]), offer.qa

    @router.post("/ask")
    async def ask(body: Ask) -> Answer:
        """Answer one question. A model's failure is an answer with the status `failed`."""
        texts = body.texts()
        if not texts and body.type != "keyphrases":
            offer.require_index()
        return await qa.ainvoke({**body.model_dump(exclude={"document", "documents"}), **texts})

    @router.post("/review")
    async def review(body: Check) -> Review:
        """Put a checklist to the texts of one record. Nothing is stored."""
        if len(texts := body.texts()) != 1:
            raise InputError("give the record as `document` or as `documents`.")
        given = body.checklist

        def reviewed() -> Review:
            if isinstance(given, str):
                return qa.review(offer.checklist(given), *texts.values())
            return qa.review(parse_checklist(yaml.safe_dump(given), "checklist", "checklist"), *texts.values())

        return await qa.scheduler.call(reviewed)

    @router.post("/search")
    async def search(body: Search, response: Response) -> list[Match]:
        """The index's best passages. While an update of the index is unfinished, the header Quoth-Warning says so."""
        found = await offer.search(body.query, body.k, body.filter)
        if found.is_unfinished:
            response.headers["Quoth-Warning"] = UNFINISHED
        return found.matches()

    @router.get("/checklists")
    async def checklists() -> list[Offered]:
        """The built-in checklists, and those that the server was started with."""
        listed = offer.checklists.values()
        return [Offered(name=one.name, description=one.description, questions=len(one.questions)) for one in listed]

    return router
