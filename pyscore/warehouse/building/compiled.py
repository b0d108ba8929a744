"""Builds with the SQL that dbt has compiled already, since starting dbt takes seconds.

That holds for pyscore's own project as it is shipped. A new warehouse begins as a copy of one
that dbt built from no dumps, and `make compiled` makes that anew.
"""

import json
import lzma
from collections.abc import Callable
from graphlib import TopologicalSorter
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from pyscore.bundle import BUNDLE
from pyscore.errors import PyscoreError
from pyscore.warehouse.archive.plan import Request
from pyscore.warehouse.building import dbt, models, selection
from pyscore.warehouse.building.batches import Work, for_first_batch
from pyscore.warehouse.building.failures import explain
from pyscore.warehouse.building.hooks import BATCH_SQL, LOADING, Hooks, prepare
from pyscore.warehouse.building.models import Built, Model
from pyscore.warehouse.building.project import Project
from pyscore.warehouse.connection import Connection, connect, transaction
from pyscore.warehouse.progress import when_slow


def empty_warehouse(project_digest: str) -> Path:
    """It exists for the shipped project alone."""
    return Path(__file__).with_name(f"empty-{project_digest[:12]}.duckdb.xz")


def can_build(connection: Connection | None, project_digest: str) -> bool:
    """Whether the warehouse, if there is one, has every model just as the shipped project does."""
    if not empty_warehouse(project_digest).exists():
        return False
    if connection is None:
        return True
    current = selection.current(connection, project_digest)
    files = [
        *BUNDLE.glob("dbt_project/models/**/*.sql"),
        *BUNDLE.glob("dbt_project/seeds/**/*.csv"),
    ]
    needed = {BATCH_SQL.format(name) for name, model in current.items() if model.grows_by}
    has_sql = needed <= models.facts(connection).keys()
    return has_sql and current.keys() >= {file.stem for file in files}


def build(invocation: dbt.Invocation, say: Callable[[str], None]) -> None:
    warehouse = invocation.warehouse
    if not warehouse.exists():
        draft = warehouse.with_suffix(".draft")
        draft.write_bytes(lzma.decompress(empty_warehouse(invocation.project_digest).read_bytes()))
        # The log of a warehouse that was deleted would be taken for this one's.
        warehouse.with_name(f"{warehouse.name}.wal").unlink(missing_ok=True)
        draft.replace(warehouse)
    try:
        with connect(warehouse, read_only=False, say=say) as connection:
            prepare(connection, warehouse, warehouse.stem)
            hooks = Hooks(warehouse.parent, say, invocation.request)
            hooks.before_build(connection, {})
            if invocation.may_load:
                with transaction(connection):
                    told = json.loads(models.facts(connection)[LOADING])
                    hooks.load(connection, **told, is_refresh=False)
            grown = 0 if invocation.options else _grow_all(connection, say)
            hooks.after_build(connection, [], str(invocation.project), has_failed=False)
    except (duckdb.Error, OSError) as error:
        raise PyscoreError(explain(error, None) or f"The build failed: {error}") from None
    if not invocation.options:
        say(f"Tables and views: {grown} built.")


def _grow_all(connection: Connection, say: Callable[[str], None]) -> int:
    built, facts = Built(connection), models.facts(connection)
    order = TopologicalSorter({name: model.parents for name, model in sorted(built.models.items())})
    due = [
        built.models[name]
        for name in order.static_order()
        if name in built.models and built.models[name].grows_by and built.behind([name])
    ]
    for number, model in enumerate(due, 1):
        with when_slow(say, f"Building {model.name} ({number} of {len(due)})"):
            _grow(connection, built, model, facts[BATCH_SQL.format(model.name)])
    return len(due)


def _grow(connection: Connection, built: Built, model: Model, sql: str) -> None:
    work = Work(connection, built, model, is_new=False)
    with transaction(connection):
        if work.starts_over:
            connection.execute(f"truncate {model.relation}")
            sql = for_first_batch(sql)
        else:
            work.delete_undone()
        work.insert(work.batches(), sql)
        models.record_progress(connection, model.name, work.goals)
    built.read_progress(connection)


def _main() -> None:
    with TemporaryDirectory() as workspace:
        warehouse = Path(workspace, "warehouse.duckdb")
        digest = Project(BUNDLE, BUNDLE).digest(warehouse.parent)
        invocation = dbt.Invocation(warehouse, BUNDLE, (), Request(reads_inbox=False), digest)
        # The second build compiles what a model does once its table is there.
        dbt.build(invocation, print)
        dbt.build(invocation, print)
        for old in Path(__file__).parent.glob("empty-*"):
            old.unlink()
        empty_warehouse(digest).write_bytes(lzma.compress(warehouse.read_bytes()))


if __name__ == "__main__":
    _main()
