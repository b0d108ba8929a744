"""Predicting, from a question's state in a snapshot, whether it is gone by the next."""

from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING, ClassVar

from pyscore.errors import PyscoreError
from pyscore.tasks.targets import Target
from pyscore.tasks.task import MAX_TRAINING_ROWS, Task
from pyscore.warehouse.connection import Connection
from pyscore.warehouse.frames import BATCH_ROWS

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

_STATES = """
select
    site, question_id, snapshot_date, asked_at, due_rule,
    columns([
        'age_days', 'horizon_days', 'score', 'view_count', 'answer_count', 'comment_count',
        'has_good_answer', 'has_accepted_answer', 'is_closed', 'is_duplicate', 'is_owner_deleted',
        'owner_posts', 'owner_score', 'owner_idle_days', 'is_overdue', 'is_due', 'is_ignored'
    ])::double
"""


class Outlook(Task):
    """Features and labels are from `outlook_states`. A question's rows stand side by side."""

    models = ("outlook", "outlook-rules", "outlook-flag-all")
    rows_model = "outlook_states"
    keys: ClassVar = {"is_outlook": True}
    is_at_asking = False
    reads_features = False
    predicted = "is_deleted is not true"
    caveat = "This is the outlook: risk from the latest state, not from the moment of asking."

    def choose_target(
        self, connection: Connection, site: str, asked: Target | None = None
    ) -> tuple[Target | None, str]:
        if asked and asked.name != "deleted":
            raise PyscoreError(f"The outlook predicts deleted, not {asked}. Drop the target.")
        return Target("deleted"), "the outlook is about deletions"

    def redone(self, connection: Connection, site: str, since: date) -> str:
        return "true"

    def labelled(
        self, connection: Connection, site: str, target: Target, limit: int, condition: str = "true"
    ) -> pd.DataFrame:
        return _labelled(connection, site, limit, condition, survivors=False)

    def training_only(
        self, connection: Connection, site: str, condition: str
    ) -> pd.DataFrame | None:
        """Questions first seen in old age: most of those to predict on are as old."""
        rows = _labelled(connection, site, MAX_TRAINING_ROWS, condition, survivors=True)
        return rows if len(rows) else None

    def batches(
        self, connection: Connection, site: str, question_ids: np.ndarray
    ) -> Iterator[pd.DataFrame]:
        """The last state of every question that is not known to be deleted."""
        found = connection.sql(
            f"{_STATES} from outlook_states where site = ? and is_current order by question_id",
            params=[site],
        )
        return (batch.to_pandas() for batch in found.to_arrow_reader(BATCH_ROWS))


def _labelled(
    connection: Connection, site: str, limit: int, condition: str, *, survivors: bool
) -> pd.DataFrame:
    return connection.execute(
        f"""
        from (
            {_STATES}, is_gone as label, null::timestamp as known_at, false as is_known_by_snapshot
            from outlook_states
            where site = ? and is_fit and is_survivor = ? and {condition}
            order by hash(question_id), question_id, snapshot_date
            limit ?
        )
        order by asked_at, question_id, snapshot_date
        """,
        [site, survivors, limit],
    ).df()
