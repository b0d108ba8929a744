"""The per-question models as steps, each of which fills a table in memory.

Planning a model's SQL takes longer than running it on a few questions. So for those it is planned
once, and reads a copy of the rows that it needs in the place of each large table.
"""

import json
import re
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from typing import Any

import duckdb
import pandas as pd
import pyarrow as pa

from pyscore.errors import PyscoreError
from pyscore.scoring.alphabet import for_latin, is_latin
from pyscore.warehouse import frames
from pyscore.warehouse.connection import Connection
from pyscore.warehouse.quoting import identifier

ROOT = "int_asks"
# The same rows without their bodies.
_ROOTS = (ROOT, "int_first_sightings")
_TEXTS = ("title", "body", "body_markdown")

_FEW_QUESTIONS = 20
_SMALL_TABLE = 2_000  # rows, which a plan reads whole
_COPIED_TABLE = 100_000  # rows, which are quicker to search in memory than to open on disk
_STEPS_AT_ONCE = 3
_QUESTIONS_BEFORE_RENEWAL = 200  # Deleted rows stay in a table, and slow it.

# The optimiser would fit a plan to the rows that the tables hold now. And DuckDB 2.0 fails when
# it runs the plan of a true ASOF join again.
_FOR_ANY_ROWS = "pragma disable_optimizer; set session asof_loop_join_threshold = 1_000_000_000"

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
    for_latin: str | None = None  # a quicker `for_few`
    cursors: dict[str, Connection] = field(default_factory=dict)  # each holds a query's plan

    def statement(self, query: str) -> str:
        return f"insert into {self.table} {query}" if self.table else query


class Steps:
    """Made while the warehouse is attached as `stored`, and holds until that changes."""

    def __init__(self, connection: Connection, models: dict[str, Any], features: list[str]) -> None:
        for name in features:
            if name not in models:
                raise PyscoreError(f"{name} is not a SQL model, so it cannot score new questions.")
        self._connection, self._models = connection, models
        self._steps: list[_Step] = []
        self._questions = 0
        rerun = _to_rerun(models, features)
        copied = self._lay_out(rerun)
        for name in TopologicalSorter(rerun).static_order():
            if name in rerun:
                self._add(name, dict.fromkeys((*_ROOTS, *rerun), 0) | copied)

    @property
    def needs_warehouse(self) -> bool:
        return not all(step.is_in_memory for step in self._steps)

    def run(self, asks: pa.Table) -> pd.DataFrame:
        if not self._questions or self._questions > _QUESTIONS_BEFORE_RENEWAL:
            self._renew(asks)
        self._questions += len(asks)
        self._connection.execute(f"truncate intermediate.{ROOT}")
        self._connection.from_arrow(asks).insert_into(f"intermediate.{ROOT}")
        is_few = len(asks) <= _FEW_QUESTIONS
        texts = (text for name in _TEXTS for text in asks[name].drop_null().to_pylist())
        are_latin = is_few and all(map(is_latin, texts))
        running: dict[str, Future[Any]] = {}
        with ThreadPoolExecutor(_STEPS_AT_ONCE) as pool:
            for step in self._steps:
                parents = [running[name] for name in step.parents if name in running]
                query = (
                    ((are_latin and step.for_latin) or step.for_few) if is_few else step.for_many
                )
                running[step.name] = last = pool.submit(self._run, step, query, parents, is_few)
        return last.result()

    def _lay_out(self, rerun: dict[str, list[str]]) -> dict[str, int]:
        """Make the schemas and relations that the models read. Gives the sizes of the copies."""
        connection = self._connection
        copied: dict[str, int] = {}
        read = {parent for parents in rerun.values() for parent in parents} - {*_ROOTS, *rerun}
        connection.execute("use memory; detach database if exists live")
        # Small blocks, since each column of each table takes at least one.
        connection.execute("attach ':memory:' as live (block_size 16384); use live")
        connection.execute("create schema intermediate; create schema looked_up")
        for schema, table, rows in connection.execute(_RELATIONS).fetchall():
            if table in read or table in rerun:
                connection.execute(f"create schema if not exists {identifier(schema)}")
            if table in read:
                copied |= {table: rows} if rows is not None and rows <= _COPIED_TABLE else {}
                relation = f"{identifier(schema)}.{identifier(table)}"
                kind = "table" if table in copied else "view"
                connection.execute(f"create {kind} {relation} as from stored.{relation}")
        return copied

    def _add(self, name: str, in_memory: dict[str, int]) -> None:
        model = self._models[name]
        meta = json.loads(model["meta"] or "{}")
        sql, parents = f"from ({model['sql']}\n)", list(model["parents"])
        # No variable is set here, and a plan that reads one is never kept.
        for_few = re.sub(r"getvariable\('\w+'\)", "null", sql)
        for parent, column in meta.get("looks_up", {}).items():
            if parent not in in_memory or in_memory[parent] > _SMALL_TABLE:
                relation, table = self._models[parent]["relation"], f"looked_up.{parent}"
                source, values = _KEYS[column]
                rows = f"""
                    from {relation}
                    semi join (select site, {values} as {column} from intermediate.{source})
                        using (site, {column})
                """
                self._steps.append(_Step(table, table, [source], rows, None, parent in in_memory))
                for_few = for_few.replace(relation, table)
                parents[parents.index(parent)] = table
        is_in_memory = {*in_memory, *(step.name for step in self._steps)}.issuperset(parents)
        latin = for_latin(for_few) if meta.get("matches_only_question_text") else None
        into = None if name == frames.FRAMES else model["relation"]
        self._steps.append(_Step(name, into, parents, for_few, sql, is_in_memory, latin))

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
            step.cursors.clear()
            if step.table:
                with _explained(step):
                    connection.execute(
                        f"create or replace table {step.table} as {step.for_few} limit 0"
                    )
        self._questions = 0

    def _run(self, step: _Step, query: str | None, parents: list[Future[Any]], is_few: bool) -> Any:
        for parent in parents:
            parent.result()
        if query is None:
            return None
        with _explained(step):
            if step.is_in_memory and is_few:
                cursor, statement = self._planned(step, query), "execute step"
            else:
                cursor, statement = (
                    self._connection.cursor().execute("use live"),
                    step.statement(query),
                )
            if step.table:
                return cursor.execute(f"truncate {step.table}; {statement}").fetchall()
            return frames.read_frame(cursor, statement)

    def _planned(self, step: _Step, query: str) -> Connection:
        if query not in step.cursors:
            step.cursors[query] = self._connection.cursor().execute(
                f"use live; {_FOR_ANY_ROWS}; prepare step as {step.statement(query)}"
            )
        return step.cursors[query]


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
