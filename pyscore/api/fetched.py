"""What a fetch needs to know from the warehouse, and what it shows afterwards."""

from collections.abc import Collection

import pandas as pd

from pyscore.errors import PyscoreError
from pyscore.registry import saved_models
from pyscore.warehouse.connection import Connection, has_table
from pyscore.warehouse.sites import host_of

# Most closures and deletions come within this many days.
RECENT_DAYS = 60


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
