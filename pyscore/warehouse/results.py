"""The tables that Python writes. They are declared as dbt sources, and made from that."""

import re
from collections.abc import Collection
from pathlib import Path

from pyscore.warehouse import catalogue
from pyscore.warehouse.connection import Connection, has_table, transaction
from pyscore.warehouse.quoting import identifier, literal

POOL_SEPARATOR = " + "  # between the sites of a refinement that pools them
UNNAMED = "unnamed"  # begins the name of each run that the user did not name

_MODEL_FILE = re.compile(r".+-[0-9a-f]{16}\.(skops|partial)")

_COLUMNS = """
select table_name, list(column_name) from duckdb_columns()
where database_name = current_database() and schema_name = 'main'
group by table_name
"""


def create_tables(connection: Connection) -> None:
    """Add the missing tables and columns. A user's dbt model can read them while they are empty."""
    present = dict(connection.execute(_COLUMNS).fetchall())
    for name, table in catalogue.sources().items():
        missing = [
            f"{identifier(column['name'])} {column['data_type']}"
            for column in table["columns"]
            if column["name"] not in present.get(name, ())
        ]
        if name not in present:
            connection.execute(f"create table {name} ({', '.join(missing)})")
        else:
            for column in missing:
                connection.execute(f"alter table {name} add {column}")
    if "run" not in present.get("evaluation_datasets", ["run"]):
        _name_format_1_evaluations(connection)
    catalogue.describe(connection)


def evaluation_tables() -> list[str]:
    return [name for name in catalogue.sources() if name.startswith("evaluation_")]


def _name_format_1_evaluations(connection: Connection) -> None:
    """They become one run, whose record has what format 1 knew."""
    for name in evaluation_tables():
        connection.execute(f"update {name} set run = 'format-1'")
    connection.execute(
        """
        update evaluation_predictions set seed = 0;
        update evaluation_folds set seed = 0;
        insert into evaluation_runs by name
        select
            run, site, target, protocol, is_outlook, evaluated_at, fingerprint, true as is_named,
            list(model order by evaluation_results.rowid) as models
        from evaluation_datasets
        inner join evaluation_results using (run, site, target, protocol, is_outlook)
        group by all
        """
    )


def tidy(connection: Connection, models_path: Path) -> None:
    """After a change: drop the rows of what is gone, and the model files that no row names."""
    if has_table(connection, "question_labels"):
        with transaction(connection):
            prune(connection)
        files = connection.execute("select file from saved_models").fetchall()
        sweep(models_path, {file for (file,) in files})


def prune(connection: Connection) -> None:
    """Drop the rows of sites, questions and models that are gone, and of pools that held one.

    Named runs and decisions stay.
    """
    [(names,)] = connection.execute("select list(distinct site) from snapshots").fetchall()
    sites = f"[{', '.join(map(literal, names or []))}]::varchar[]"
    is_unnamed = f"starts_with(run, '{UNNAMED}')"
    connection.execute(
        f"delete from evaluation_pooled where {is_unnamed} and not list_has_all({sites}, sites)"
    )
    conditions = {}
    for name in catalogue.sources().keys() - {"decisions"}:
        gone = f"not list_contains({sites}, site)"
        if name.startswith("evaluation"):
            gone += f" and {is_unnamed}"
        elif name.startswith("refine"):
            gone += f" and not list_has_all({sites}, string_split(site, '{POOL_SEPARATOR}'))"
        conditions[name] = gone
    found = " union ".join(f"select '{n}' from {n} where {gone}" for n, gone in conditions.items())
    for (name,) in connection.execute(found).fetchall():
        if name.startswith("evaluation"):
            key = "run, site, target, protocol, is_outlook"
            conditions[name] += f" and ({key}) not in (select {key} from evaluation_pooled)"
        connection.execute(f"delete from {name} where {conditions[name]}")
    connection.execute(
        "delete from predictions where not exists (from question_labels as labels where "
        "labels.site = predictions.site and labels.question_id = predictions.question_id)"
    )
    prune_predictions(connection)


def prune_predictions(connection: Connection) -> None:
    """Drop those of models that are gone."""
    connection.execute(
        "delete from predictions where not exists (from saved_models as saved where "
        "saved.site = predictions.site and saved.model_version = predictions.model_version)"
    )


def sweep(folder: Path, kept: Collection[str]) -> None:
    """Delete the model files that pyscore wrote and no longer needs. Others are left alone."""
    for path in list(folder.glob("*/*")):
        if _MODEL_FILE.fullmatch(path.name) and path.relative_to(folder).as_posix() not in kept:
            path.unlink()
            if not any(path.parent.iterdir()):
                path.parent.rmdir()
