"""A dump, served as the API would have shown its site at a moment."""

import html
import re
from collections import defaultdict
from datetime import UTC, datetime

from tests.sites import rows

DAY = 86_400


def seconds(text):
    return int(datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp())


class Clock:
    """Stands in for the module `time`. Waiting takes none."""

    def __init__(self, now):
        self.now = now

    def time(self):
        return self.now

    def sleep(self, length):
        self.now += length


class Replay:
    """`deleted` has the ids of questions that are no longer shown."""

    def __init__(self, snapshot, clock, quota=10_000):
        self.clock, self.quota, self.deleted = clock, quota, set()
        self.spent = defaultdict(int)
        self.tables = {
            name: [
                row | {"at": seconds(row["CreationDate"])} for row in rows(snapshot / f"{name}.xml")
            ]
            for name in ("Posts", "Comments", "Users", "Votes")
        }

    def reply(self, route, ids, query):
        """The items of a route such as `users/{}/posts`, and what is left of the quota."""
        self.spent[self.clock.now // DAY] += 1
        posts = [post for post in self._so_far("Posts") if int(post["Id"]) not in self.deleted]
        answers = [self._post(p, "answer_id") for p in posts if p["PostTypeId"] == "2"]
        found = {
            "questions": lambda: self._questions(posts),
            "questions/{}": lambda: [q for q in self._questions(posts) if q["question_id"] in ids],
            "questions/{}/answers": lambda: [a for a in answers if a["question_id"] in ids],
            "questions/{}/comments": lambda: self._comments(ids),
            "users/{}": lambda: self._users(ids),
            "users/{}/posts": lambda: self._posts_of(ids, posts),
        }[route]()
        items = [item for item in found if item["creation_date"] >= int(query.get("fromdate", 0))]
        return items, self.quota - self.spent[self.clock.now // DAY]

    def _so_far(self, table):
        return [row for row in self.tables[table] if row["at"] < int(self.clock.now)]

    def _post(self, row, key):
        item = {key: int(row["Id"]), "creation_date": row["at"], "body": row["Body"], "score": 0}
        parent = {"question_id": int(row["ParentId"])} if "ParentId" in row else {}
        return item | parent | _owner(row.get("OwnerUserId"))

    def _questions(self, posts):
        scores, answers = defaultdict(int), defaultdict(int)
        for vote in self._so_far("Votes"):
            if vote["at"] + DAY <= self.clock.now:
                scores[vote["PostId"]] += {"2": 1, "3": -1}.get(vote["VoteTypeId"], 0)
        for post in posts:
            answers[post.get("ParentId")] += 1
        items = []
        for row in (post for post in posts if post["PostTypeId"] == "1"):
            item = self._post(row, "question_id") | {
                "title": html.escape(row["Title"]),
                "tags": re.findall(r"[^<>|]+", row["Tags"]),
                "score": scores[row["Id"]],
                "answer_count": answers[row["Id"]],
                "view_count": 1,
            }
            if "ClosedDate" in row and seconds(row["ClosedDate"]) < self.clock.now:
                item["closed_date"] = seconds(row["ClosedDate"])
            items.append(item)
        return items

    def _comments(self, ids):
        return [
            {
                "comment_id": int(row["Id"]),
                "post_id": int(row["PostId"]),
                "creation_date": row["at"],
                "body": html.escape(row["Text"]),
                **_owner(row.get("UserId")),
            }
            for row in self._so_far("Comments")
            if int(row["PostId"]) in ids
        ]

    def _users(self, ids):
        return [
            {
                "user_id": int(row["Id"]),
                "account_id": int(row.get("AccountId", 0)),
                "creation_date": row["at"],
                "display_name": html.escape(row["DisplayName"]),
            }
            for row in self._so_far("Users")
            if int(row["Id"]) in ids
        ]

    def _posts_of(self, ids, posts):
        kinds = {"1": "question", "2": "answer"}
        return [
            self._post(row, "post_id") | {"post_type": kinds[row["PostTypeId"]]}
            for row in posts
            if row["PostTypeId"] in kinds and int(row.get("OwnerUserId", 0)) in ids
        ]


def _owner(user_id):
    return {"owner": {"user_id": int(user_id)} if user_id else {"user_type": "does_not_exist"}}
