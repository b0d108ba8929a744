"""Frames for the outlook: questions as they stood in a snapshot, not as they were asked."""

from collections.abc import Iterator

import pandas as pd

from pyscore.warehouse.connection import Connection
from pyscore.warehouse.frames import BATCH_ROWS, MAX_TRAINING_ROWS

_STATES = """
select
    site, question_id, snapshot_date, asked_at, due_rule,
    columns([
        'age_days', 'horizon_days', 'score', 'view_count', 'answer_count', 'comment_count',
        'has_good_answer', 'has_accepted_answer', 'is_closed', 'is_duplicate', 'is_owner_deleted',
        'owner_posts', 'owner_score', 'owner_idle_days', 'is_overdue'
    ])::double,
    (due_rule is not null)::double as is_due,
    (score <= 0 and answer_count = 0)::double as is_ignored
"""


def read_labelled(
    connection: Connection, site: str, max_rows: int = MAX_TRAINING_ROWS
) -> pd.DataFrame:
    """A row with a `label` for each question and snapshot, a question's rows side by side."""
    return _labelled(connection, site, max_rows, survivors=False)


def read_survivors(connection: Connection, site: str) -> pd.DataFrame | None:
    """The same for questions first seen in old age.

    They are never tested on, but they are learned from: most of today's questions are as old.
    """
    rows = _labelled(connection, site, MAX_TRAINING_ROWS, survivors=True)
    return rows if len(rows) else None


def read_batches(connection: Connection, site: str) -> Iterator[pd.DataFrame]:
    """The last state of each question that is not known to be deleted."""
    found = connection.sql(
        f"{_STATES} from outlook_states where site = ? and is_current order by question_id",
        params=[site],
    )
    return (batch.to_pandas() for batch in found.to_arrow_reader(BATCH_ROWS))


def _labelled(connection: Connection, site: str, max_rows: int, *, survivors: bool) -> pd.DataFrame:
    """Past the limit, the questions with the lowest hash of their id are kept."""
    return connection.execute(
        f"""
        from (
            {_STATES}, is_gone as label
            from outlook_states
            where site = ? and is_fit and is_survivor = ?
            order by hash(question_id), question_id, snapshot_date
            limit {int(max_rows)}
        )
        order by asked_at, question_id, snapshot_date
        """,
        [site, survivors],
    ).df()
