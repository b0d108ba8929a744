"""Predicting, at a later moment, whether an open question is closed or deleted within 30 days."""

from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING, ClassVar

from pyscore.errors import PyscoreError
from pyscore.tasks.asking import Asking
from pyscore.tasks.targets import Target
from pyscore.tasks.task import Task
from pyscore.warehouse import frames
from pyscore.warehouse.connection import Connection

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

TARGET = "closed_or_deleted"
MAX_QUESTIONS = 30_000  # the newest; each has about ten moments
OLD_DAYS = 90

# How often a question's age had doubled since OLD_DAYS, at the latest of some snapshots.
_BAND = f"""floor(log2(greatest(
    epoch((select max(moment) from snapshots where site = $site and {{}}) - asked_at) / 86400, 1
) / {OLD_DAYS}))"""
_STATE = """columns(moments.* exclude (site, question_id, moment_at, is_closed)) as "now_\\0" """


class Triage(Task):
    """States are from `question_moments`, and labels from `moment_outcomes`."""

    models = ("triage",)
    rows_model = "question_moments"
    keys: ClassVar = {"is_outlook": False}
    is_at_asking = False
    is_ever_in_sample = False  # the next 30 days have not happened
    shipped_targets = (TARGET,)
    protocols = ("replay",)
    predicted = "is_closed is not true and is_deleted is not true"

    def redone(self, connection: Connection, site: str, since: date) -> str:
        changed = "last_seen_on >= $since"
        dumps = "from snapshots where site = ? and snapshot_date >= ? and is_whole"
        # A dump shows every question again, and nothing has happened to most of them.
        if since > date.min and connection.execute(dumps, [site, since]).fetchall():
            changed += """ and question_id in (
                select question_id from intermediate.int_question_changes
                where site = $site and seen_on >= $since
            )"""
        return f"""
            {changed}
            or {_BAND.format("snapshot_date < $since")} < {_BAND.format("true")}
            or {_BAND.format("snapshot_date < $since")} < 0
        """

    def choose_target(
        self, connection: Connection, site: str, asked: Target | None = None
    ) -> tuple[Target | None, str]:
        if asked and asked.name != TARGET:
            raise PyscoreError(
                f"triage predicts closure or deletion within 30 days, not {asked}. Drop the target."
            )
        return Target(TARGET), "within 30 days of the moment"

    def labelled(
        self, connection: Connection, site: str, target: Target, limit: int, condition: str = "true"
    ) -> pd.DataFrame:
        """The questions as asked, and then their open moments. A label that is not known is NA."""
        import pandas as pd

        from pyscore.learning.labels import joined

        limit = min(limit, MAX_QUESTIONS)
        questions = Asking().every_row(connection, site, Target("low_quality"), limit, condition)
        moments = self.moments(connection, site, questions["question_id"].tolist())
        moments["label"] = moments["label"].astype("boolean").where(moments.pop("is_fit"), pd.NA)
        return joined(questions, moments.assign(is_known_by_snapshot=False))

    def every_row(
        self, connection: Connection, site: str, target: Target, limit: int, condition: str = "true"
    ) -> pd.DataFrame:
        return self.labelled(connection, site, target, limit, condition)

    def outcomes(self, rows: pd.DataFrame) -> pd.Series:
        return rows[rows["now_age_days"].notna()].groupby("question_id")["label"].max().dropna()

    def sample(self, connection: Connection, site: str, rows: pd.DataFrame) -> pd.DataFrame:
        return next(self.batches(connection, site, rows["question_id"].unique()[-100:]))

    def moments(self, connection: Connection, site: str, question_ids: list[int]) -> pd.DataFrame:
        """The moments at which these questions were open, with the outcomes that are known."""
        return frames.read_chosen(
            connection,
            site,
            question_ids,
            f"""
            select
                site, question_id, asked_at, moment_at, {_STATE}, label, known_at, settled_at,
                outcomes.is_fit is true as is_fit
            from question_moments as moments
            inner join (select site, question_id, asked_at from question_labels)
                using (site, question_id)
            left join moment_outcomes as outcomes using (site, question_id, moment_at)
            where not moments.is_closed
            order by asked_at, question_id, moment_at
            """,
        )

    def batches(
        self, connection: Connection, site: str, question_ids: np.ndarray
    ) -> Iterator[pd.DataFrame]:
        """Each question as last seen, at the age that it has now."""
        for questions in Asking().batches(connection, site, question_ids):
            states = frames.read_chosen(
                connection,
                site,
                questions["question_id"].tolist(),
                f"""
                select
                    question_id, {_STATE},
                    epoch((select max(moment) from snapshots where site = moments.site) - moment_at)
                        / 3600 as hours_since
                from question_moments as moments
                """,
                latest_only=True,
            )
            hours = states.pop("hours_since")
            states["now_age_days"] += hours / 24
            states["now_hours_since_comment"] += hours
            yield questions.merge(states, on="question_id")
