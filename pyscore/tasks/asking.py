"""Predicting a question's fate at the moment of asking."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

from pyscore.tasks.targets import Target
from pyscore.tasks.task import MIN_POSITIVES, Task
from pyscore.warehouse import frames
from pyscore.warehouse.connection import Connection

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

ENOUGH_DELETIONS = 100
_NEWEST = "asked_at desc, question_id desc"


class Asking(Task):
    """Features are from `question_frames`, and labels from the target."""

    models = ("flag-all",)
    rows_model = "question_frames"
    keys: ClassVar = {"is_outlook": False}
    is_at_asking = True
    shipped_targets = ("low_quality",)
    fallback_targets = ("low_quality", "closed", "deleted")
    caveat = (
        "This is the risk at the moment of asking, mostly of questions that the model was "
        "trained on. `pyscore run`, or `train --model triage` and `predict`, ranks by the "
        "risk now."
    )

    def choose_target(
        self, connection: Connection, site: str, asked: Target | None = None
    ) -> tuple[Target | None, str]:
        if asked:
            return asked, "as asked"
        deletions, kept = _outcomes(connection, site, "deleted")
        bad, good = _outcomes(connection, site, "low_quality")
        if deletions >= ENOUGH_DELETIONS and kept >= MIN_POSITIVES:
            return Target("deleted"), f"{deletions:,} deletions are enough to learn from"
        if min(bad, good) >= MIN_POSITIVES:
            return Target("low_quality"), (
                f"{bad:,} low-quality questions to learn from, and {deletions:,} deletions where "
                f"`deleted` needs about {ENOUGH_DELETIONS}"
            )
        return None, (
            f"{bad:,} of the {bad + good:,} questions fit to learn from are low quality and "
            f"{deletions:,} are deleted; a model needs at least {MIN_POSITIVES} of each outcome. "
            "Add a larger or later dump of the site"
        )

    def is_thin(self, connection: Connection, site: str) -> bool:
        return self.choose_target(connection, site)[0] is None

    def labelled(
        self, connection: Connection, site: str, target: Target, limit: int, condition: str = "true"
    ) -> pd.DataFrame:
        rows = f"({target.query(connection)})"
        return _read(connection, site, rows, condition, _NEWEST, limit)

    def of_all_years(
        self, connection: Connection, site: str, target: Target, limit: int, condition: str = "true"
    ) -> pd.DataFrame:
        rows = f"({target.query(connection)})"
        return _read(connection, site, rows, condition, "hash(question_id), question_id", limit)

    def every_row(
        self, connection: Connection, site: str, target: Target, limit: int, condition: str = "true"
    ) -> pd.DataFrame:
        rows = f"""
            (select site, question_id, asked_at from question_labels where is_fit)
            left join ({target.query(connection)}) using (site, question_id, asked_at)
        """
        return _read(connection, site, rows, condition, _NEWEST, limit)

    def batches(
        self, connection: Connection, site: str, question_ids: np.ndarray
    ) -> Iterator[pd.DataFrame]:
        for start in range(0, len(question_ids), frames.BATCH_ROWS):
            batch = question_ids[start : start + frames.BATCH_ROWS]
            yield frames.read_questions(connection, site, batch.tolist())


def _read(
    connection: Connection, site: str, rows: str, condition: str, order: str, limit: int
) -> pd.DataFrame:
    labels = connection.execute(
        f"""
        select
            question_id, label, known_at, settled_at,
            exists (
                from snapshots
                where site = $site and (known_at = moment or known_at::date = snapshot_date)
            ) as is_known_by_snapshot
        from {rows}
        where site = $site and {condition}
        order by {order}
        limit $limit
        """,
        {"site": site, "limit": limit},
    ).df()
    questions = frames.read_questions(connection, site, labels["question_id"].tolist())
    return questions.merge(labels, on="question_id")


def _outcomes(connection: Connection, site: str, target: str) -> tuple[int, int]:
    """The site's positives and negatives that are fit to learn from."""
    [(positives, rows)] = connection.execute(
        f"""
        select count(*) filter (is_{target}), count(*)
        from question_labels where site = ? and is_fit_for_{target}
        """,
        [site],
    ).fetchall()
    return positives, rows - positives
