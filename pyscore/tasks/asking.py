"""Predicting a question's fate at the moment of asking."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

from pyscore.errors import PyscoreError
from pyscore.learning.catalog import TARGETS
from pyscore.tasks.task import MIN_POSITIVES, Task
from pyscore.warehouse import frames
from pyscore.warehouse.connection import Connection

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

ENOUGH_DELETIONS = 100


class Asking(Task):
    """Features are from `question_frames`, and labels from `question_targets`."""

    models = ("flag-all",)
    keys: ClassVar = {"is_outlook": False}
    is_at_asking = True

    def choose_target(
        self, connection: Connection, site: str, asked: str | None = None
    ) -> tuple[str | None, str]:
        if asked:
            return asked, "as asked"
        deletions, kept = _outcomes(connection, site, "deleted")
        bad, good = _outcomes(connection, site, "low_quality")
        if deletions >= ENOUGH_DELETIONS and kept >= MIN_POSITIVES:
            return "deleted", f"{deletions:,} deletions are enough to learn from"
        if min(bad, good) >= MIN_POSITIVES:
            return "low_quality", (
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

    def labelled(self, connection: Connection, site: str, target: str, limit: int) -> pd.DataFrame:
        if target not in TARGETS:
            raise PyscoreError(
                f"There is no target {target!r}. Choose one of: {', '.join(TARGETS)}."
            )
        frames.require_frames(connection)
        labels = connection.execute(
            """
            select question_id, label, known_at, settled_at
            from question_targets
            where site = ? and target = ?
            order by hash(question_id), question_id
            limit ?
            """,
            [site, target, limit],
        ).df()
        questions = frames.read_questions(connection, site, labels["question_id"].tolist())
        return questions.merge(labels, on="question_id")

    def batches(
        self, connection: Connection, site: str, question_ids: np.ndarray
    ) -> Iterator[pd.DataFrame]:
        for start in range(0, len(question_ids), frames.BATCH_ROWS):
            batch = question_ids[start : start + frames.BATCH_ROWS]
            yield frames.read_questions(connection, site, batch.tolist())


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
