"""Data Explorer's tables, as temporary views of one site as it was last seen."""

import re
from collections.abc import Callable
from datetime import date
from functools import partial

from pyscore.errors import PyscoreError
from pyscore.tsql import lookups
from pyscore.tsql.scopes import Relation
from pyscore.tsql.values import DATETIME, INT, Type
from pyscore.warehouse.connection import Connection
from pyscore.warehouse.quoting import identifier, literal

_POSTS = """Id PostTypeId AcceptedAnswerId ParentId CreationDate DeletionDate Score ViewCount Body
    OwnerUserId OwnerDisplayName LastEditorUserId LastEditorDisplayName LastEditDate
    LastActivityDate Title Tags AnswerCount CommentCount FavoriteCount ClosedDate
    CommunityOwnedDate ContentLicense"""

# Each view's table in the warehouse, and its columns in Data Explorer's order.
_TABLES = {
    "Posts": ("posts", _POSTS),
    "PostsWithDeleted": ("posts", _POSTS),
    "Users": (
        "users",
        """Id Reputation CreationDate DisplayName LastAccessDate WebsiteUrl Location AboutMe Views
        UpVotes DownVotes ProfileImageUrl EmailHash Age AccountId""",
    ),
    "Votes": ("votes", "Id PostId VoteTypeId UserId CreationDate BountyAmount"),
    "Comments": (
        "comments",
        "Id PostId Score Text CreationDate UserDisplayName UserId ContentLicense",
    ),
    "Badges": ("badges", "Id UserId Name Date Class TagBased"),
    "PostHistory": (
        "post_history",
        """Id PostHistoryTypeId PostId RevisionGUID CreationDate UserId UserDisplayName Comment Text
        ContentLicense""",
    ),
    "PostLinks": ("post_links", "Id CreationDate PostId RelatedPostId LinkTypeId"),
    "Tags": ("tags", "Id TagName Count ExcerptPostId WikiPostId IsModeratorOnly IsRequired"),
}
_NAMES = {name.lower(): name for name in (*_TABLES, "PostTags", *lookups.TABLES)}
_TYPES = {"VARCHAR": Type("text", "nvarchar"), "TIMESTAMP": DATETIME, "TINYINT": Type("bit")}
_AS_SHOWN = {
    "BOOLEAN": "cast({} as tinyint)",
    "VARCHAR[]": "'<' || nullif(array_to_string({}, '><'), '') || '>'",
}
# Columns that are filled in where a source lacks them.
_DERIVED = (
    "posts.deletion_date",
    "posts.post_type_id",
    "tags.tag_id",
    "tags.tag_name",
    "tags.count",
)


def _own_name(table: str, column: str) -> str:
    if column == "Id":
        return f"{table.removesuffix('s')}_id"
    return re.sub("(?<=[a-z])(?=[A-Z])", "_", column).lower()


