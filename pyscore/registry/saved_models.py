"""The tables that training writes back: `saved_models` and `predictions`."""

from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyscore.warehouse import catalogue
from pyscore.warehouse.building.batches import FIRST_SIGHTINGS
from pyscore.warehouse.building.models import (
    Built,
    Progress,
    date_of,
    first_change,
    record_progress,
)
from pyscore.warehouse.connection import Connection, has_table, transaction
from pyscore.registry import model_files

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

Row = dict[str, Any]  # of `saved_models`

_TABLES = """
create table if not exists saved_models (
    site varchar, model varchar, target varchar, model_version varchar, trained_at timestamp,
    threshold double, goal varchar, is_goal_met boolean, is_current boolean, trained_on varchar,
    odds_shift double, is_default_target boolean, training_rows bigint, positives bigint,
    first_asked_at timestamp, last_asked_at timestamp,
    held_out_precision double, held_out_recall double, held_out_flagged_share double,
    file varchar, trained_on_build varchar, predicted_on_build varchar
);
create table if not exists predictions (
    site varchar, question_id bigint, model varchar, target varchar, probability double,
    is_flagged boolean, is_in_sample boolean, model_version varchar, reasons varchar[]
);
"""

_IS_KEY = "site = $site and model = $model and target = $target"


def create_tables(connection: Connection) -> None:
    connection.execute(_TABLES)
    catalogue.describe(connection)


def create_all_tables(connection: Connection) -> None:
    """Empty at first, so that a user's dbt model can read them before anything is trained."""
    from pyscore.warehouse.outputs import evaluations, review_queue

    for create in (create_tables, evaluations.create_tables, review_queue.create_tables):
        create(connection)


def model_states(connection: Connection) -> list[Row]:
    """The rows of `saved_models`, each with `is_stale` and `has_stale_predictions`."""
    if not has_table(connection, "saved_models"):
        return []
    query = "from saved_models order by site, is_current desc, model, target"
    rows, built = connection.sql(query).to_dicts(), Built(connection)
    for row in rows:
        row["is_stale"] = row["trained_on_build"] != built.version_of(row["trained_on"])
        row["has_stale_predictions"] = row["predicted_on_build"] != built.version_of(row["site"])
    return rows


def record(connection: Connection, row: Row) -> None:
    """Save `row`, in place of the same model for the same target or for an earlier default one."""
    # Training again on the same input gives the same version, whose predictions still hold.
    (predicted_on_build,) = connection.execute(
        f"""
        select any_value(predicted_on_build) from saved_models
        where {_IS_KEY} and model_version = $model_version
        """,
        _pick(row, "model_version"),
    ).fetchall()[0]
    row = row | {"predicted_on_build": predicted_on_build}
    connection.execute(
        """
        delete from saved_models
        where site = $site and (
            model = $model and (target = $target or is_default_target and $is_default_target)
            or trained_on != site and $is_current
        )
        """,
        _pick(row, "is_default_target", "is_current"),
    )
    values = {k: v for k, v in row.items() if k not in ("is_stale", "has_stale_predictions")}
    connection.execute(
        f"insert into saved_models ({', '.join(values)}) values ({', '.join('?' * len(values))})",
        list(values.values()),
    )
    if row["is_current"]:
        make_current(connection, row)


def make_current(connection: Connection, row: Row) -> None:
    connection.execute(
        f"update saved_models set is_current = ({_IS_KEY}) where site = $site", _pick(row)
    )


def forget(connection: Connection, row: Row) -> None:
    connection.execute(f"delete from saved_models where {_IS_KEY}", _pick(row))


