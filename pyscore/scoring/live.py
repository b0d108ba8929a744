"""Features of unseen questions, from the compiled SQL that built the training rows.

The SQL runs unchanged in a database in memory. There, the per-question models are tables of the
new questions alone, and every other relation that they read comes from the warehouse. That is
attached only during a call, so a build can run between two. A small site's are copied instead.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

from pyscore.errors import PyscoreError
from pyscore.registry import saved_models
from pyscore.scoring.steps import ROOT, Steps
from pyscore.warehouse import frames
from pyscore.warehouse.building import text_functions
from pyscore.warehouse.connection import Connection, opening, settings
from pyscore.warehouse.folder import Folder
from pyscore.warehouse.quoting import literal
from pyscore.warehouse.sites import warn_if_behind

_ASKS = pa.schema(
    {
        "site": pa.string(),
        "question_id": pa.int64(),
        "asked_at": pa.timestamp("us"),
        "snapshot_date": pa.date32(),
        "owner_user_id": pa.int64(),
        "title": pa.string(),
        "body": pa.string(),
        "body_markdown": pa.string(),
        "tags": pa.list_(pa.string()),
        "text_source": pa.string(),
    }
)


class LiveFeatures:
    """Use it within `with live.attached():`."""

    def __init__(self, folder: Folder) -> None:
        self.folder, self.path = folder, folder.warehouse
        self.snapshots: list[dict[str, Any]] = []  # in time order
        self.models: list[saved_models.SavedModel] = []
        self._lock = Lock()
        self._stamp: object = None
        self._build: object = None
        self._steps: Steps | None = None
        self._unsteady: dict[str, str] = {}  # each one's model
        # A join then skips the parts of a sorted table that hold none of a question's terms.
        self.connection = duckdb.connect(
            config={**settings(), "dynamic_or_filter_threshold": 1000, "temp_directory": ""}
        )
        text_functions.register(self.connection)

    @contextmanager
    def attached(self) -> Iterator[None]:
        with self._lock:
            steps = self._steps
            if steps and not steps.needs_warehouse and self.folder.stamp() == self._stamp:
                yield
                return
            with opening(self.path):
                self.connection.execute(f"attach {literal(str(self.path))} as stored (read_only)")
            try:
                if (stamp := self.folder.stamp()) != self._stamp:
                    self._refresh()
                    self._stamp = stamp
                yield
            finally:
                self.connection.execute("detach stored")

    def frame(self, asks: list[dict[str, Any]]) -> pd.DataFrame:
        """The question frame for these rows of `int_asks`, in their order, with ids made up."""
        numbered = [ask | {"question_id": i - len(asks)} for i, ask in enumerate(asks)]
        assert self._steps is not None
        frame = self._steps.run(pa.Table.from_pylist(numbered, _ASKS))
        if len(frame) != len(asks):
            raise PyscoreError(
                "A feature model does not give one row for each question. "
                "Mend it, then run `pyscore build`."
            )
        return frame.sort_values("question_id", ignore_index=True)

    def _refresh(self) -> None:
        """Read what is kept between calls, since the file has changed."""
        with self.connection.cursor() as stored:
            stored.execute("use stored")
            groups = frames.feature_groups(stored)
            self.models = saved_models.read(stored)
            self.snapshots = stored.sql(
                """
                select coverage.*, snapshots.host, 'posts.title' in snapshots.columns as has_titles
                from intermediate.int_coverage as coverage
                inner join snapshots using (site, snapshot_date)
                order by snapshot_date
                """
            ).to_dicts()
            warn_if_behind(self.folder, stored)
            with_sql = "select * exclude (project) from build.models where sql is not null"
            models = {row["name"]: row for row in stored.sql(with_sql).to_dicts()}
            self._steps = Steps(self.connection, models, list(groups))
            if models != self._build:
                self._check_against(stored, groups)
                self._build = models

    def _check_against(self, stored: Connection, groups: dict[str, list[str]]) -> None:
        """Note each feature that gives a known question another value when it comes as new."""
        self._unsteady = {}
        chosen = """
            select site, question_id from question_labels
            where owner_user_id is not null
            order by asked_at desc, site, question_id
            limit 10
        """
        of_chosen = f"semi join ({chosen}) using (site, question_id) order by site, question_id"
        asks = stored.sql(f"from intermediate.{ROOT} {of_chosen}").to_dicts()
        if not asks:
            return
        known = frames.read_frame(stored, f"from question_features {of_chosen}")
        again = self.frame(asks)
        for model, columns in groups.items():
            expected = known[columns].astype(float)
            is_same = np.isclose(expected, again[columns], equal_nan=True).all(axis=0)
            self._unsteady |= dict.fromkeys(expected.columns[~is_same], model)

    def check(self, features: Collection[str]) -> None:
        """Refuse a model that reads a feature which new questions cannot be given."""
        for column in filter(features.__contains__, self._unsteady):
            raise PyscoreError(
                f"{self._unsteady[column]}.{column} comes out differently for a new question "
                f"than in training. A feature model must compute each row from {ROOT} and "
                "models tagged per_question; history belongs in an untagged model of its own. "
                "Mend it, then run `pyscore build`."
            )
