"""The tables that training writes back: `saved_models` and `predictions`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyscore.warehouse import catalogue
from pyscore.warehouse.connection import Connection, has_table, transaction
from pyscore.warehouse.outputs import model_files

if TYPE_CHECKING:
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

_BUILD = """
select md5(list(fingerprint order by name)::varchar) from build.models
where name in ('question_features', 'question_terms', 'question_text')
"""

_IS_KEY = "site = $site and model = $model and target = $target"


def create_tables(connection: Connection) -> None:
    connection.execute(_TABLES)
    catalogue.describe(connection)


def current_build(connection: Connection) -> str:
    """A value that changes whenever a snapshot, or the SQL behind a label or feature, does."""
    return str(connection.execute(_BUILD).fetchall()[0][0])


def model_states(connection: Connection) -> list[Row]:
    """The rows of `saved_models`, each with `is_stale` and `has_stale_predictions`."""
    if not has_table(connection, "saved_models"):
        return []
    return connection.sql(
        f"""
        select
            *,
            trained_on_build is distinct from ({_BUILD}) as is_stale,
            predicted_on_build is distinct from ({_BUILD}) as has_stale_predictions
        from saved_models
        order by site, is_current desc, model, target
        """
    ).to_dicts()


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


def write_predictions(connection: Connection, row: Row, batches: Iterable["pd.DataFrame"]) -> None:
    """Replace one saved model's predictions, holding one batch at a time."""
    import pyarrow as pa

    connection.execute(f"delete from predictions where {_IS_KEY}", _pick(row))
    connection.execute(
        f"update saved_models set predicted_on_build = null where {_IS_KEY}", _pick(row)
    )
    columns = connection.table("predictions").columns
    for batch in batches:
        rows = batch.assign(**_pick(row, "model_version"))[columns]
        # Not `register`, whose views keep their rows alive until the transaction ends.
        connection.from_arrow(pa.Table.from_pandas(rows, preserve_index=False)).insert_into(
            "predictions"
        )
    connection.execute(
        f"update saved_models set predicted_on_build = ({_BUILD}) where {_IS_KEY}", _pick(row)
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
