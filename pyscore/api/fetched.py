"""What a fetch needs to know from the warehouse, and what it shows afterwards."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date

import pandas as pd

from pyscore.errors import PyscoreError
from pyscore.registry import saved_models
from pyscore.warehouse.connection import Connection, has_table
from pyscore.warehouse.sites import host_of

# Most closures and deletions come within this many days.
RECENT_DAYS = 60
YOUNG_DAYS = 7
# A dump's tables are written one after another, so its posts may end before its newest row.
_DUMP_MARGIN_DAYS = 7


@dataclass
class Known:
    """What a fetch need not ask for again. Times are in seconds since 1970."""

    newest_asked_at: int = 0
    dumped_until: int = 0  # The latest dump has the posts before this.
    has_other_source_today: bool = False
    accounts: set[int] = field(default_factory=set)
    # Questions whose features are final, or whose asker's posts have been listed.
    settled: set[int] = field(default_factory=set)
    with_comments_today: set[int] = field(default_factory=set)
    unfinished: set[int] = field(default_factory=set)  # new today, and lacking comments or answers


def known(
    connection: Connection, site: str, today: date, questions: list[int], users: list[int]
) -> Known:
    """`accounts` and `settled` are from among these users and questions."""
    if not has_table(connection, "int_listed_posts", "intermediate"):
        return Known()
    [(newest, dumped, is_shared, *lists)] = connection.execute(
        f"""
        select
            (select epoch(max(asked_at)) from intermediate.int_first_sightings where site = $site),
            (
                select epoch(max(newest_at) - interval {_DUMP_MARGIN_DAYS} day)
                from intermediate.int_coverage
                where site = $site and is_whole and has_owners and has_answers
                    and snapshot_date < $today
            ),
            exists (
                from raw.raw_snapshots
                where site = $site and snapshot_date = $today and fetched_at is null
            ),
            array(
                select user_id from intermediate.int_accounts
                where site = $site and seen_on <= $today
                    and user_id in (select unnest($users::bigint[]))
            ),
            array(
                select question_id from intermediate.int_first_sightings
                where site = $site and snapshot_date < $today
                    and question_id in (select unnest($questions::bigint[]))
                union all
                select post_id from intermediate.int_listed_posts
                where site = $site and snapshot_date = $today and has_earlier_answers
            ),
            array(
                select question_id from staging.stg_lookups
                where site = $site and snapshot_date = $today and comments_listed_at = seen_at
            ),
            array(
                select question_id from staging.stg_lookups
                semi join intermediate.int_first_sightings using (site, snapshot_date, question_id)
                where site = $site and snapshot_date = $today
                    and (comments_listed_at is null or answers_listed_at is null)
            )
        """,
        {"site": site, "today": today, "questions": questions, "users": users},
    ).fetchall()
    return Known(int(newest or 0), int(dumped or 0), is_shared, *map(set, lists))


def real_host(connection: Connection, site: str) -> str | None:
    """The site's address, if it is known. A synthetic site is refused."""
    if not has_table(connection, "snapshots"):
        return None
    if connection.execute("from snapshots where site = ? and is_synthetic", [site]).fetchall():
        raise PyscoreError(
            f"{site} is synthetic, so the API knows nothing of it. Name a real site."
        )
    return host_of(connection, site)


def due_for_recheck(connection: Connection, site: str, limit: int) -> list[int]:
    """Recent questions before old ones; within each, those that have waited longest for a check."""
    if not has_table(connection, "stg_rechecks", "staging"):
        return []
    rows = connection.execute(
        f"""
        with questions as (
            select post_id as question_id, min(creation_date) as asked_at
            from staging.stg_posts
            where site = $site and post_type_id = 1
            group by all
        ),

        checks as (
            select question_id, max(checked_at) as checked_at
            from staging.stg_rechecks
            where site = $site
            group by all
        )

        select question_id
        from questions
        left join checks using (question_id)
        order by
            asked_at < (select max(asked_at) from questions) - interval {RECENT_DAYS} day,
            checked_at nulls first,
            asked_at desc,
            question_id
        limit $limit
        """,
        {"site": site, "limit": limit},
    ).fetchall()
    return [question_id for (question_id,) in rows]


def due_in_round(
    connection: Connection,
    site: str,
    today: date,
    just_seen: Collection[int],
    limit: int,
    others: int,
) -> list[int]:
    """Young open questions, however often checked; then at most `others` not yet checked today."""
    if not has_table(connection, "question_labels"):
        return []
    rows = connection.execute(
        f"""
        with checks as (
            select
                question_id,
                max(checked_at) as checked_at,
                arg_max(is_missing, checked_at) as is_missing
            from staging.stg_rechecks
            where site = $site
            group by all
        ),

        questions as (
            select
                *,
                date_diff('day', asked_at, max(asked_at) over ()) as age,
                is_missing is true or is_closed is not true and age <= {YOUNG_DAYS} as is_urgent
            from (from question_labels where site = $site and is_deleted is not true)
            left join checks using (question_id)
        )

        select question_id, is_urgent from questions
        where (checked_at >= $today) is not true
            or is_urgent and question_id not in (select unnest($seen::bigint[]))
        order by
            not is_urgent,
            is_missing is not true,
            age > {RECENT_DAYS},
            checked_at nulls first,
            asked_at desc,
            question_id
        limit $limit
        """,
        {"site": site, "today": today, "seen": list(just_seen), "limit": limit},
    ).fetchall()
    urgent = sum(is_urgent for _, is_urgent in rows)
    return [question_id for question_id, _ in rows[: urgent + others]]


def has_dump(connection: Connection, site: str) -> bool:
    return bool(connection.execute("from snapshots where site = ? and is_whole", [site]).fetchall())


def states(connection: Connection, site: str, question_ids: Collection[int]) -> dict[int, str]:
    """Whether each of these questions that is known is open, closed or deleted."""
    if not has_table(connection, "question_labels"):
        return {}
    rows = connection.execute(
        """
        select
            question_id,
            case when is_deleted then 'deleted' when is_closed then 'closed' else 'open' end
        from question_labels
        where site = ? and question_id in (select unnest(?::bigint[]))
        """,
        [site, list(question_ids)],
    ).fetchall()
    return dict(rows)


def has_model(connection: Connection, site: str) -> bool:
    return any(saved.site == site and saved.is_current for saved in saved_models.read(connection))


def scored(connection: Connection, site: str, question_ids: Collection[int]) -> pd.DataFrame:
    """These questions with the current model's predictions, if any; the riskiest first."""
    return connection.execute(
        """
        select question_id, asked_at, probability, is_flagged, title, reasons
        from question_labels
        inner join question_text using (site, question_id)
        left join (
            from predictions
            semi join (from saved_models where is_current) using (site, model, target)
        ) using (site, question_id)
        where site = ? and question_id in (select unnest(?::bigint[]))
        order by probability desc, asked_at desc, question_id
        """,
        [site, list(question_ids)],
    ).df()
