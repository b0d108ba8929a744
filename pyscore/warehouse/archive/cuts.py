"""Tells from a snapshot's own rows that one of its files is a sample, or was cut short.

The signs rest on what does not change as a site goes on: which row refers to which, and when it was
made. True dumps show none of them, but each table is written at its own time, so a few strays pass.
"""

from pyscore.warehouse.archive.records import Load, LoadedSnapshot
from pyscore.warehouse.archive.versions import shown
from pyscore.warehouse.connection import Connection

# Rows that refer to a post, and go with it when it is deleted.
_REFERENCES = {"posts": "parent_id", "comments": "post_id", "post_history": "post_id"}
_NOUNS = {"posts": "answers", "comments": "comments", "post_history": "rows of history"}

# For each table: its time, and the condition on which a post must have left a row in it.
_TRACES = {
    "votes": ("creation_date", "score <> 0"),
    "comments": ("creation_date", "comment_count > 0"),
    "post_history": ("creation_date", "true"),
    "badges": ("date", "score > 0 and owner_user_id > 0"),
}

# For each table: the posts that can be checked against it, and whether a post's rows are missing.
_CHECKS = {
    "votes": [
        """
        select accepted.post_id not in (select post_id from rows where vote_type_id = 1)
        from posts as questions
        inner join posts as accepted
            on questions.accepted_answer_id = accepted.post_id
            and questions.post_id = accepted.parent_id
        """
    ],
    "post_history": [
        "select post_id not in (select post_id from rows where post_history_type_id = 2) from posts"
    ],
    "comments": [
        # Counts that never match are not counts of these comments, and tell nothing.
        """
        select comment_count > coalesce(found, 0)
        from posts
        left join (select post_id, count(*) as found from rows group by all) using (post_id)
        where comment_count > 0
        qualify avg((comment_count = coalesce(found, 0))::integer) over () > 0.2
            and count_if(comment_count < found) over () < 0.01 * count(*) over ()
        """
    ],
    "users": [
        """
        select owner_user_id not in (select user_id from rows)
        from (select distinct owner_user_id from posts where owner_user_id > 0)
        """
    ],
}
_FEW = 10
_MISSING_SHARE = 0.15


def references_to_absent_posts(snapshot: LoadedSnapshot) -> str:
    """A query for the `post_id` and `noun` of each row whose post the snapshot lacks."""
    posts = shown([snapshot.loads["posts"]])
    references = " union all ".join(
        f"select {column} as post_id, '{_NOUNS[name]}' as noun from ({shown([load])})"
        for name, column in _REFERENCES.items()
        if (load := snapshot.loads.get(name))
    )
    return f"from ({references}) anti join ({posts}) using (post_id) where post_id is not null"


def sign_of_missing_posts(connection: Connection, snapshot: LoadedSnapshot) -> str | None:
    """In words, if many rows belong to posts that are not there."""
    for noun, strays, posts in connection.execute(
        f"""
        select noun, count(*), count(distinct post_id)
        from ({references_to_absent_posts(snapshot)})
        group by noun
        order by noun
        """
    ).fetchall():
        if posts >= max(3, 0.002 * snapshot.loads["posts"].row_count):
            return (
                f"it lacks {posts:,} posts to which {strays:,} {noun} of the same snapshot belong"
            )
    return None


def cut_tables(connection: Connection, snapshot: LoadedSnapshot) -> list[str]:
    """The tables that are empty, or that plainly lack rows which the posts must have."""
    if "lookups" in snapshot.loads and not snapshot.is_whole:
        return []  # A fetch says for each question what it has.
    posts = f"""
        select * from ({shown([snapshot.loads["posts"]])})
        where post_type_id in (1, 2) and deletion_date is null
    """
    return sorted(
        name
        for name, load in snapshot.loads.items()
        # An export's accounts are of use even if they are not all there.
        if name in _TRACES or (name == "users" and (snapshot.is_whole or not load.row_count))
        if not load.row_count or _lacks_rows(connection, posts, load)
    )


def _lacks_rows(connection: Connection, posts: str, load: Load) -> bool:
    checks = list(_CHECKS.get(load.table_name, []))
    relations = f"posts as not materialized ({posts}), rows as not materialized ({shown([load])})"
    if load.table_name in _TRACES:
        time, leaves_a_row = _TRACES[load.table_name]
        [(outside, all_posts)] = connection.execute(
            f"""
            with {relations}
            select
                count_if(
                    creation_date not between (select min({time}) - interval 30 day from rows)
                    and (select max({time}) + interval 7 day from rows)
                ),
                count(*)
            from posts
            where {leaves_a_row}
            """
        ).fetchall()
        # A badge comes only with a user's first good post, so a quiet site may have none for long.
        if all_posts and outside >= max(_FEW * (5 if time == "date" else 1), 0.02 * all_posts):
            return True
    for check in checks:
        [(missing, checked)] = connection.execute(
            f"with {relations} select count_if(#1), count(*) from ({check})"
        ).fetchall()
        if checked and missing >= max(_FEW, _MISSING_SHARE * checked):
            return True
    return False
