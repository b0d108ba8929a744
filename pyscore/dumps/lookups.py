"""What a fetch saves beside a page's questions, as rows of the dumps' tables."""

import html
import re
from datetime import UTC, datetime
from typing import Any

KEY = "further"  # in a page: a list of API items for each of COLUMNS

# The key comes first. Each header is one by which `layouts.sql` knows its table.
COLUMNS = {
    "answers": "id post_type_id parent_id creation_date owner_user_id score body".split(),
    "comments": "id post_id creation_date user_id user_display_name score text".split(),
    "users": "id creation_date account_id display_name reputation".split(),
    "posts": "id post_history_type_id post_id creation_date user_id comment".split(),
    "lookups": "question_id seen_at comments_listed_at answers_listed_at".split(),
}

_SINCE = re.compile(r"(questions|answers) since (\S+)")
_LINK = re.compile(r'<a\s[^<>]*?href="([^"]*)"[^<>]*>(.{0,1000}?)</a>', re.DOTALL)
_MARKS = {"code": "`", "i": "*", "em": "*", "b": "**", "strong": "**"}

Row = dict[str, Any]


def row(table: str, item: Row, fetched_at: float | None) -> Row:
    owner = item["owner"] if isinstance(item.get("owner"), dict) else {}
    user_id = owner.get("user_id")
    match table:
        case "answers":
            own = {"id": item.get("answer_id"), "parent_id": item.get("question_id")}
            own |= {"post_type_id": 2, "owner_user_id": user_id}
        case "comments":
            own = {"id": item.get("comment_id"), "user_id": user_id}
            own["text"] = as_written(item["body"]) if isinstance(item.get("body"), str) else None
            own["user_display_name"] = None if user_id else _plain(owner.get("display_name"))
        case "users":
            own = {"id": item.get("user_id"), "display_name": _plain(item.get("display_name"))}
        case "posts":
            own = _writing(item) | {"user_id": user_id}
        case _:
            listed = (name for name in ("comments", "answers") if item.get(f"has_{name}"))
            own = {"seen_at": fetched_at} | {f"{name}_listed_at": fetched_at for name in listed}
    return {name: own.get(name, item.get(name)) for name in COLUMNS[table]}


def merged(table: str, earlier: Row | None, later: Row) -> Row:
    """The later row wins, but what was listed in full stays so."""
    if earlier is None or table not in ("lookups", "posts"):
        return later
    if table == "lookups":
        return earlier | {name: value for name, value in later.items() if value is not None}
    found = _SINCE.findall(f"{earlier['comment']} {later['comment']}")
    return later | {"comment": _note(dict(sorted(found, reverse=True)))}


def as_written(body: str) -> str:
    """A comment's HTML as the Markdown that dumps have, as nearly as it can be told."""

    def link(found: re.Match[str]) -> str:
        address, text = found.groups()
        shown = text.removesuffix("&hellip;").removesuffix("…")
        is_bare = "." in shown and re.sub(r"^\w+://(www\.)?", "", address).startswith(shown)
        return address if is_bare or text == address else f"[{text}]({address})"

    def mark(found: re.Match[str]) -> str:
        return _MARKS.get(found[1], "")

    return html.unescape(re.sub(r"</?(\w+)[^<>]*>", mark, _LINK.sub(link, body)))


def _writing(post: Row) -> Row:
    """A listed post as its first row of history.

    In `posts`, a question with no text would be taken as seen, and its features fixed for good.
    """
    times = {kind: post.get(f"{kind}_since") for kind in ("questions", "answers")}
    since = {
        kind: f"{datetime.fromtimestamp(time, UTC):%Y-%m-%dT%H:%M:%S}"
        for kind, time in times.items()
        if isinstance(time, int) and 0 <= time < 2**32
    }
    return {
        "id": -post["post_id"] if isinstance(post.get("post_id"), int) else None,
        "post_history_type_id": 1 if post.get("post_type") == "question" else 2,
        "comment": _note(since),
    }


def _note(since: dict[str, str]) -> str | None:
    spans = " and ".join(f"{kind} since {time}" for kind, time in since.items())
    return f"Listed with its writer's {spans}" if spans else None


def _plain(text: object) -> str | None:
    return html.unescape(text) if isinstance(text, str) else None
