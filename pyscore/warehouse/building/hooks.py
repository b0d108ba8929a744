"""What the dbt project's hooks call, through the macro `call_pyscore`."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pyscore.warehouse import catalogue, decisions, results
from pyscore.warehouse.archive import format_1, records
from pyscore.warehouse.archive.layouts import Layout
from pyscore.warehouse.archive.plan import Request
from pyscore.warehouse.archive.tables import Table
from pyscore.warehouse.building import models, project
from pyscore.warehouse.building.batches import Batch, Work
from pyscore.warehouse.building.dbt import PROJECT_DIGEST, REQUEST
from pyscore.warehouse.building.models import Built, Model
from pyscore.warehouse.connection import Connection, transaction
from pyscore.warehouse.quoting import identifier

_BATCH_FILTER = re.compile(r"/\* <batch> \*/.*?/\* </batch> \*/", re.DOTALL)

Node = dict[str, Any]  # from the macro `described`


@dataclass
class Hooks:
    workspace: Path
    say: Callable[[str], None]

    def __post_init__(self) -> None:
        self._under_way: dict[str, tuple[Work, list[Batch]]] = {}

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

        built, flow = Built(connection).models, Flow(self.say)
        parser = Parser(
            connection,
            {table["name"]: Table(**table) for table in tables},
            [Layout(**layout) for layout in layouts],
            {table["name"]: built[f"raw_{table['name']}"].sql or "" for table in tables},
            definitions,
            flow,
        )
        request = Request.read(Path(os.environ[REQUEST])) if REQUEST in os.environ else Request()
        if connection.filesystem_is_registered(flow.protocol):
            connection.unregister_filesystem(flow.protocol)
        connection.register_filesystem(flow)
        # Rows carry their own numbers, so the cores need not wait for each other.
        connection.execute("set preserve_insertion_order = false")
        Loader(parser, self.workspace, self.say).load(request, is_refresh=bool(is_refresh))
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
        self._under_way[model.name] = work, others

    def after_model(self, connection: Connection, node: Node) -> None:
        model = _model(node)
        work, batches = self._under_way.pop(model.name, (None, []))
        for batch in batches:
            batch.open(connection, model)
            connection.execute(f"insert into {model.relation} by name from ({node['sql']})")
        models.record(connection, model)
        if work:
            models.record_progress(connection, model.name, work.goals)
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


def _model(node: Node) -> Model:
    sql = node["sql"] and _BATCH_FILTER.sub("", node["sql"])
    return Model(
        name=node["name"],
        relation=f"{identifier(node['schema'])}.{identifier(node['table'])}",
        kind=node["kind"],
        # Without the database's name, the SQL can also run on new questions, in memory.
        sql=sql and sql.replace(f"{identifier(node['database'])}.", ""),
        parents=[parent["name"] for parent in node["parents"]],
        tags=list(node["tags"]),
        meta=dict(node["meta"]),
        seeds="".join(parent["seed"] or "" for parent in node["parents"]),
        project=os.environ.get(PROJECT_DIGEST, ""),
    )
