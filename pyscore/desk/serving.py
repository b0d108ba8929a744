"""The desk as a web application, and the process that serves it."""

import os
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from pyscore.api import seconds_of
from pyscore.desk import TOKEN_VARIABLE, routes, views
from pyscore.desk.deciding import NoSuchQuestion
from pyscore.desk.desk import Desk
from pyscore.desk.guard import MAX_REQUEST_BYTES, Guard, is_loopback
from pyscore.errors import PyscoreError, TooFewPositives, WarehouseHeld
from pyscore.learning.catalog import DEFAULT_MODEL, QUEUE_MODEL
from pyscore.registry import saved_models
from pyscore.registry.registry import Registry
from pyscore.scoring.predictions import predict
from pyscore.training.train import train
from pyscore.warehouse import decisions
from pyscore.warehouse.sites import chosen_sites

_STATUSES: dict[type, int] = {NoSuchQuestion: 404, WarehouseHeld: 503}


def serve(
    registry: Registry, host: str, port: int, fetch_every: str | float | None, sites: Sequence[str]
) -> None:
    token, every = os.environ.get(TOKEN_VARIABLE) or None, fetch_every and seconds_of(fetch_every)
    if sites and not every:
        raise PyscoreError("--site chooses what to fetch, so it needs --fetch-every.")
    if token is None and not is_loopback(host):
        raise PyscoreError(
            f"Other machines can reach {host}, so the desk needs a token. Put a long, random one "
            f"in ${TOKEN_VARIABLE}, or leave out --host."
        )
    if token and not (token.isascii() and token.isprintable() and " " not in token):
        raise PyscoreError(f"${TOKEN_VARIABLE} may hold only ASCII letters, digits and signs.")
    try:
        family, *_, place = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(place, family=family)
    except OSError as error:
        raise PyscoreError(
            f"The desk cannot listen on {host} port {port}: {error.strerror}. "
            "Choose another --port."
        ) from None
    with listener:
        desk = open_desk(registry)
        app = application(desk, token, _fetched(desk, sites) if every else (), every or None)
        name = f"[{host}]" if ":" in host else host
        desk.folder.say(f"The desk is at http://{name}:{listener.getsockname()[1]}/ until Ctrl-C.")
        options = uvicorn.Config(
            app, log_level="warning", proxy_headers=False, timeout_graceful_shutdown=2
        )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(options).run([listener])


def open_desk(registry: Registry) -> Desk:
    """With a fresh queue, unless a build is running. What is missing is trained first."""
    desk, folder = Desk(registry), registry.folder
    has_shelf = (folder.path / decisions.FILE).exists() and desk.shelf.sites()
    with suppress(WarehouseHeld):
        with desk.gate.entered(0 if has_shelf else 10**9), folder.connect() as connection:
            sites, saved = chosen_sites(connection), saved_models.read(connection)
            decisions.start_from(connection, folder.path)
        lacking = {
            DEFAULT_MODEL: {*sites} - {each.site for each in saved if each.is_current},
            QUEUE_MODEL: {*sites} - {each.site for each in saved if each.model == QUEUE_MODEL},
        }
        for model in filter(lacking.get, lacking):
            with suppress(TooFewPositives):
                train(registry, model, site=sorted(lacking[model]))
        if any(lacking.values()) or any(each.has_stale_predictions for each in saved):
            predict(registry)
        desk.keeper.restock(seconds=10)
    return desk


def application(
    desk: Desk, token: str | None = None, fetched: Sequence[str] = (), every: float | None = None
) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        desk.keeper.start(fetched, every)
        try:
            yield
        finally:
            desk.keeper.stop()

    # FastAPI's pages of documentation would load their scripts from the network.
    app = FastAPI(
        title="pyscore",
        description=f"The review desk. A request may hold {MAX_REQUEST_BYTES:,} bytes at most.",
        version=version("pyscore-toolkit"),
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
    )
    app.middleware("http")(Guard(token))
    app.include_router(routes.router(desk))
    app.include_router(views.router(desk))
    for kind in (PyscoreError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    return app


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        status, message = 422, "; ".join(faults)
        if isinstance(error.body, bytes):  # FastAPI has not taken it for JSON.
            message = "Send the body as JSON, with the header Content-Type: application/json."
    else:
        status, message = _STATUSES.get(type(error), 400), str(error)
    message = message.encode(errors="replace").decode()
    if "text/html" in request.headers.get("accept", ""):
        return views.error_page(status, message)
    return JSONResponse({"detail": message}, status)


def _fetched(desk: Desk, named: Sequence[str]) -> list[str]:
    """The named sites, or else each one that has an address."""
    sites = desk.shelf.sites()
    if found := list(named) or [site for site, facts in sites.items() if facts["host"]]:
        return found
    raise PyscoreError("No site has a known address to fetch from. Name one with --site.")
