"""The pages."""

from importlib.resources import files
from typing import Annotated, Any
from urllib.parse import urlencode

import nh3
from fastapi import APIRouter, Form, Query, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import PackageLoader
from markupsafe import Markup

from pyscore import pages
from pyscore.desk import record
from pyscore.desk.desk import Desk
from pyscore.desk.routes import Choice, Id
from pyscore.desk.shelf import Search
from pyscore.desk.stocking import BUDGETS
from pyscore.errors import PyscoreError
from pyscore.learning.reasons import duration
from pyscore.warehouse import decisions

PAGE_QUESTIONS = 10

# A picture would be loaded from elsewhere, so only its description is left.
_CLEANER = nh3.Cleaner(
    tags=set(
        """a b blockquote br code dd del dl dt em hr i img kbd li ol p pre s strike strong sub sup
        table tbody td th thead tr ul""".split()
    ),
    attributes={"a": {"href"}, "ol": {"start"}},
    set_tag_attribute_values={
        "a": {"target": "_blank"},
        "img": {"alt": "[a picture, which is not loaded]"},
        "pre": {"tabindex": "0"},
    },
    url_schemes={"http", "https"},
    url_relative="deny",
)


def cleaned(html: str) -> Markup:
    return Markup(_CLEANER.clean(html))


_TEMPLATES = pages.environment(PackageLoader(__package__, "assets"))
_TEMPLATES.filters |= {
    "cleaned": cleaned,
    "age": lambda days: duration(max(float(days), 0) * 1440),
}

Page = Annotated[int, Query(ge=1, le=10**6)]
Text = Annotated[str, Form()]


def address(path: str, **values: Any) -> str:
    given = {
        name: value for name, value in values.items() if value and (name, value) != ("page", 1)
    }
    return f"{path}?{urlencode(given)}" if given else path


def error_page(status: int, message: str) -> HTMLResponse:
    return HTMLResponse(_TEMPLATES.get_template("error.html").render(message=message), status)


def router(desk: Desk) -> APIRouter:
    routes = APIRouter(include_in_schema=False, default_response_class=HTMLResponse)

    def render(name: str, site: str, sites: dict[str, Any], **values: Any) -> str:
        return _TEMPLATES.get_template(f"{name}.html").render(
            site=site,
            sites=sites,
            facts=sites[site],
            failures=list(desk.keeper.failures.values()),
            fetched_at=desk.keeper.fetched_at.get(site),
            address=address,
            **values,
        )

    @routes.get("/")
    def queue(site: str = "", q: str = "", page: Page = 1) -> str:
        site, sites = desk.site(site)
        skipped, q = (page - 1) * PAGE_QUESTIONS, q.strip()
        found = desk.shelf.waiting(
            site, Search(q), PAGE_QUESTIONS + 1, skipped, with_decided=bool(q)
        )
        return render(
            "queue",
            site,
            sites,
            q=q,
            page=page,
            questions=desk.shelf.for_reading(found[:PAGE_QUESTIONS]),
            decided=desk.shelf.count_decided(site),
            has_more=len(found) > PAGE_QUESTIONS,
            last=desk.shelf.last_decision(site),
        )

    @routes.post("/decide")
    def decide(
        site: Text,
        question_id: Annotated[Id, Form()],
        decision: Annotated[Choice, Form()],
        q: Text = "",
        page: Annotated[int, Form()] = 1,
        following: Annotated[int, Form()] = 0,
        state: Annotated[str, Form(max_length=200)] = "",
    ) -> Response:
        desk.decide(site, question_id, decision, state)
        return RedirectResponse(f"{address('/', site=site, q=q, page=page)}#q{following}", 303)

    @routes.post("/undo")
    def undo(
        site: Text,
        number: Annotated[Id, Form()],
        question_id: Annotated[Id, Form()],
        q: Text = "",
        page: Annotated[int, Form()] = 1,
    ) -> Response:
        decisions.undo(desk.folder.path, number)
        return RedirectResponse(f"{address('/', site=site, q=q, page=page)}#q{question_id}", 303)

    @routes.get("/record")
    def past(site: str = "", per_day: Annotated[int | None, Query(ge=1, le=1000)] = None) -> str:
        site, sites = desk.site(site)
        budget = per_day or (sites[site].get("replay") or {}).get("per_day", 3)
        found = record.read(desk.shelf, site, budget)
        return render("record", site, sites, per_day=budget, budgets=BUDGETS, **found)

    @routes.get("/draft")
    def empty_draft(site: str = "") -> str:
        return render("draft", *desk.site(site), draft={}, result=None, problem=None)

    @routes.post("/draft")
    def draft(site: Text = "", title: Text = "", body: Text = "", tags: Text = "") -> str:
        (site, sites), result, problem = desk.site(site), None, None
        try:
            if title.strip() or body.strip():
                result = desk.score(
                    {"site": site, "title": title, "body_markdown": body, "tags": tags}
                )
        except PyscoreError as error:
            problem = str(error).removeprefix("Question 1: ")
        given = {"title": title, "body": body, "tags": tags}
        return render("draft", site, sites, draft=given, result=result, problem=problem)

    @routes.get("/desk.css")
    def style() -> Response:
        sheets = files(pages) / "assets" / "base.css", files(__package__) / "assets" / "desk.css"
        return Response(b"".join(sheet.read_bytes() for sheet in sheets), media_type="text/css")

    @routes.get("/desk.js")
    def script() -> Response:
        code = (files(__package__) / "assets" / "desk.js").read_bytes()
        return Response(code, media_type="text/javascript")

    return routes
