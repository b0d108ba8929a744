"""What training, evaluation and scoring need to know of a task."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING, ClassVar

from pyscore.tasks.targets import Target
from pyscore.warehouse.connection import Connection

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

MIN_POSITIVES = 20
MAX_TRAINING_ROWS = 50_000


class Task(ABC):
    """A set of rows, each a question at a moment, with their labels and features."""

    # The models that belong to it. They are always evaluated, beside any that are asked for.
    models: ClassVar[tuple[str, ...]]
    rows_model: ClassVar[str]  # the dbt model of its rows
    # What tells its rows apart in the evaluation tables.
    keys: ClassVar[dict[str, bool]]
    # Whether the moment is that of asking. Only then is a row final once it is built, and can a
    # model score new questions and be a site's current one.
    is_at_asking: ClassVar[bool]
    reads_features: ClassVar[bool] = True  # those of `question_features`
    shipped_targets: ClassVar[tuple[str, ...]] = ()  # the shipped weights alone can predict these
    fallback_targets: ClassVar[tuple[str, ...]] = ()  # tried if the default one is at chance
    protocols: ClassVar[tuple[str, ...]] = ("rolling", "paper")
    predicted: ClassVar[str] = "true"  # SQL on `question_labels`: those that get a prediction
    is_ever_in_sample: ClassVar[bool] = True
    caveat: ClassVar[str] = ""  # for the reader of a queue that it ranks

    @abstractmethod
    def choose_target(
        self, connection: Connection, site: str, asked: Target | None = None
    ) -> tuple[Target | None, str]:
        """The target and the reason for it; or None, and what the site lacks."""

    @abstractmethod
    def labelled(
        self, connection: Connection, site: str, target: Target, limit: int, condition: str = "true"
    ) -> pd.DataFrame:
        """Rows in time order, with `label`, `known_at` and perhaps `settled_at`.

        `condition` is SQL on `site` and `question_id`. Past `limit`, the newest are taken,
        or an even sample for the outlook, which is about questions of every age.
        """

    def of_all_years(
        self, connection: Connection, site: str, target: Target, limit: int, condition: str = "true"
    ) -> pd.DataFrame:
        """As `labelled`, but past `limit` an even sample, and the same one each time."""
        return self.labelled(connection, site, target, limit, condition)

    def every_row(
        self, connection: Connection, site: str, target: Target, limit: int, condition: str = "true"
    ) -> pd.DataFrame:
        """As `labelled`, with NA where the label is not known."""
        raise NotImplementedError

    def redone(self, connection: Connection, site: str, since: date) -> str:
        """SQL on `question_labels`: whose prediction the snapshots from `$since` on outdate."""
        return "false"

    def outcomes(self, rows: pd.DataFrame) -> pd.Series:
        """The known labels among these rows, as they are counted for the user."""
        return rows["label"].dropna()

    def sample(self, connection: Connection, site: str, rows: pd.DataFrame) -> pd.DataFrame:
        """Given the training rows, a few that a model can predict on."""
        return rows.tail(100)

    def training_only(
        self, connection: Connection, site: str, condition: str
    ) -> pd.DataFrame | None:
        """Further labelled rows of the site, which are learned from but never tested on."""
        return None

    @abstractmethod
    def batches(
        self, connection: Connection, site: str, question_ids: np.ndarray
    ) -> Iterator[pd.DataFrame]:
        """The rows to predict on, a bounded number at a time."""
