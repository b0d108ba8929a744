"""Reading and comparing saved runs."""

from collections.abc import Sequence

import duckdb
import pandas as pd

from pyscore.errors import PyscoreError
from pyscore.evaluation import records
from pyscore.evaluation.run_list import every_row, rows_of
from pyscore.learning.evaluation import KEYS, POOLED, between_runs, caveats
from pyscore.learning.evaluation.summary import Evaluation
from pyscore.learning.evaluation.trials import Row
from pyscore.warehouse.connection import Connection
from pyscore.warehouse.folder import Folder

# What decides a run's test questions and folds.
_CHOICES = {
    "protocol": "protocol",
    "row_condition": "--where",
    "max_rows": "--max-rows",
    "snapshots": "snapshots",
}


def record(folder: Folder, run: str) -> list[Row]:
    with folder.connect() as connection:
        return records.as_document(rows_of(connection, run))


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
        found, protocol = every_row(connection), protocol or "rolling"
    else:
        found = rows_of(connection, run)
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
        sides = [rows_of(connection, name) for name in (run, baseline)]
        # An unnamed run may hold several protocols.
        shared = [
            a["protocol"] for a in sides[0] for b in sides[1] if a["protocol"] == b["protocol"]
        ]
        protocol = next((name for name in shared if name != "replay"), None)
        sides = [find(connection, name, protocol, None, (), ()) for name in (run, baseline)]
        tested = [_tested(connection, side) for side in sides]
    found = between_runs.compare(*tested)
    notes = caveats.of_runs(pd.DataFrame([*sides[0], *sides[1]]))
    for shared_rows in found.drop_duplicates(["site", "target"]).to_dict("records"):
        notes += _unlike(shared_rows, sides, tested)
    for note in notes:
        folder.say(note)
    return found.assign(note=" ".join(notes) or None)


def _unlike(compared: Row, sides: list[list[Row]], tested: list[pd.DataFrame]) -> list[str]:
    """A warning, if a comparison's figures are not those of both runs."""
    if compared["site"] == POOLED:
        return []
    place, counts, ours = {key: compared[key] for key in ("site", "target")}, [], []
    for model, side, rows in zip(("model", "baseline"), sides, tested, strict=True):
        rows = rows.merge(pd.DataFrame([place | {"model": compared[model]}]))
        counts.append(len(rows) // rows["seed"].nunique())
        ours += [r for r in side if place.items() <= r.items() and compared[model] in r["models"]]
    first, second = ours
    if set(counts) == {compared["questions"]} and first["protocol"] == second["protocol"]:
        return []
    causes = [
        f"{what} ({first[name]} and {second[name]})" if name == "protocol" else what
        for name, what in _CHOICES.items()
        if first[name] != second[name]
        # Each protocol has a limit of its own, and a training site brings its snapshots.
        if name != "max_rows" or first["protocol"] == second["protocol"]
        if name != "snapshots" or first["train_sites"] == second["train_sites"]
    ]
    return [
        f"{place['site']}: the runs differ in {', '.join(causes) or 'their labels or folds'}. "
        f"Of their {counts[0]:,} and {counts[1]:,} test questions, these figures are from the "
        f"{compared['questions']:,} that they share, so they are not either run's own."
    ]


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
