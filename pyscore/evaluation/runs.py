"""Listing, reading, comparing and deleting saved runs."""

from collections.abc import Sequence

import duckdb
import pandas as pd

from pyscore.errors import PyscoreError
from pyscore.evaluation import records
from pyscore.learning.evaluation import KEYS, between_runs
from pyscore.learning.evaluation.summary import Evaluation
from pyscore.learning.evaluation.trials import Row
from pyscore.warehouse import results
from pyscore.warehouse.connection import Connection, has_table, transaction
from pyscore.warehouse.folder import Folder

_LISTING = """
select
    run, site, target, protocol, models[1] as model, questions, roc_auc, runs.evaluated_at,
    is_named, models, runs.train_sites, row_condition, left_out, runs.seeds, leaks
from evaluation_runs as runs
left join evaluation_datasets using (run, site, target, protocol, is_outlook)
left join (
    select run, site, target, protocol, is_outlook, model as leader, roc_auc from evaluation_results
) using (run, site, target, protocol, is_outlook)
where leader is null or leader = models[1]
order by runs.evaluated_at, run, site
"""


def listing(folder: Folder) -> pd.DataFrame:
    with folder.connect() as connection:
        return connection.execute(_LISTING).df()


def record(folder: Folder, run: str) -> list[Row]:
    with folder.connect() as connection:
        return records.as_document(_rows_of(connection, run))


def forget(folder: Folder, run: str) -> None:
    with folder.connect() as connection:
        _rows_of(connection, run)
    with folder.changing(), folder.connect(read_only=False) as connection, transaction(connection):
        for table in results.evaluation_tables():
            connection.execute(f"delete from {table} where run = ?", [run])


def find(
    connection: Connection,
    run: str | None,
    protocol: str | None,
    target: str | None,
    sites: Sequence[str],
    models: Sequence[str],
) -> list[Row]:
    """The matching rows of `evaluation_runs`, from `run`, or else from the latest that has any."""
    if run is None:
        found, protocol = _all(connection), protocol or "rolling"
    else:
        found = _rows_of(connection, run)
    found = [
        row
        for row in found
        if protocol in (None, row["protocol"]) and target in (None, row["target"])
        if not sites or row["site"] in sites
    ]
    for name, kind in dict.fromkeys((row["run"], row["protocol"]) for row in found):
        of_run = [row for row in found if (row["run"], row["protocol"]) == (name, kind)]
        if {model for row in of_run for model in row["models"]} >= set(models):
            return of_run
    what = f" of {', '.join(models)}" if models else ""
    raise PyscoreError(
        f"No {protocol or 'such'} evaluation{what} is saved for this site and target"
        f"{f' in the run {run}' if run else ''}. Run `pyscore evaluate` without --saved first."
    )


def rows(connection: Connection, runs: list[Row], name: str) -> duckdb.DuckDBPyRelation:
    """The rows of `evaluation_<name>` that belong to these rows of `evaluation_runs`."""
    connection.register("wanted", pd.DataFrame(runs)[KEYS])
    query = f"from evaluation_{name} as saved semi join wanted using ({', '.join(KEYS)})"
    return connection.sql(f"{query} order by saved.rowid")


def read(connection: Connection, runs: list[Row], name: str) -> pd.DataFrame:
    return rows(connection, runs, name).df()


def load(connection: Connection, runs: list[Row], models: Sequence[str] = ()) -> Evaluation:
    """The saved evaluation of `models`, in their order, or else of all."""
    order = list(dict.fromkeys(models or (model for row in runs for model in row["models"])))
    folds = read(connection, runs, "folds")
    folds = pd.concat([folds[folds["model"] == model] for model in order], ignore_index=True)
    keys = folds[[*KEYS, "model"]].drop_duplicates()
    sets = keys.drop(columns="model").drop_duplicates()
    return Evaluation.of(
        read(connection, runs, "runs").merge(sets),
        read(connection, runs, "predictions").merge(keys),
        folds,
        read(connection, runs, "datasets").merge(sets),
        read(connection, runs, "information_gain").merge(sets),
    )


def compare(folder: Folder, run: str, baseline: str) -> pd.DataFrame:
    with folder.connect() as connection:
        sides = [_rows_of(connection, name) for name in (run, baseline)]
        # An unnamed run may hold several protocols.
        shared = [
            a["protocol"] for a in sides[0] for b in sides[1] if a["protocol"] == b["protocol"]
        ]
        protocol = next((name for name in shared if name != "replay"), None)
        return between_runs.compare(
            *(
                _tested(connection, find(connection, name, protocol, None, (), ()))
                for name in (run, baseline)
            )
        )


def _tested(connection: Connection, runs: list[Row]) -> pd.DataFrame:
    """With the leading model's rows first."""
    predictions = read(connection, runs, "predictions")
    if predictions.empty:
        raise PyscoreError(
            f"The run {runs[0]['run']} has no held-out predictions to compare: it is a replay, or "
            "none of its folds was scored."
        )
    leaders = {row["models"][0] for row in runs}
    return predictions.sort_values("model", key=lambda names: ~names.isin(leaders), kind="stable")


def _all(connection: Connection) -> list[Row]:
    """The latest first."""
    query = "from evaluation_runs order by evaluated_at desc, site"
    return connection.sql(query).to_dicts() if has_table(connection, "evaluation_runs") else []


def _rows_of(connection: Connection, run: str) -> list[Row]:
    every = _all(connection)
    if found := [row for row in every if row["run"] == run]:
        return found
    known = ", ".join(sorted({row["run"] for row in every}))
    advice = f"Choose one of: {known}" if known else "Run `pyscore evaluate --name RUN` to keep one"
    raise PyscoreError(f"There is no run {run!r}. {advice}.")
