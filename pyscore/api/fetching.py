"""Fetching questions from the Stack Exchange API."""

import gzip
import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from pyscore.dumps import names
from pyscore.errors import PyscoreError
from pyscore.workspace.loading import Loading
from pyscore.workspace.training import Training

if TYPE_CHECKING:
    import pandas as pd

    from pyscore.api.client import Page

NEWEST = 300
RECHECKED = 2_500
MAX_QUESTIONS = 50_000


class Fetching(Training, Loading):
    def fetch(
        self,
        site: str,
        *,
        recheck: bool = False,
        limit: int | None = None,
        tag: str | None = None,
        host: str | None = None,
        base_url: str | None = None,
    ) -> "pd.DataFrame":
        """Add the site's newest questions, build, and give them scored, the riskiest first.

        With `recheck`, ask again for known questions instead, so that closures and deletions
        become labels. `state` is open, closed or deleted, and `previous_state` is what it was, or
        new. If a call fails, the replies before it are loaded before the error is raised.
        """
        from pyscore.dumps import api
        from pyscore.api import fetched

        limit = (RECHECKED if recheck else NEWEST) if limit is None else limit
        if not 1 <= limit <= MAX_QUESTIONS:
            raise PyscoreError(f"The limit must be from 1 to {MAX_QUESTIONS:,} questions.")
        if recheck and tag:
            raise PyscoreError("A recheck asks for known questions of any tag. Leave out --tag.")
        if names.host_in(site) == site.lower():
            site, host = names.site_in(site), host or site

        with self._changing():
            due: list[int] = []
            if self.warehouse_path.exists():
                # Opened to write, so that no quota is spent on a warehouse that is held open.
                with self.connect(read_only=False) as connection:
                    known_host = fetched.real_host(connection, site)
                    host = host or known_host
                    due = fetched.due_for_recheck(connection, site, limit) if recheck else []
            if recheck and not due:
                raise PyscoreError(
                    f"No questions of {site!r} are known yet. Fetch without --recheck first."
                )
            api_site = re.sub(r"(\.stackexchange)?\.com$", "", host or site)
            client = api.Client(api_site, base_url, self.path / ".api-backoff", self._say)
            pages, failure = self._gather(client.recheck(due) if due else client.newest(limit, tag))
            question_ids = api.ids_on(pages).union(*(page.get("asked_ids", ()) for page in pages))
            if len(question_ids) >= api.PAGE_SIZE and not api.ids_on(pages):
                raise PyscoreError(
                    f"The API knows none of {len(question_ids):,} questions of {site}, so "
                    f"{api_site!r} is probably not the same site. Nothing was changed. "
                    "Give the right address with --host."
                )
            if not question_ids:
                raise failure or PyscoreError(
                    f"The API has no questions for {api_site!r}. Check the site and the tag."
                )
            questions = self._load_pages(site, pages, question_ids)
        if failure:
            raise PyscoreError(
                f"{failure}\nThe {len(questions):,} questions answered for before that were "
                "loaded. No other counts as deleted."
            )
        return questions

    def _gather(self, replies: "Iterator[Page]") -> "tuple[list[Page], PyscoreError | None]":
        pages = []
        try:
            for page in replies:
                pages.append(page)
                self._say(f"Page {len(pages)}: {len(page['items'])} questions")
        except PyscoreError as failure:
            return pages, failure
        return pages, None

    def _load_pages(self, site: str, pages: "list[Page]", question_ids: set[int]) -> "pd.DataFrame":
        from tempfile import TemporaryDirectory

        from pyscore.loading.build import build
        from pyscore.loading.changes import find
        from pyscore.warehouse.archive.plan import Request
        from pyscore.api import fetched

        before = {}
        if self.warehouse_path.exists():
            with self.connect() as connection:
                before = fetched.states(connection, site, question_ids)

        now = datetime.now(UTC)
        with TemporaryDirectory(prefix=".fetch-", dir=self.path) as folder:
            stem = f"api-{now:%H%M%S-%f}"
            files = [Path(folder, f"{stem}-{number:03}.json.gz") for number in range(len(pages))]
            for file, page in zip(files, pages, strict=True):
                file.write_bytes(gzip.compress(json.dumps(page).encode()))
            build(
                self._folder,
                request=Request(find(files, site, now.date(), None), is_only_copy=True),
            )

        with self.connect() as connection:
            has_model = fetched.has_model(connection, site)
        if has_model:
            self.predict(site)
        else:
            self._say("There is no saved model, so nothing is scored. Run `pyscore train`.")
        with self.connect() as connection:
            after = fetched.states(connection, site, question_ids)
            questions = fetched.scored(connection, site, question_ids)
        ids = questions["question_id"]
        questions.insert(2, "state", [after[each] for each in ids])
        questions.insert(3, "previous_state", [before.get(each, "new") for each in ids])
        return questions
