"""Features of unseen questions, from the compiled SQL that built the training rows.

The SQL runs unchanged in a database in memory. There, the per-question models are tables of the
new questions alone, and every other relation that they read is a view of the warehouse. The
warehouse is attached only during a call, so a build can run between two.
"""

from collections.abc import Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from graphlib import TopologicalSorter
from threading import Lock
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

from pyscore.errors import PyscoreError
from pyscore.registry import saved_models
from pyscore.warehouse import frames
from pyscore.warehouse.building import text_functions
from pyscore.warehouse.connection import Connection, opening, settings
from pyscore.warehouse.folder import Folder
from pyscore.warehouse.quoting import identifier, literal
from pyscore.warehouse.sites import warn_if_behind

ROOT = "int_asks"
# The same rows without their bodies.
_ROOTS = (ROOT, "int_first_sightings")

# Up to these sizes, optimising a query takes longer than running it as it is written.
_FEW_QUESTIONS = 20
_SMALL_TABLE = 2_000
_STEPS_AT_ONCE = 3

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


@dataclass(frozen=True)
class _Step:
    name: str
    statement: Any  # parsed once
    parents: list[str]
    reads_large_table: bool


class LiveFeatures:
    """Use it within `with live.attached():`."""

    def __init__(self, folder: Folder) -> None:
        self.folder, self.path = folder, folder.warehouse
        self.snapshots: list[dict[str, Any]] = []  # in time order
        self.models: list[saved_models.SavedModel] = []
        self._lock = Lock()
        self._stamp: object = None
        self._build: object = None
        self._steps: list[_Step] = []
        self._unsteady: dict[str, str] = {}  # each one's model
        # A join then skips the parts of a sorted table that hold none of a question's terms.
        config = settings() | {"dynamic_or_filter_threshold": 1000, "temp_directory": ""}
        self.connection = duckdb.connect(config=config)
        text_functions.register(self.connection)

    @contextmanager
    def attached(self) -> Iterator[None]:
        with self._lock:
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
        self.connection.register("given", pa.Table.from_pylist(numbered, _ASKS))
        self.connection.execute(f"create or replace table intermediate.{ROOT} as from given")
        self.connection.unregister("given")
        self.connection.execute(
            f"create view if not exists intermediate.{_ROOTS[1]} as from intermediate.{ROOT}"
        )
        running: dict[str, Future[Any]] = {}
        with ThreadPoolExecutor(_STEPS_AT_ONCE) as pool:
            for step in self._steps:
                parents = [running[name] for name in step.parents if name in running]
                running[step.name] = last = pool.submit(self._run, step, parents, len(asks))
        frame = last.result()
        if len(frame) != len(asks):
            raise PyscoreError(
                "A feature model does not give one row for each question. "
                "Mend it, then run `pyscore build`."
            )
        return frame.sort_values("question_id", ignore_index=True)

    def _run(self, step: _Step, parents: list[Future[Any]], questions: int) -> Any:
        for parent in parents:
            parent.result()
        with self.connection.cursor() as cursor:
            is_quick = questions <= _FEW_QUESTIONS and not step.reads_large_table
            cursor.execute("use live; pragma disable_optimizer" if is_quick else "use live")
            try:
                if step is self._steps[-1]:
                    return frames.read_frame(cursor, step.statement)
                return cursor.execute(step.statement)
            except duckdb.Error as error:
                raise PyscoreError(
                    f"The dbt model {step.name} cannot be run on new questions: {error}\n"
                    "Check that it reads other models through ref(), then run `pyscore build`."
                ) from None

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
            if models != self._build:
                self._build = None
                self._plan(stored, models, list(groups))
                self._check_against(stored, groups)
                self._build = models

    def _plan(self, stored: Connection, models: dict[str, Any], features: list[str]) -> None:
        """Find the models to run again, and lay out the schemas and views that they expect."""
        for name in features:
            if name not in models:
                raise PyscoreError(f"{name} is not a SQL model, so it cannot score new questions.")
        tagged = {name for name, model in models.items() if "per_question" in model["tags"]}
        rerun: dict[str, list[str]] = {}
        needed = [frames.FRAMES]
        while needed:
            name = needed.pop()
            if name not in (*_ROOTS, *rerun) and (name in tagged or name in features):
                rerun[name] = models[name]["parents"]
                needed += rerun[name]
        relations = {name: model["relation"] for name, model in models.items()}
        read = {parent for parents in rerun.values() for parent in parents} - {*_ROOTS, *rerun}
        small = set()
        self.connection.execute("use memory; detach database if exists live")
        # Small blocks, since each column of each table takes at least one.
        self.connection.execute("attach ':memory:' as live (block_size 16384); use live")
        for schema, table, rows in stored.execute(_RELATIONS).fetchall():
            if table in read or table in rerun:
                self.connection.execute(f"create schema if not exists {identifier(schema)}")
            if table in read:
                relation = f"{identifier(schema)}.{identifier(table)}"
                self.connection.execute(f"create view {relation} as from stored.{relation}")
                if rows is not None and rows <= _SMALL_TABLE:
                    small.add(table)

        def step(name: str, sql: str, parents: list[str]) -> _Step:
            [statement] = self.connection.extract_statements(sql)
            return _Step(name, statement, parents, bool(read.intersection(parents) - small))

        self._steps = [
            step(
                name,
                f"create or replace table {relations[name]} as {models[name]['sql']}",
                rerun[name],
            )
            for name in TopologicalSorter(rerun).static_order()
            if name in rerun and name != frames.FRAMES
        ]
        self._steps.append(step(frames.FRAMES, models[frames.FRAMES]["sql"], rerun[frames.FRAMES]))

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


_RELATIONS = """
select schema_name, table_name, estimated_size from duckdb_tables() where database_name = 'stored'
union all
select schema_name, view_name, null from duckdb_views() where database_name = 'stored'
"""
