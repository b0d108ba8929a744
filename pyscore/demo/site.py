"""The whole life of a synthetic site. Each fact has its time, so any moment can be read off."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from pyscore.demo.prose import Text

NEVER = datetime.max

ACCEPTED, UP, DOWN = 1, 2, 3


@dataclass(eq=False)
class User:
    id: int
    joined_at: datetime
    care: float
    deleted_at: datetime = NEVER

    @property
    def name(self) -> str:
        return f"user{self.id}"


class Revision(NamedTuple):
    at: datetime
    user: User
    text: Text


class Vote(NamedTuple):
    at: datetime
    type: int
    user: User


class Comment(NamedTuple):
    at: datetime
    user: User
    text: str
    score: int


class Notice(NamedTuple):
    """A history row other than a revision: a closure, a migration, and so on."""

    at: datetime
    type: int
    comment: str | None = None


class Badge(NamedTuple):
    at: datetime
    user: User
    name: str


@dataclass(eq=False)
class Post:
    revisions: list[Revision]
    arrived_at: datetime  # later than its creation if it was migrated here
    parent: Post | None = None
    id: int = 0
    daily_views: float = 0
    answers: list[Post] = field(default_factory=list)
    votes: list[Vote] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    duplicate_of: Post | None = None
    closed_at: datetime = NEVER
    reopened_at: datetime = NEVER
    deleted_at: datetime = NEVER
    undeleted_at: datetime = NEVER

    @property
    def created_at(self) -> datetime:
        return self.revisions[0].at

    @property
    def owner(self) -> User:
        return self.revisions[0].user

    def is_visible(self, moment: datetime) -> bool:
        """A deleted question takes its answers with it."""
        question = self.parent or self
        return self.arrived_at <= moment and not (
            question.deleted_at <= moment < question.undeleted_at
        )

    def is_closed(self, moment: datetime) -> bool:
        return self.closed_at <= moment < self.reopened_at

    def count_votes(self, vote_type: int, moment: datetime) -> int:
        return sum(vote.type == vote_type and vote.at <= moment for vote in self.votes)

    def score(self, moment: datetime) -> int:
        return self.count_votes(UP, moment) - self.count_votes(DOWN, moment)

    def views(self, moment: datetime) -> int:
        """Most views come early."""
        return 3 + int(self.daily_views * 4 * (moment - self.created_at).days ** 0.7)


class Site(NamedTuple):
    users: list[User]
    posts: list[Post]
    badges: list[Badge]
