"""Asks the Stack Exchange API for questions, within its limits."""

import gzip
import io
import json
import os
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote_plus

import requests

from pyscore.api.quota import Quota
from pyscore.errors import PyscoreError

Page = dict[str, Any]
Check = Callable[[dict[str, Any]], bool]  # whether an item is of the kind that was asked for
Parameter = int | str | None

DEFAULT_URL = "https://api.stackexchange.com/2.3"
URL_VARIABLE = "PYSCORE_API_URL"
KEY_VARIABLE = "PYSCORE_API_KEY"

PAGE_SIZE = 100
_PAGES_WITHOUT_KEY = 25
_SECONDS_BETWEEN_CALLS = 0.1  # the API cuts off a client that makes 30 calls in a second
_BACKOFF_MARGIN = 2  # clients have been throttled a second after a backoff ran out
_LONGEST_WAIT = 300
_TIMEOUT = 30
_MAX_REPLY_BYTES = 50_000_000  # a full page is about 1 MB


class Client:
    """Yields reply pages, each stamped with `fetched_at`. A failed call raises `PyscoreError`.

    `wait_file` carries a `backoff` over to the next command, and a file beside it the quota.
    No call is made once `calls` has reached `budget`.
    """

    def __init__(
        self, site: str, url: str | None, wait_file: Path, say: Callable[[str], None]
    ) -> None:
        self._site = site
        self._url = (url or os.environ.get(URL_VARIABLE) or DEFAULT_URL).rstrip("/")
        self._key = os.environ.get(KEY_VARIABLE, "").strip() or None
        if self._key and not (self._key.isascii() and self._key.isprintable()):
            raise PyscoreError(f"${KEY_VARIABLE} has a character that no key has. Copy it again.")
        self._wait_file = wait_file
        self._say = say
        self._quota: int | None = None
        self.quota = Quota(wait_file.with_name(".api-quota"), self._url, has_key=bool(self._key))
        self.calls = 0
        self.budget: int | None = None
        self._is_throttled = self._has_said_spent = False

    def newest(self, limit: int, tag: str | None = None) -> Iterator[Page]:
        size = min(limit, PAGE_SIZE)
        for number, start in enumerate(range(0, limit, size), 1):
            if number > _PAGES_WITHOUT_KEY and not self._key:
                self._say(f"The API gives no further pages without a key in ${KEY_VARIABLE}.")
                return
            if not self.may_call():
                return
            page = self._call("questions", _is_question, page=number, pagesize=size, tagged=tag)
            has_more = page["has_more"] or len(page["items"]) > limit - start
            items = page["items"][: limit - start]
            yield page | {"items": items, "has_more": has_more, "is_newest": True}
            if not (page["has_more"] and page["items"]):
                return

    def recheck(self, question_ids: Sequence[int]) -> Iterator[Page]:
        """The ids that a reply leaves out are asked for again, since one reply may be at fault."""
        missing: list[int] = []
        for page in self._ask_for(question_ids):
            missing += sorted(set(page.get("asked_ids", ())) - ids_on([page]))
            yield page
        yield from self._ask_for(missing)

    def listing(
        self, route: str, ids: Sequence[int], fits: Check, pages: int, **parameters: Parameter
    ) -> Iterator[Page]:
        """At most `pages` of a route such as `users/{}/posts`, newest first, for up to 100 ids."""
        method = route.format(";".join(map(str, ids)))
        for number in range(1, min(pages, _PAGES_WITHOUT_KEY) + 1):
            if not self.may_call():
                return
            yield (page := self._call(method, fits, page=number, pagesize=PAGE_SIZE, **parameters))
            if not (page["has_more"] and page["items"]):
                return

    def may_call(self) -> bool:
        is_over_budget = self.budget is not None and self.calls >= self.budget
        return not (self._is_throttled or is_over_budget or self._is_quota_spent())

    def _ask_for(self, question_ids: Sequence[int]) -> Iterator[Page]:
        """Only a complete reply gets `asked_ids`, and so shows that an id is missing."""
        for start in range(0, len(question_ids), PAGE_SIZE):
            if not self.may_call():
                return
            asked = list(question_ids[start : start + PAGE_SIZE])
            page = self._call(
                f"questions/{';'.join(map(str, asked))}", _is_question, pagesize=PAGE_SIZE
            )
            if page["has_more"] or not ids_on([page]) <= set(asked):
                self._say("A reply was incomplete, so no question that it lacks counts as deleted.")
                yield page
            else:
                yield page | {"asked_ids": asked}

    def _is_quota_spent(self) -> bool:
        is_spent = self._quota is not None and self._quota <= 0
        if is_spent and not self._has_said_spent:
            self._has_said_spent = True
            remedy = "" if self._key else f", or put a key in ${KEY_VARIABLE}"
            self._say(f"Stopped early: today's API quota is used up. Go on tomorrow{remedy}.")
        return is_spent

    def _call(self, method: str, fits: Check, **parameters: Parameter) -> Page:
        self._wait()
        self.calls += 1
        self.quota.note(self.quota.remaining() - 1)
        status, reply = self._get(method, parameters)
        if isinstance(backoff := reply.get("backoff"), int | float):
            self._wait_file.write_text(str(time.time() + backoff + _BACKOFF_MARGIN))
        if isinstance(quota := reply.get("quota_remaining"), int):
            self._quota = quota
            self.quota.note(quota)
        if "error_id" in reply:
            remedies = {
                "bad_parameter": f"Check the site's name (or give --host) and ${KEY_VARIABLE}.",
                "throttle_violation": "Wait before you try again.",
            }
            name = str(reply.get("error_name"))
            self._is_throttled = name == "throttle_violation"
            cause = f"refused the call ({name}: {reply.get('error_message')})"
            raise self._failure(cause, remedies.get(name, "Try again later."))
        if status != 200 or not _is_page(reply, fits):
            wanted = "questions" if fits is _is_question else "what was asked for"
            raise self._failure(f"did not answer with a page of {wanted} (HTTP {status})")
        return {
            "items": reply["items"],
            "has_more": reply["has_more"],
            "fetched_at": int(time.time()),
        }

    def _wait(self) -> None:
        text = self._wait_file.read_text() if self._wait_file.exists() else ""
        seconds = float(text or 0) - time.time()
        if seconds > _LONGEST_WAIT + _BACKOFF_MARGIN:
            raise self._failure(f"asked for a pause, of which {seconds:,.0f} s remain", "Wait.")
        if seconds > 0:
            self._say(f"Waiting {seconds:.0f} s, as the API asked.")
        time.sleep(max(seconds, _SECONDS_BETWEEN_CALLS))

    def _get(self, method: str, parameters: dict[str, Any]) -> tuple[int, Page]:
        """The HTTP status, and the JSON object of the reply (empty if there is none)."""
        query = {"site": self._site, "sort": "creation", "order": "desc", "filter": "withbody"}
        content = bytearray()
        try:
            # A redirect could hand the key to another host.
            with requests.get(
                f"{self._url}/{method}",
                params=query | parameters,
                auth=self._authorized if self._key else None,
                timeout=_TIMEOUT,
                stream=True,
                allow_redirects=False,
            ) as response:
                for chunk in response.iter_content(2**16):
                    content += chunk
                    self._limit_size(len(content))
        except requests.RequestException as error:
            raise self._failure(f"gave no complete answer ({type(error).__name__})") from None
        try:
            reply = json.loads(self._unpacked(bytes(content)))
        except ValueError, RecursionError, EOFError, gzip.BadGzipFile, zlib.error:
            reply = None
        return response.status_code, reply if isinstance(reply, dict) else {}

    def _authorized(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        # As `auth`, since requests lets a login in ~/.netrc replace a plain header.
        request.headers["Authorization"] = f"Bearer {self._key}"
        return request

    def _unpacked(self, content: bytes) -> bytes:
        """A reply is gzip even where a proxy has dropped the Content-Encoding that says so."""
        if content.startswith(b"\x1f\x8b"):
            with gzip.open(io.BytesIO(content)) as packed:
                content = packed.read(_MAX_REPLY_BYTES + 1)
            self._limit_size(len(content))
        return content

    def _limit_size(self, size: int) -> None:
        if size > _MAX_REPLY_BYTES:
            raise self._failure(f"sent more than {_MAX_REPLY_BYTES:,} bytes at once")

    def _failure(
        self, cause: str, remedy: str = "Check the connection and the address, then try again."
    ) -> PyscoreError:
        message = f"The API at {self._url}, asked about {self._site}, {cause}. {remedy}"
        for spelling in (self._key, quote_plus(self._key)) if self._key else ():
            message = message.replace(spelling, "***")
        return PyscoreError(message)


def ids_on(pages: Sequence[Page]) -> set[int]:
    return {item["question_id"] for page in pages for item in page["items"]}


def times_on(pages: Sequence[Page]) -> list[int]:
    """When their items were created."""
    times = (item.get("creation_date") for page in pages for item in page["items"])
    return [each for each in times if isinstance(each, int)]


def _is_question(item: dict[str, Any]) -> bool:
    return isinstance(item.get("question_id"), int)


def _is_page(reply: Page, fits: Check) -> bool:
    return (
        isinstance(reply.get("has_more"), bool)
        and isinstance(reply.get("items"), list)
        and all(isinstance(item, dict) and fits(item) for item in reply["items"])
    )