def drop_outdated_predictions(connection: Connection, row: Row, *, are_final: bool) -> "np.ndarray":
    """Delete a model's predictions whose features have changed, and give the ids that have none.

    With `are_final`, a question's features depend on no snapshot after its first.
    """
    built, site = Built(connection), row["site"]
    name, goal = f"predictions {row['model']} {row['target']}", _inputs(connection, built, row)
    since = first_change(built.progress.get(name, {}).get(site), goal)
    if not are_final and since != date.max:
        since = date.min
    connection.execute(
        f"""
        delete from predictions
        where {_IS_KEY} and question_id not in (
            select question_id from {FIRST_SIGHTINGS} where site = $site and snapshot_date < $since
        )
        """,
        _pick(row) | {"since": since},
    )
    record_progress(connection, name, {site: goal})
    connection.execute(
        f"update saved_models set predicted_on_build = $version where {_IS_KEY}",
        _pick(row) | {"version": built.version_of(site)},
    )
    missing = connection.execute(
        f"""
        select question_id from question_labels
        anti join (select question_id from predictions where {_IS_KEY}) using (question_id)
        where site = $site and ($are_final or not exists (from predictions where {_IS_KEY}))
        order by question_id
        """,
        _pick(row) | {"are_final": are_final},
    )
    return missing.fetchnumpy()["question_id"]


def _inputs(connection: Connection, built: Built, row: Row) -> Progress | None:
    """What a model's predictions come from, snapshot by snapshot."""
    questions = built.questions_of(row["site"])
    if questions is None:
        return None
    snapshots = questions.snapshots
    for name in built.models["question_features"].meta["feature_models"]:
        # A user's own model is built anew each time, and any of its rows may have changed.
        if name in built.models and not built.models[name].grows_by:
            checksums = connection.execute(
                f"""
                select sightings.snapshot_date, bit_xor(hash(own))
                from {built.models[name].relation} as own
                inner join {FIRST_SIGHTINGS} as sightings using (site, question_id)
                where site = ?
                group by all
                """,
                [row["site"]],
            )
            by_date = dict(checksums.fetchall())
            snapshots = [f"{each} {by_date.get(date_of(each))}" for each in snapshots]
    return Progress(f"{questions.code} {row['model_version']}", snapshots)


def clear_predictions(connection: Connection, row: Row) -> None:
    connection.execute(f"delete from predictions where {_IS_KEY}", _pick(row))
    connection.execute(
        f"update saved_models set predicted_on_build = null where {_IS_KEY}", _pick(row)
    )


def add_predictions(connection: Connection, row: Row, batches: Iterable["pd.DataFrame"]) -> None:
    """Holds one batch at a time."""
    import pyarrow as pa

    columns = connection.table("predictions").columns
    for batch in batches:
        rows = batch.assign(**_pick(row, "model_version"))[columns]
        # Not `register`, whose views keep their rows alive until the transaction ends.
        connection.from_arrow(pa.Table.from_pandas(rows, preserve_index=False)).insert_into(
            "predictions"
        )


def count_predictions(connection: Connection) -> "pd.DataFrame":
    return connection.execute(
        """
        select
            site, model, target, count(*) as questions,
            count(*) filter (is_flagged) as flagged, count(*) filter (is_in_sample) as in_sample
        from predictions
        group by all
        order by all
        """
    ).df()


def prune(connection: Connection) -> None:
    """Drop the rows of sites, questions and models that are gone."""
    connection.execute(
        """
        delete from saved_models
        where site not in (select site from snapshots)
            or trained_on not in (select site from snapshots);
        delete from predictions
        where not exists (
            from saved_models as saved
            where saved.site = predictions.site and saved.model_version = predictions.model_version
        ) or not exists (
            from question_labels as labels
            where labels.site = predictions.site and labels.question_id = predictions.question_id
        );
        """
    )


def tidy(connection: Connection, models_path: Path) -> None:
    """After any change to the warehouse: prune, and delete the model files that no row names."""
    from pyscore.warehouse.outputs import evaluations, review_queue

    if not has_table(connection, "question_labels"):
        return
    with transaction(connection):
        evaluations.prune(connection)
        review_queue.prune(connection)
    if has_table(connection, "saved_models"):
        with transaction(connection):
            prune(connection)
        sweep(connection, models_path)


def sweep(connection: Connection, models_path: Path) -> None:
    model_files.sweep(models_path, {row["file"] for row in model_states(connection)})


def _pick(row: Row, *more: str) -> Row:
    return {name: row[name] for name in ("site", "model", "target", *more)}
