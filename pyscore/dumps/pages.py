"""Saved API pages as JSON Lines: a line for each question, rechecked id and further row."""

import html
import json
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from pyscore.dumps import lookups
from pyscore.dumps.members import Member
from pyscore.dumps.streams import ChunkReader, Chunks
from pyscore.errors import PyscoreError

# A page holds 100 questions, which is under 5 MB; this leaves room for pages that were joined.
MAX_PAGE_BYTES = 200_000_000

# A field counts as supplied if any item has it. These do even if none has: all may be open.
_IMPLIED = ("question_id", "creation_date", "closed_date", "closed_reason", "locked_date")
_MIGRATIONS = ("migrated_to", "migrated_from")

Page = dict[str, Any]


class Pages:
    """The pages of one snapshot, in the order of their fetching, so that later lines win."""

    def __init__(self, members: list[Member]) -> None:
        self.fields = dict.fromkeys(_IMPLIED + _MIGRATIONS)
        self.host: str | None = None
        self.has_rechecks = False
        self.further: set[str] = set()  # the tables of `lookups.COLUMNS` that have rows
        self.files = [file for member in members for file in member.files]
        times = []
        for member in members:
            page = _read(member)
            times.append(page.get("fetched_at", 0))
            self.has_rechecks |= "asked_ids" in page
            self.further.update(t for t, rows in page.get(lookups.KEY, {}).items() if rows)
            for item in page["items"]:
                self.fields |= dict.fromkeys(flat(item))
                if not self.host and isinstance(item.get("link"), str):
                    self.host = urlsplit(item["link"].replace("[", "")).hostname
        if self.further:
            self.fields["accepted_answer_id"] = None
        self.fetched_at = max(times) if all(times) else None
        self._members = [m for _, m in sorted(zip(times, members, strict=True), key=lambda p: p[0])]

    def questions(self) -> Chunks:
        for member, page in self._pages():
            for number, item in enumerate(page["items"], 1):
                yield line(flat(item) | {"place": f"{member.name}, item {number}"})

    def rechecks(self) -> Chunks:
        checks: dict[int, dict[str, Any]] = {}
        for _, page in self._pages():
            shown = {item.get("question_id") for item in page["items"]}
            # Only a complete reply proves that an id is gone.
            asked = page.get("asked_ids", []) if page.get("has_more") is False else []
            for question_id in {*asked, *(shown & checks.keys())}:
                earlier = checks.get(question_id, {}).get("missing_replies", 0)
                checks[question_id] = {
                    "question_id": question_id,
                    "checked_at": page.get("fetched_at"),
                    "is_missing": question_id not in shown,
                    "missing_replies": 0 if question_id in shown else earlier + 1,
                }
        yield from map(line, checks.values())

    def further_rows(self, table: str) -> Chunks:
        rows: dict[str, dict[str, Any]] = {}
        for member, page in self._pages():
            for number, item in enumerate(page.get(lookups.KEY, {}).get(table, []), 1):
                row = lookups.row(table, item, page.get("fetched_at"))
                key = str(row[lookups.COLUMNS[table][0]])
                row = lookups.merged(table, rows.get(key), row)
                rows[key] = row | {"place": f"{member.name}, {table} {number}"}
        yield from map(line, rows.values())

    def _pages(self) -> Iterator[tuple[Member, Page]]:
        return ((member, _read(member)) for member in self._members)


def _read(member: Member) -> Page:
    data = ChunkReader(member.chunks()).read(MAX_PAGE_BYTES + 1)
    if len(data) > MAX_PAGE_BYTES:
        raise PyscoreError(
            f"{member.label} is over the limit of {MAX_PAGE_BYTES:,} bytes for an API page. "
            "Save each reply as a file of its own."
        )
    try:
        page = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise PyscoreError(
            f"{member.label} is cut short or is not JSON: {error}. Fetch the page again."
        ) from None
    if isinstance(page, dict) and "error_id" in page:
        raise PyscoreError(
            f"{member.label} is an error reply ({page.get('error_message')}), not a page of "
            "questions. Delete it, and fetch the page again."
        )
    if not (
        isinstance(page, dict)
        and _is_list_of(page.get("items"), dict)
        and _is_list_of(page.get("asked_ids", []), int)
        and isinstance(page.get(lookups.KEY, {}), dict)
        and all(_is_list_of(rows, dict) for rows in page.get(lookups.KEY, {}).values())
        and isinstance(page.get("fetched_at", 0), int | float)
        and 0 <= page.get("fetched_at", 0) < 2**32
        and not any(isinstance(item.get("question_id"), list | dict) for item in page["items"])
    ):
        raise PyscoreError(
            f'{member.label} is not an API page, which reads {{"items": [...]}}. '
            "Save the reply as it came, or move the file away."
        )
    if any("answer_id" in item or "comment_id" in item for item in page["items"]):
        raise PyscoreError(
            f"{member.label} lists answers or comments, not questions. Move it away."
        )
    return page


def _is_list_of(values: object, kind: type) -> bool:
    return isinstance(values, list) and all(isinstance(value, kind) for value in values)


def flat(item: dict[str, Any]) -> dict[str, Any]:
    """An API item with the columns of `posts`."""
    row = dict(item)
    for person in ("owner", "last_editor"):
        if isinstance(item.get(person), dict):
            row[f"{person}_user_id"] = row.pop(person).get("user_id")
    for key in ("title", "body_markdown", "closed_reason"):
        if isinstance(item.get(key), str):
            row[key] = html.unescape(item[key])
    for key in _MIGRATIONS:
        if isinstance(item.get(key), dict):
            other = item[key].get("other_site")
            row[key] = (isinstance(other, dict) and other.get("site_url")) or "another site"
    return row


def line(values: dict[str, Any]) -> bytes:
    return json.dumps(values, ensure_ascii=False).encode(errors="replace") + b"\n"
