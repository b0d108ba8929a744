"""Fetching questions from the Stack Exchange API."""

import gzip
import json
import re
import time
from collections.abc import Iterable
from datetime import UTC, date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from pyscore.api import NEWEST, RECHECKED, fetched, learning
from pyscore.api.client import PAGE_SIZE, Client, Page, ids_on, times_on
from pyscore.api.further import Further, owner_of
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
_SKEW = 3_600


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

    with folder.changing():
        visit = Visit(folder, site, host, base_url)
        if recheck:
            visit.recheck(_due(folder, visit.site, limit))
        else:
            visit.gather(visit.client.newest(limit, tag))
        if not visit.question_ids:
            raise visit.failure or visit.no_questions()
        visit.look_further(is_every_newest=not (recheck or tag))
        questions = _load_and_score(registry, visit)
    visit.raise_failure()
    return questions


class Visit:
    """The calls of one fetch or round, and the pages that they gave. Hold the folder meanwhile."""

    def __init__(self, folder: Folder, site: str, host: str | None, base_url: str | None) -> None:
        if names.host_in(site) == site.lower():
            site, host = names.site_in(site), host or site
        if folder.warehouse.exists():
            # Opened to write, so that no quota is spent on a warehouse that is held open.
            with folder.connect(read_only=False) as connection:
                known_host = fetched.real_host(connection, site)
            host = host or known_host
        self._folder, self.site = folder, site
        self._api_site = re.sub(r"(\.stackexchange)?\.com$", "", host or site)
        self.client = Client(self._api_site, base_url, folder.path / ".api-backoff", folder.say)
        self.pages: list[Page] = []
        self.failure: PyscoreError | None = None

    @property
    def question_ids(self) -> set[int]:
        return ids_on(self.pages).union(*(page.get("asked_ids", ()) for page in self.pages))

    def gather(self, replies: Iterable[Page]) -> None:
        try:
            for page in replies:
                self.pages.append(page)
                self._folder.say(f"Page {len(self.pages)}: {len(page['items'])} questions")
        except PyscoreError as failure:
            self.failure = failure

    def recheck(self, question_ids: list[int]) -> None:
        start = len(self.pages)
        self.gather(self.client.recheck(question_ids))
        asked = {each for page in self.pages[start:] for each in page.get("asked_ids", ())}
        if len(asked) >= PAGE_SIZE and not ids_on(self.pages[start:]) and not self._knows_any():
            raise PyscoreError(
                f"The API knows none of {len(asked):,} questions of {self.site}, so "
                f"{self._api_site!r} is probably not the same site. Nothing was changed. "
                "Give the right address with --host."
            )

    def _knows_any(self) -> bool:
        """Of the questions that did come. If so, loading tells whether they are the same ones."""
        with self._folder.connect() as connection:
            known = "from question_labels where site = ? and question_id in ? limit 1"
            return bool(connection.execute(known, [self.site, [*ids_on(self.pages)]]).fetchall())

    def look_further(self, *, is_every_newest: bool, turn: int | None = None) -> None:
        """Add comments, answers and askers to the pages. `turn` is the number of a round."""
        known = fetched.Known()
        if self._folder.warehouse.exists():
            owners = {owner_of(item) for page in self.pages for item in page["items"]}
            with self._folder.connect() as connection:
                ids = list(ids_on(self.pages)), list(filter(None, owners))
                known = fetched.known(connection, self.site, today(), *ids)
        if known.has_other_source_today:
            return
        further = Further(self.client, self.pages, known, self._folder.say, is_every_newest)
        if not self.failure:
            further.ask(turn or 0)
        self.pages = further.pages(keeps_fuller=turn is not None)

    def load(self) -> None:
        """The pages get one time, so that they describe one moment of one day."""
        now = datetime.fromtimestamp(time.time(), UTC)
        # This machine's clock may be a little behind the site's.
        stamp = max(
            [
                int(now.timestamp()),
                *(t for t in times_on(self.pages) if t < now.timestamp() + _SKEW),
            ]
        )
        with TemporaryDirectory(prefix=".fetch-", dir=self._folder.path) as draft:
            stem = f"api-{now:%H%M%S-%f}"
            files = [Path(draft, f"{stem}-{n:03}.json.gz") for n in range(len(self.pages))]
            for file, page in zip(files, self.pages, strict=True):
                stamped = page | {"fetched_at": stamp}
                file.write_bytes(gzip.compress(json.dumps(stamped).encode()))
            found = find(files, self.site, now.date(), None)
            build(self._folder, request=Request(found, is_only_copy=True))

    def no_questions(self) -> PyscoreError:
        return PyscoreError(
            f"The API has no questions for {self._api_site!r}. Check the site and the tag."
        )

    def raise_failure(self) -> None:
        if self.failure:
            raise PyscoreError(
                f"{self.failure}\nThe {len(self.question_ids):,} questions answered for before "
                "that were loaded. No other counts as deleted."
            )


def today() -> date:
    return datetime.fromtimestamp(time.time(), UTC).date()


def _due(folder: Folder, site: str, limit: int) -> list[int]:
    if folder.warehouse.exists():
        with folder.connect() as connection:
            if due := fetched.due_for_recheck(connection, site, limit):
                return due
    raise PyscoreError(f"No questions of {site!r} are known yet. Fetch without --recheck first.")


def _load_and_score(registry: Registry, visit: Visit) -> pd.DataFrame:
    folder, site, question_ids, before = registry.folder, visit.site, visit.question_ids, {}
    if folder.warehouse.exists():
        with folder.connect() as connection:
            before = fetched.states(connection, site, question_ids)
    visit.load()

    with folder.connect() as connection:
        is_new = not (fetched.has_model(connection, site) or fetched.has_dump(connection, site))
    if is_new:
        learning.start(registry, site)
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
