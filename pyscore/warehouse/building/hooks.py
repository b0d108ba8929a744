"""What the dbt project's hooks call, through the macro `call_pyscore`."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pyscore.warehouse import catalogue, decisions, results
from pyscore.warehouse.archive import format_1, records
from pyscore.warehouse.archive.layouts import Layout
from pyscore.warehouse.archive.plan import Request
from pyscore.warehouse.archive.tables import Table
from pyscore.warehouse.building import models, project, text_functions
from pyscore.warehouse.building.batches import Batch, Work, for_all_rows
from pyscore.warehouse.building.dbt import PROJECT_DIGEST
from pyscore.warehouse.building.models import Built, Model
from pyscore.warehouse.connection import Connection, transaction
from pyscore.warehouse.quoting import identifier, literal

_ROW_GROUP_SIZE = 32_768
# Within `build.facts`: what the loader was last told, and a model's SQL for one batch.
LOADING, BATCH_SQL = "loading", "batch SQL of {}"

Node = dict[str, Any]  # from the macro `described`


def prepare(connection: Connection, warehouse: Path, database: str) -> None:
    """Make a connection to the warehouse fit to build it."""
    # DuckDB shares work among cores by row group, and takes their size only when attaching.
    # The file also gets the name that dbt has for it, which differs if its path has a # or ?.
    [(opened,)] = connection.execute("select current_database()").fetchall()
    connection.execute(
        f"""
        attach ':memory:' as aside; use aside; detach {identifier(opened)};
        attach {literal(str(warehouse))} as {identifier(database)}
            (row_group_size {_ROW_GROUP_SIZE});
        use {identifier(database)}; detach aside
        """
    ).fetchall()
    text_functions.register(connection)


@dataclass
class Hooks:
    workspace: Path
    say: Callable[[str], None]
    request: Request

    def __post_init__(self) -> None:
        self._under_way: dict[str, tuple[Work, list[Batch], bool]] = {}

    def before_build(self, connection: Connection, long_texts: dict[str, Any]) -> None:
        with transaction(connection):
            records.create_tables(connection)
            if format_1.is_present(connection):
                format_1.convert(connection, long_texts, self.workspace, self.say)
            models.create_tables(connection)
            results.create_tables(connection)
        decisions.copy_into(connection, self.workspace)

    def load(
        self,
        connection: Connection,
        tables: list[dict[str, Any]],
        layouts: list[dict[str, Any]],
        definitions: dict[str, str],
        is_refresh: bool,
    ) -> None:
        from pyscore.warehouse.archive.flow import Flow
        from pyscore.warehouse.archive.loader import Loader
        from pyscore.warehouse.archive.reading import Parser

        told = {"tables": tables, "layouts": layouts, "definitions": definitions}
        _record_sql(connection, LOADING, json.dumps(told))
        built, flow = Built(connection).models, Flow(self.say)
        parser = Parser(
            connection,
            {table["name"]: Table(**table) for table in tables},
            [Layout(**layout) for layout in layouts],
            {table["name"]: built[f"raw_{table['name']}"].sql or "" for table in tables},
            definitions,
            flow,
            bool(is_refresh),
        )
        if connection.filesystem_is_registered(flow.protocol):
            connection.unregister_filesystem(flow.protocol)
        connection.register_filesystem(flow)
        # Rows carry their own numbers, so the cores need not wait for each other.
        connection.execute("set preserve_insertion_order = false")
        Loader(parser, self.workspace, self.say).load(self.request)
        connection.execute("reset preserve_insertion_order")

    def before_model(self, connection: Connection, node: Node, is_new: bool) -> None:
        model, built = _model(node), Built(connection)
        built.models[model.name] = model
        work = Work(connection, built, model, is_new=is_new)
        if work.starts_over and not is_new:
            connection.execute(
                f"create or replace table {model.relation} as from ({model.sql}) limit 0"
            )
        else:
            work.delete_undone()
        first, *others = list(work.batches()) or [Batch()]
        first.open(connection, model)
        self._under_way[model.name] = work, others, is_new

    def after_model(self, connection: Connection, node: Node) -> None:
        model = _model(node)
        work, batches, is_new = self._under_way.pop(model.name, (None, [], True))
        models.record(connection, model)
        if work:
            work.insert(batches, node["sql"])
            models.record_progress(connection, model.name, work.goals)
            # A new table's SQL lacks what later batches need.
            sql = None if is_new else _in_any_database(node)
            _record_sql(connection, BATCH_SQL.format(model.name), sql)
        elif model.kind in ("table", "incremental") and not model.relation.startswith('"raw".'):
            built = Built(connection)
            if built.holds_rows_of_snapshots(model.name):
                whole = Work(connection, built, model, is_new=True)
                models.record_progress(connection, model.name, whole.goals)

    def after_build(
        self, connection: Connection, nodes: list[Node], folder: str, has_failed: bool
    ) -> None:
        with transaction(connection):
            for node in nodes:
                self.after_model(connection, node)
            project.remember(connection, self.workspace, Path(folder))
        if not has_failed:
            catalogue.describe_features(connection)
            results.tidy(connection, self.workspace / "models")


def _record_sql(connection: Connection, fact: str, sql: str | None) -> None:
    """If a bare `dbt build` changes it, the warehouse is no longer as any known files give it."""
    if models.record_fact(connection, fact, sql) and not os.environ.get(PROJECT_DIGEST):
        connection.execute("update build.models set project = '' where project <> ''")


def _in_any_database(node: Node) -> str:
    """Without the database's name, the SQL can also run on new questions, in memory."""
    return str(node["sql"]).replace(f"{identifier(node['database'])}.", "")


def _model(node: Node) -> Model:
    return Model(
        name=node["name"],
        relation=f"{identifier(node['schema'])}.{identifier(node['table'])}",
        kind=node["kind"],
        sql=node["sql"] and for_all_rows(_in_any_database(node)),
        parents=[parent["name"] for parent in node["parents"]],
        tags=list(node["tags"]),
        meta=dict(node["meta"]),
        seeds="".join(parent["seed"] or "" for parent in node["parents"]),
        project=os.environ.get(PROJECT_DIGEST, ""),
    )
