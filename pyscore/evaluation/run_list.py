"""Listing and deleting saved runs, which needs none of the libraries that are slow to load."""

from typing import Any

import pandas as pd

from pyscore.errors import PyscoreError
from pyscore.learning.evaluation import MIN_FOR_INTERVAL
from pyscore.warehouse import results
from pyscore.warehouse.connection import Connection, has_table, transaction
from pyscore.warehouse.folder import Folder

_LISTING = f"""
select
    run, site, target, protocol, models[1] as model, questions, roc_auc,
    nullif(concat_ws(
        ', ',
        if(len(leaks) > 0, 'may leak', null),
        if(scored_folds < folds, scored_folds || ' of ' || folds || ' folds', null),
        if(rarer between 1 and {MIN_FOR_INTERVAL - 1}, 'too few', null)
    ), '') as caution,
    runs.evaluated_at, is_named, models, runs.train_sites, row_condition, left_out, runs.seeds,
    leaks
from evaluation_runs as runs
left join evaluation_datasets using (run, site, target, protocol, is_outlook)
left join (
    select
        run, site, target, protocol, is_outlook, model as leader, roc_auc, folds, scored_folds,
        least(test_positives, test_rows - test_positives) as rarer
    from evaluation_results
) using (run, site, target, protocol, is_outlook)
where leader is null or leader = models[1]
order by runs.evaluated_at, run, site
"""


def listing(folder: Folder) -> pd.DataFrame:
    with folder.connect() as connection:
        return connection.execute(_LISTING).df()


def forget(folder: Folder, run: str) -> None:
    with folder.connect() as connection:
        rows_of(connection, run)
    with folder.changing(), folder.connect(read_only=False) as connection, transaction(connection):
        for table in results.evaluation_tables():
            connection.execute(f"delete from {table} where run = ?", [run])


def every_row(connection: Connection) -> list[dict[str, Any]]:
    """The latest first."""
    query = "from evaluation_runs order by evaluated_at desc, site"
    return connection.sql(query).to_dicts() if has_table(connection, "evaluation_runs") else []


def rows_of(connection: Connection, run: str) -> list[dict[str, Any]]:
    every = every_row(connection)
    if found := [row for row in every if row["run"] == run]:
        return found
    known = ", ".join(sorted({row["run"] for row in every}))
    advice = f"Choose one of: {known}" if known else "Run `pyscore evaluate --name RUN` to keep one"
    raise PyscoreError(f"There is no run {run!r}. {advice}.")
