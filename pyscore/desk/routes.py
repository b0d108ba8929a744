"""The JSON routes, for bots."""

from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from pyscore.desk.desk import Desk
from pyscore.desk.shelf import Row, Search

ROWS = 1000
MOST_ROWS = 10_000

Id = Annotated[int, Field(ge=0, lt=2**63)]
Choice = Literal["keep", "close", "delete", "skip"]


class Question(BaseModel):
    """As for `pyscore score`. It needs a title, and a body in HTML or in Markdown."""

    model_config = ConfigDict(extra="allow")

    site: str | None = None
    title: str | None = None
    body: str | None = None
    body_markdown: str | None = None
    tags: list[str] | str | None = None
    owner_user_id: int | None = None
    asked_at: str | int | float | None = None


class Score(BaseModel):
    probability: float
    is_flagged: bool
    reasons: list[str]
    is_junk: bool
    advice: list[str]
    site: str
    model: str
    target: str
    model_version: str
    verdict: str | None


class QueueRow(BaseModel):
    site: str
    question_id: int
    probability: float
    age_days: float
    reasons: list[str]
    is_flagged: bool
    is_junk: bool
    title: str | None
    tags: list[str]
    asked_at: datetime
    score: int | None
    link: str | None


class Decision(BaseModel):
    site: str
    question_id: Id
    decision: Choice


def router(desk: Desk) -> APIRouter:
    routes = APIRouter()

    @routes.post("/score", response_model=Score)
    def score(question: Question) -> Row:
        """One new question's risk at the moment of asking, with reasons and advice.

        During a build, the answer waits for its end.
        """
        return desk.score(question.model_dump(exclude_unset=True))

    @routes.get("/queue", response_model=list[QueueRow])
    def queue(
        site: Annotated[str | None, Query(description="Without it, the first site.")] = None,
        q: Annotated[str, Query(description="Words that must all occur.")] = "",
        tag: str = "",
        limit: Annotated[int, Query(ge=1, le=MOST_ROWS)] = ROWS,
        offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    ) -> list[Row]:
        """The open, undecided questions, the riskiest first."""
        return desk.shelf.waiting(desk.site(site)[0], Search(q, tag), limit, offset)

    @routes.post("/decisions")
    def decide(decision: Decision) -> Decision:
        """Record a decision. Nothing is done on the site itself."""
        desk.decide(decision.site, decision.question_id, decision.decision)
        return decision

    return routes