class Views:
    def __init__(self, connection: Connection, site: str, say: Callable[[str], None]) -> None:
        self.connection = connection
        self.site = site
        self.say = say
        self.snapshots = connection.execute(
            "select snapshot_date, moment, newest_at, is_whole, tables, columns from snapshots "
            "where site = ? order by snapshot_date",
            [site],
        ).fetchall()
        self.supplied = {
            name for *_, tables, columns in self.snapshots for name in tables + columns
        }
        self.made: dict[str, Relation] = {}
        self.told: set[str] = set()

    def read(self, name: str) -> Relation:
        """A table that a query names. Says so if the snapshots lack it, or its later rows."""
        relation, view = self.relation(name), _NAMES[name]
        if view in _TABLES:
            table = _TABLES[view][0]
            end, posts_end = self._last_day(table), self._last_day("posts")
            if not self._has(table):
                self._tell(f"No snapshot of {self.site} has the table {view}, so it is empty.")
            elif end and posts_end and end < posts_end:
                self._tell(
                    f"{view} of {self.site} ends with the snapshot of {end}, but Posts goes on to "
                    f"{posts_end}. What happened in between is missing from {view}."
                )
        return relation

    def _has(self, table: str) -> bool:
        return table in self.supplied or (table == "tags" and "posts.tags" in self.supplied)

    def _last_day(self, table: str) -> date | None:
        return max((day for day, *_, tables, _ in self.snapshots if table in tables), default=None)

    def _tell(self, message: str) -> None:
        if message not in self.told:
            self.told.add(message)
            self.say(message)

    def relation(self, name: str) -> Relation:
        if name not in _NAMES:
            raise PyscoreError(
                f"There is no table {name}. The public dumps give: {', '.join(_NAMES.values())}."
            )
        if name not in self.made:
            self.made[name] = self._create(_NAMES[name])
        return self.made[name]

    def _create(self, name: str) -> Relation:
        view = identifier(f"dbo.{name}")
        self.connection.execute(f"create temp view {view} as {self._definition(name)}")
        described = self.connection.execute(f"describe {view}").fetchall()
        columns = {column: _TYPES.get(type, INT) for column, type, *_ in described}
        return Relation(view, columns, is_table=True, on_read=partial(self._check, name))

    def _check(self, view: str, column: str) -> None:
        """Say once that a column which a query reads is NULL only because no snapshot has it."""
        view, column = ("Posts", "Tags") if view == "PostTags" else (view, column)
        if view not in _TABLES:
            return
        table = _TABLES[view][0]
        own = f"{table}.{_own_name(table, column)}"
        if self._has(table) and own not in self.supplied and own not in _DERIVED:
            self._tell(f"No snapshot of {self.site} has {view}.{column}, so it is NULL.")

    def _definition(self, name: str) -> str:
        if name in lookups.TABLES:
            return lookups.definition(self.connection, name)
        if name == "PostTags":
            tags = self.relation("tags").sql
            return f"""
                select used.post_id as PostId, tags.Id as TagId
                from ({self._tag_uses()}) as used
                inner join {tags} as tags on used.tag_name = tags.TagName
            """
        table, columns = _TABLES[name]
        rows = self._posts() if name == "PostsWithDeleted" else self._live(table)
        types = {row[0]: row[1] for row in self.connection.execute(f"describe {rows}").fetchall()}
        listed = []
        for column in columns.split():
            own = _own_name(table, column)
            sql = _AS_SHOWN.get(types.get(own, ""), "{}").format(identifier(own))
            listed.append(f"{sql} as {identifier(column)}")
        return f"select {', '.join(listed)} from ({rows})"

    def _vanished_at(self, table: str) -> str:
        """The moment of the first whole snapshot to lack a row that is no question."""
        made = {"badges": "date", "tags": "null"}.get(table, "creation_date")
        # A dump is cut days before its date, so an export may know rows that are too new for it.
        branches = [
            f"when last_seen_on < date '{day}' and ({made} > timestamp '{newest or moment}') "
            f"is not true then timestamp '{moment}'"
            for day, moment, newest, is_whole, tables, _ in self.snapshots
            if is_whole and table in tables
        ]
        return f"case when false then null::timestamp {' '.join(branches)} end"

    def _posts(self) -> str:
        """Every post. A question's fate is its label, and an answer is deleted with it."""
        return f"""
            select posts.* replace (
                coalesce(
                    deletion_date,
                    least(deleted_at, if(post_type_id = 1, null, {self._vanished_at("posts")}))
                ) as deletion_date
            )
            from main.posts
            left join (
                select question_id, deleted_at from main.question_labels
                where site = {literal(self.site)} and is_deleted
            ) on question_id = if(post_type_id = 1, post_id, parent_id)
            where site = {literal(self.site)}
        """

    def _live(self, table: str) -> str:
        if table == "posts":
            return f"select * from ({self._posts()}) where deletion_date is null"
        rows = (
            f"select * from main.{table} "
            f"where site = {literal(self.site)} and {self._vanished_at(table)} is null"
        )
        if table in ("comments", "post_history"):
            deleted = f"select post_id from ({self._posts()}) where deletion_date is not null"
            return f"select * from ({rows}) anti join ({deleted}) using (post_id)"
        if table == "tags":
            # A tag that no Tags table lists gets a negative id, so that PostTags is complete.
            return f"""
                {rows}
                union all by name
                select -row_number() over (order by tag_name) as tag_id, tag_name, count(*) as count
                from ({self._tag_uses()})
                anti join ({rows}) using (tag_name)
                group by tag_name
            """
        return rows

    def _tag_uses(self) -> str:
        return f"select post_id, unnest(tags) as tag_name from ({self._live('posts')})"
