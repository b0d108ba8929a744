"""The per-question models as steps, each of which fills a table in memory.

Planning a model's SQL takes longer than running it on a few questions. So for those it is planned
once, and reads a copy of the rows that it needs in the place of each large table.
"""

import json
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import Any

import duckdb
import pandas as pd
import pyarrow as pa

from pyscore.errors import PyscoreError
from pyscore.warehouse import frames
from pyscore.warehouse.connection import Connection
from pyscore.warehouse.quoting import identifier

ROOT = "int_asks"
# The same rows without their bodies.
_ROOTS = (ROOT, "int_first_sightings")

_FEW_QUESTIONS = 20
_SMALL_TABLE = 2_000
_STEPS_AT_ONCE = 3
_QUESTIONS_BEFORE_RENEWAL = 200  # Deleted rows stay in a table, and slow it.

# By the column that a model's `looks_up` names: the model that has its values, and those values.
_KEYS = {
    "user_id": (ROOT, "owner_user_id"),
    "tag": (ROOT, "unnest(list_append(tags, ''))"),
    "term": ("int_term_counts", "unnest([term, ''])"),
}

_RELATIONS = """
select schema_name, table_name, estimated_size from duckdb_tables() where database_name = 'stored'
union all
select schema_name, view_name, null from duckdb_views() where database_name = 'stored'
"""


@dataclass
class _Step:
    name: str
    table: str | None  # None for the last, whose rows are the result
    parents: list[str]
    for_few: str
    for_many: str | None  # None if it is needed only for few
    is_in_memory: bool  # all that `for_few` reads
    cursor: Connection | None = None  # which holds its plan

    def statement(self, query: str) -> str:
        return f"insert into {self.table} {query}" if self.table else query


class Steps:
    """Needs the warehouse attached as `stored`, and holds until that changes."""

    def __init__(self, connection: Connection, models: dict[str, Any], features: list[str]) -> None:
        for name in features:
            if name not in models:
                raise PyscoreError(f"{name} is not a SQL model, so it cannot score new questions.")
        self._connection, self._models = connection, models
        self._steps: list[_Step] = []
        self._questions = 0
        rerun = _to_rerun(models, features)
        small = self._lay_out(rerun)
        for name in TopologicalSorter(rerun).static_order():
            if name in rerun:
                self._add(name, {*_ROOTS, *rerun, *small})

    def run(self, asks: pa.Table) -> pd.DataFrame:
        if not self._questions or self._questions > _QUESTIONS_BEFORE_RENEWAL:
            self._renew(asks)
        self._questions += len(asks)
        self._connection.execute(f"truncate intermediate.{ROOT}")
        self._connection.from_arrow(asks).insert_into(f"intermediate.{ROOT}")
        running: dict[str, Future[Any]] = {}
        with ThreadPoolExecutor(_STEPS_AT_ONCE) as pool:
            for step in self._steps:
                parents = [running[name] for name in step.parents if name in running]
                running[step.name] = last = pool.submit(self._run, step, parents, len(asks))
        return last.result()

    def _lay_out(self, rerun: dict[str, list[str]]) -> set[str]:
        """Make the schemas and relations that the models read. Gives those that are copied."""
        connection, small = self._connection, set()
        read = {parent for parents in rerun.values() for parent in parents} - {*_ROOTS, *rerun}
        connection.execute("use memory; detach database if exists live")
        # Small blocks, since each column of each table takes at least one.
        connection.execute("attach ':memory:' as live (block_size 16384); use live")
        connection.execute("create schema intermediate; create schema looked_up")
        for schema, table, rows in connection.execute(_RELATIONS).fetchall():
            if table in read or table in rerun:
                connection.execute(f"create schema if not exists {identifier(schema)}")
            if table in read:
                small |= {table} if rows is not None and rows <= _SMALL_TABLE else set()
                relation = f"{identifier(schema)}.{identifier(table)}"
                kind = "table" if table in small else "view"
                connection.execute(f"create {kind} {relation} as from stored.{relation}")
        return small

    def _add(self, name: str, in_memory: set[str]) -> None:
        model = self._models[name]
        sql, parents = f"from ({model['sql']}\n)", list(model["parents"])
        for_few = sql
        for parent, column in json.loads(model["meta"] or "{}").get("looks_up", {}).items():
            if parent not in in_memory:
                relation, table = self._models[parent]["relation"], f"looked_up.{parent}"
                source, values = _KEYS[column]
                rows = f"""
                    from stored.{relation}
                    semi join (select site, {values} as {column} from intermediate.{source})
                        using (site, {column})
                """
                self._steps.append(_Step(table, table, [source], rows, None, False))
                for_few = for_few.replace(relation, table)
                parents[parents.index(parent)] = table
        is_in_memory = in_memory.union(step.name for step in self._steps).issuperset(parents)
        into = None if name == frames.FRAMES else model["relation"]
        self._steps.append(_Step(name, into, parents, for_few, sql, is_in_memory))

    def _renew(self, asks: pa.Table) -> None:
        """A plan holds only until any table is made, so all are made first."""
        connection = self._connection
        connection.register("given", asks)
        connection.execute(
            f"""
            create or replace table intermediate.{ROOT} as from given limit 0;
            create or replace view intermediate.{_ROOTS[1]} as from intermediate.{ROOT}
            """
        )
        connection.unregister("given")
        for step in self._steps:
            step.cursor = None
            if step.table:
                with _explained(step):
                    connection.execute(
                        f"create or replace table {step.table} as {step.for_few} limit 0"
                    )
        self._questions = 0

    def _run(self, step: _Step, parents: list[Future[Any]], questions: int) -> Any:
        for parent in parents:
            parent.result()
        query = step.for_few if questions <= _FEW_QUESTIONS else step.for_many
        if query is None:
            return None
        with _explained(step):
            if step.is_in_memory and questions <= _FEW_QUESTIONS:
                cursor, statement = self._planned(step), "execute step"
            else:
                cursor, statement = (
                    self._connection.cursor().execute("use live"),
                    step.statement(query),
                )
            if step.table:
                return cursor.execute(f"truncate {step.table}; {statement}").fetchall()
            return frames.read_frame(cursor, statement)

    def _planned(self, step: _Step) -> Connection:
        if step.cursor is None:
            # The optimiser would fit the plan to the rows that the tables hold now.
            step.cursor = self._connection.cursor().execute(
                "use live; pragma disable_optimizer; "
                f"prepare step as {step.statement(step.for_few)}"
            )
        return step.cursor


def _to_rerun(models: dict[str, Any], features: list[str]) -> dict[str, list[str]]:
    """With each one's parents."""
    tagged = {name for name, model in models.items() if "per_question" in model["tags"]}
    rerun: dict[str, list[str]] = {}
    needed = [frames.FRAMES]
    while needed:
        name = needed.pop()
        if name not in (*_ROOTS, *rerun) and (name in tagged or name in features):
            rerun[name] = models[name]["parents"]
            needed += rerun[name]
    return rerun


@contextmanager
def _explained(step: _Step) -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        raise PyscoreError(
            f"The dbt model {step.name} cannot be run on new questions: {error}\n"
            "Check that it reads other models through ref(), then run `pyscore build`."
        ) from None
