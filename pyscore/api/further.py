"""Asking for what belongs to fetched questions: comments, answers, and askers' accounts and posts.

Every list comes newest first. So one that is cut off, by a limit or a failure, is still whole from
its oldest item on, and serves the questions and accounts that are newer than that.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from pyscore.api.client import PAGE_SIZE, Check, Client, Page, Parameter, times_on
from pyscore.api.fetched import RECENT_DAYS, Known
from pyscore.dumps.lookups import KEY
from pyscore.errors import PyscoreError

Item = dict[str, Any]

_PAGES = 10  # at most, for 100 ids
_USER_FIELDS = ("user_id", "account_id", "creation_date", "display_name", "reputation")


class Further:
    """`is_every_newest` says that the pages that are no rechecks list the site's newest in full."""

    def __init__(
        self,
        client: Client,
        pages: list[Page],
        known: Known,
        say: Callable[[str], None],
        is_every_newest: bool,
    ) -> None:
        self._client, self._pages, self._known, self._say = client, pages, known, say
        dated = (item for page in pages for item in page["items"] if _has(item, "creation_date"))
        self._questions = {item["question_id"]: item for item in dated}
        self._new = {n: item for n, item in self._questions.items() if n not in known.settled}
        self._questions_since = _reach(_newest_pages(pages)) if is_every_newest else None
        self._found: dict[str, dict[int | None, list[Item]]] = defaultdict(
            lambda: defaultdict(list)
        )
        self._with_comments: set[int] = set()
        self._with_answers = {n for n, q in self._questions.items() if q.get("answer_count") == 0}
        self._posts_since: dict[int | None, int] = {}
        self._has_failed = False

    def ask(self, turn: int) -> None:
        """Each turn begins with another step, so that a small budget starves none."""
        steps = [
            ("comments", self._ask_for_comments),
            ("askers' accounts", self._ask_for_accounts),
            ("askers' posts", self._ask_for_posts),
        ]
        first = turn % len(steps)
        for name, step in [*steps[first:], *steps[:first], ("answers", self._ask_for_answers)]:
            try:
                step()
            except PyscoreError as failure:
                self._has_failed = True
                self._say(f"Going on without some {name}, whose features are NULL. {failure}")

    def pages(self, *, keeps_fuller: bool) -> list[Page]:
        """The pages, each with what was found for its questions.

        With `keeps_fuller`, an open question that today's snapshot has with its comments is not
        listed again without them, just because the budget ran out.
        """
        fuller = self._known.with_comments_today - self._with_comments - self._new.keys()
        pages = []
        for page in self._pages:
            items = page["items"]
            if keeps_fuller and not self._has_failed and page.get("is_newest"):
                items = [q for q in items if q["question_id"] not in fuller or "closed_date" in q]
            pages.append(page | {"items": items, KEY: self._of(items)})
        return pages

    def _of(self, questions: list[Item]) -> dict[str, list[Item]]:
        ids = [question["question_id"] for question in questions]
        owners = list(dict.fromkeys(map(owner_of, questions)))
        keys = {"comments": ids, "answers": ids, "users": owners, "posts": owners}
        further = {
            table: [item for key in keys[table] for item in self._found[table][key]]
            for table in keys
        }
        further["posts"] += filter(None, map(self._own_post, questions))
        further["lookups"] = [
            {
                "question_id": each,
                "has_comments": each in self._with_comments,
                "has_answers": each in self._with_answers,
            }
            for each in ids
        ]
        return further

    def _own_post(self, question: Item) -> Item | None:
        """A new question, with the times since which its asker's posts are all at hand."""
        question_id, owner = question["question_id"], owner_of(question)
        if question_id not in self._new or owner is None:
            return None
        # A list that lacks the question itself is out of date.
        is_listed = any(post["post_id"] == question_id for post in self._found["posts"][owner])
        listed_since = self._posts_since.get(owner) if is_listed else None
        times = [time for time in (listed_since, self._questions_since) if time is not None]
        post = _post(question | {"post_id": question_id, "post_type": "question"})
        since = {"questions_since": min(times, default=None), "answers_since": listed_since}
        return post | since if times else None

    def _ask_for_comments(self) -> None:
        wanted = self._watched()
        self._list_rows("comments", "comment_id", "post_id", wanted, self._with_comments)

    def _ask_for_answers(self) -> None:
        wanted = self._watched() - self._with_answers
        self._list_rows("answers", "answer_id", "question_id", wanted, self._with_answers)

    def _list_rows(self, table: str, key: str, parent: str, ids: set[int], whole: set[int]) -> None:
        def fits(item: Item) -> bool:
            return _has(item, key, parent, "creation_date") and item[parent] in ids

        for batch in _batches(ids):
            for items, since in self._list(f"questions/{{}}/{table}", batch, fits):
                for item in items:
                    self._found[table][item[parent]].append(item)
                for each in batch:
                    question, rows = self._questions[each], self._found[table][each]
                    count = question.get(f"{table.removesuffix('s')}_count")
                    is_short = isinstance(count, int) and len({row[key] for row in rows}) < count
                    if since <= question["creation_date"] and not is_short:
                        whole.add(each)

    def _ask_for_accounts(self) -> None:
        def fits(item: Item) -> bool:
            return _has(item, "user_id", "creation_date")

        for batch in _batches(self._askers() - self._known.accounts):
            for page in self._client.listing("users/{}", batch, fits, 1, filter=None):
                for user in page["items"]:
                    kept = {name: user.get(name) for name in _USER_FIELDS}
                    self._found["users"][user["user_id"]].append(kept)

    def _ask_for_posts(self) -> None:
        def fits(item: Item) -> bool:
            return _has(item, "post_id", "creation_date") and "post_type" in item

        start = self._known.dumped_until
        for batch in _batches(self._askers()):
            options = {"fromdate": start or None, "filter": None}
            for items, since in self._list("users/{}/posts", batch, fits, **options):
                for item in items:
                    if item["post_type"] in ("question", "answer"):
                        self._found["posts"][owner_of(item)].append(_post(item))
                self._posts_since |= dict.fromkeys(batch, max(since, start))

    def _list(
        self, route: str, ids: list[int], fits: Check, **parameters: Parameter
    ) -> Iterator[tuple[list[Item], int]]:
        """Each page's items, and the time from which the list is whole by then."""
        for page in self._client.listing(route, ids, fits, _PAGES, **parameters):
            if (since := _reach([page])) is not None:
                yield page["items"], since

    def _watched(self) -> set[int]:
        """Those whose comments and answers are worth calls: the new and the recent.

        Closed ones too, or else a missing count would tell a model that a closure is to come.
        """
        times = (question["creation_date"] for question in self._questions.values())
        oldest = max([self._known.newest_asked_at, *times]) - RECENT_DAYS * 86_400
        return self._new.keys() | {
            question_id
            for question_id, question in self._questions.items()
            if question["creation_date"] >= oldest or question_id in self._known.unfinished
        }

    def _askers(self) -> set[int]:
        return set(filter(None, map(owner_of, self._new.values())))


def owner_of(item: Item) -> int | None:
    owner = item.get("owner")
    is_user = isinstance(owner, dict) and _has(owner, "user_id") and owner["user_id"] > 0
    return item["owner"]["user_id"] if is_user else None


def _newest_pages(pages: list[Page]) -> list[Page]:
    return [page for page in pages if page.get("is_newest")]


def _reach(pages: list[Page]) -> int | None:
    """The time from which a list that ends with these pages is whole; 0 if it is all there."""
    if pages and not pages[-1]["has_more"]:
        return 0
    return min((time + 1 for time in times_on(pages)), default=None)


def _post(item: Item) -> Item:
    kept = {name: item[name] for name in ("post_id", "post_type", "creation_date")}
    return kept | {"owner": {"user_id": owner_of(item)}}


def _has(item: Item, *numbers: str) -> bool:
    return all(type(item.get(name)) is int and abs(item[name]) < 2**32 for name in numbers)


def _batches(ids: Iterable[int]) -> Iterator[list[int]]:
    """The highest ids first: those of the newest questions and accounts."""
    ordered = sorted(ids, reverse=True)
    return (ordered[start : start + PAGE_SIZE] for start in range(0, len(ordered), PAGE_SIZE))
