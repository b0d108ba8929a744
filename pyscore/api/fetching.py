"""Fetching questions from the Stack Exchange API."""

import gzip
import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from pyscore.api import NEWEST, RECHECKED, fetched
from pyscore.api.client import PAGE_SIZE, Client, Page, ids_on
from pyscore.dumps import names
from pyscore.errors import PyscoreError
from pyscore.loading.build import build
from pyscore.loading.changes import find
from pyscore.registry.registry import Registry
from pyscore.scoring.predictions import predict
from pyscore.training.train import start_thin_sites
from pyscore.warehouse.archive.plan import Request
from pyscore.warehouse.folder import Folder

MAX_QUESTIONS = 50_000


def fetch(
    registry: Registry,
    site: str,
    recheck: bool,
    limit: int | None,
    tag: str | None,
    host: str | None,
    base_url: str | None,
) -> pd.DataFrame:
    folder = registry.folder
    limit = (RECHECKED if recheck else NEWEST) if limit is None else limit
    if not 1 <= limit <= MAX_QUESTIONS:
        raise PyscoreError(f"The limit must be from 1 to {MAX_QUESTIONS:,} questions.")
    if recheck and tag:
        raise PyscoreError("A recheck asks for known questions of any tag. Leave out --tag.")
    if names.host_in(site) == site.lower():
        site, host = names.site_in(site), host or site

    with folder.changing():
        due: list[int] = []
        if folder.warehouse.exists():
            # Opened to write, so that no quota is spent on a warehouse that is held open.
            with folder.connect(read_only=False) as connection:
                known_host = fetched.real_host(connection, site)
                host = host or known_host
                due = fetched.due_for_recheck(connection, site, limit) if recheck else []
        if recheck and not due:
            raise PyscoreError(
                f"No questions of {site!r} are known yet. Fetch without --recheck first."
            )
        api_site = re.sub(r"(\.stackexchange)?\.com$", "", host or site)
        client = Client(api_site, base_url, folder.path / ".api-backoff", folder.say)
        pages, failure = _gather(folder, client.recheck(due) if due else client.newest(limit, tag))
        question_ids = ids_on(pages).union(*(page.get("asked_ids", ()) for page in pages))
        if len(question_ids) >= PAGE_SIZE and not ids_on(pages):
            raise PyscoreError(
                f"The API knows none of {len(question_ids):,} questions of {site}, so "
                f"{api_site!r} is probably not the same site. Nothing was changed. "
                "Give the right address with --host."
            )
        if not question_ids:
            raise failure or PyscoreError(
                f"The API has no questions for {api_site!r}. Check the site and the tag."
            )
        questions = _load_pages(registry, site, pages, question_ids)
    if failure:
        raise PyscoreError(
            f"{failure}\nThe {len(questions):,} questions answered for before that were "
            "loaded. No other counts as deleted."
        )
    return questions


def _gather(folder: Folder, replies: Iterator[Page]) -> tuple[list[Page], PyscoreError | None]:
    pages = []
    try:
        for page in replies:
            pages.append(page)
            folder.say(f"Page {len(pages)}: {len(page['items'])} questions")
    except PyscoreError as failure:
        return pages, failure
    return pages, None


def _load_pages(
    registry: Registry, site: str, pages: list[Page], question_ids: set[int]
) -> pd.DataFrame:
    folder, before = registry.folder, {}
    if folder.warehouse.exists():
        with folder.connect() as connection:
            before = fetched.states(connection, site, question_ids)

    now = datetime.now(UTC)
    with TemporaryDirectory(prefix=".fetch-", dir=folder.path) as draft:
        stem = f"api-{now:%H%M%S-%f}"
        files = [Path(draft, f"{stem}-{number:03}.json.gz") for number in range(len(pages))]
        for file, page in zip(files, pages, strict=True):
            file.write_bytes(gzip.compress(json.dumps(page).encode()))
        build(folder, request=Request(find(files, site, now.date(), None), is_only_copy=True))

    start_thin_sites(registry, site)
    with folder.connect() as connection:
        has_model = fetched.has_model(connection, site)
    if has_model:
        predict(registry, site)
    else:
        folder.say("There is no saved model, so nothing is scored. Run `pyscore train`.")
    with folder.connect() as connection:
        after = fetched.states(connection, site, question_ids)
        questions = fetched.scored(connection, site, question_ids)
    ids = questions["question_id"]
    questions.insert(2, "state", [after[each] for each in ids])
    questions.insert(3, "previous_state", [before.get(each, "new") for each in ids])
    return questions
