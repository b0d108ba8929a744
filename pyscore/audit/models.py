"""Follows reads from model to model, through the SQL that each build leaves in `build.models`."""

import json
import re
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import sqlglot
from sqlglot import exp

from pyscore.audit import rules
from pyscore.audit.reads import NOTHING, Read, Reads, Relation, Unresolved
from pyscore.audit.scope import Scope
from pyscore.audit.timing import ANY_TIME
from pyscore.audit.tracing import Tracer
from pyscore.warehouse.building.text_functions import FUNCTIONS
from pyscore.warehouse.connection import Connection

UNRESOLVED = "(its SQL)"
_READS_STATE = {"now", "today", "get_current_timestamp", "getvariable", "current_setting"}


class Model(NamedTuple):
    schema: str
    table: str
    sql: str
    meta: dict[str, Any]


class Models:
    def __init__(self, connection: Connection) -> None:
        self.built: dict[str, Model] = {}
        rows = connection.execute(
            """
            select name, relation, sql, meta from build.models
            where sql is not null and not starts_with(relation, '"raw".')
            """
        ).fetchall()
        for name, relation, sql, meta in rows:
            table = exp.to_table(relation, dialect="duckdb")
            self.built[name] = Model(table.db.lower(), table.name.lower(), sql, json.loads(meta))
        seeds = connection.execute("select relation from build.models where kind = 'seed'")
        tables = (exp.to_table(relation, dialect="duckdb") for (relation,) in seeds.fetchall())
        self._seeds = {(table.db.lower(), table.name.lower()) for table in tables}
        self._names = {(model.schema, model.table): name for name, model in self.built.items()}
        columns = connection.execute(
            """
            select
                lower(schema_name),
                lower(table_name),
                list(lower(column_name) order by column_index)
            from duckdb_columns()
            where database_name = current_database() and not internal
            group by all
            """
        ).fetchall()
        self._columns = {(schema, table): names for schema, table, names in columns}
        functions = connection.execute(
            "select distinct lower(function_name), internal from duckdb_functions()"
        ).fetchall()
        self._macros = {name for name, is_built_in in functions if not is_built_in}
        known = {name for name, _ in functions} | {function.__name__ for function in FUNCTIONS}
        self._functions = frozenset(known - self._macros - _READS_STATE)
        self._traced: dict[str, Relation] = {}

    def relation(self, name: str) -> Relation:
        if name not in self._traced:
            model = self.built[name]
            columns = self._columns.get((model.schema, model.table), [])
            # An incremental model reads itself, so its reads are followed until they settle.
            self._traced[name] = Relation(tuple((column, NOTHING) for column in columns))
            while (traced := self._trace(name, columns)) != self._traced[name]:
                self._traced[name] = traced
                if f'"{model.table}"' not in model.sql.lower():
                    break
        return self._traced[name]

    def _trace(self, name: str, columns: list[str]) -> Relation:
        if name in rules.STAGING:
            return rules.staged(rules.STAGING[name], columns)
        if name in rules.LAST_STATE:
            return rules.last_state(name, columns)
        if name == rules.LABELS:
            return rules.labels(columns, self.relation(rules.ASKS))
        if name == rules.OBSERVED:
            return rules.observed(columns)
        try:
            relation = self._follow(name, columns)
        except Unresolved as reason:
            reads = rules.one(name, UNRESOLVED, f"cannot be followed: {reason}")
            return Relation(tuple((column, reads) for column in columns), reads)
        values = tuple(
            (column, self._leaving(name, column, reads)) for column, reads in relation.columns
        )
        is_by_post = relation.is_by_post or name in (rules.ASKS, rules.FIRST_SIGHTINGS)
        return Relation(values, self._leaving(name, "", relation.rows), is_by_post)

    def _follow(self, name: str, columns: list[str]) -> Relation:
        sql = self.built[name].sql
        try:
            query = sqlglot.parse_one(sql, dialect="duckdb")
            # A macro may read any table, and may bear the name of a built-in function.
            for macro in sorted(self._macros):
                if re.search(rf'(?i)(?<!\w){re.escape(macro)}"?\s*\(', sql):
                    raise Unresolved(f"it calls the SQL macro {macro}")
            # Their variables only narrow a reader's own query to some questions.
            functions = self._functions | ({"getvariable"} if name in rules.LATER else set())
            relation = Tracer(partial(self._table, name), functions).query(query, Scope())
        except sqlglot.errors.SqlglotError, RecursionError:
            raise Unresolved("it is not SQL that sqlglot can read") from None
        if len(relation.columns) != len(columns):
            raise Unresolved("its columns are not those of its table in the warehouse")
        # An incremental model's table keeps the order of its first build.
        return relation if set(relation.names) == set(columns) else relation.renamed(columns)

    def _table(self, reader: str, table: exp.Table) -> Relation:
        key = (table.db.lower() or "main", table.name.lower())
        if self._names.get(key) == reader:
            return replace(self._traced[reader], is_by_post=False)
        if self._names.get(key) in rules.LATER and reader not in rules.LATER:
            columns = self._columns.get(key, [])
            return rules.faulty(self._names[key], columns, "is of a moment after the asking")
        if key in self._names:
            return self.relation(self._names[key])
        if key in self._seeds and key in self._columns:
            return Relation(tuple((name, rules.one(key[1], name)) for name in self._columns[key]))
        if reader == rules.WORD_LISTS and table.this.sql().lower().startswith("read_text("):
            return Relation((("content", rules.one("word_lists", "file")),))
        named = table.this.sql("duckdb", normalize_functions="lower")
        raise Unresolved(f"it reads {named[:60]}, which is not a dbt model or seed")

    def _leaving(self, name: str, column: str, reads: Reads) -> Reads:
        """`reads` as they leave a model, with its declarations applied."""
        if fault := rules.FAULTY_COLUMNS.get((name, column)):
            return rules.one(name, column, fault)
        step = f"{name}.{column}" if column else name

        def leave(read: Read) -> Read:
            if read.fault and declaration(self.built[name], read):
                read = replace(read, fault="", declared_in=name)
            return replace(read, path=(*read.path, step))

        return frozenset(map(leave, sorted(reads, key=lambda read: (len(read.path), read.path))))


def declaration(model: Model, read: Read) -> str:
    """The model's stated reason why `read` is safe, if it gives one that can count."""
    if read.table == rules.OBSERVED and read.declared_in:
        return str(model.meta.get("own_moment") or "")
    if read.column == ANY_TIME:
        return str(model.meta.get("limits_time") or "")
    declared = model.meta.get("reads_snapshot_time")
    is_declarable = read.column in rules.DECLARABLE and (
        read.fault == rules.SNAPSHOT_TIME or bool(read.declared_in)
    )
    return str(declared.get(read.column) or "") if is_declarable and type(declared) is dict else ""
