"""The `evaluation_*` tables."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from pyscore.learning.evaluation import KEYS, MEASURES, POOLED
from pyscore.warehouse import catalogue
from pyscore.warehouse.connection import Connection, has_table, transaction

if TYPE_CHECKING:
    from pyscore.learning.evaluation.summary import Evaluation

_KEYS = ", ".join(KEYS)
_FIGURES = ", ".join(f"{m} double, {m}_low double, {m}_high double" for m in MEASURES)

# Each table's columns after the keys.
_TABLES = {
    "predictions": """
        model varchar, fold integer, question_id bigint, score double, label boolean,
        is_flagged boolean
    """,
    "folds": f"""
        model varchar, fold integer, status varchar, train_rows bigint, train_positives bigint,
        borrowed_rows bigint, test_rows bigint, test_positives bigint, test_starts_at timestamp,
        test_ends_at timestamp, {", ".join(f"{m} double" for m in MEASURES)},
        build_seconds double, predict_seconds double,
        alpha double, text_threshold double, meta_threshold double
    """,
    "results": f"""
        model varchar, folds integer, scored_folds integer, test_rows bigint,
        test_positives bigint, {_FIGURES}, build_seconds double, predict_seconds double
    """,
    "pooled": f"model varchar, sites varchar[], {_FIGURES}",
    "comparisons": """
        model varchar, baseline varchar, measure varchar, difference double, low double, high double
    """,
    "datasets": """
        first_asked_at timestamp, last_asked_at timestamp, questions bigint, positives bigint,
        negatives bigint, dropped_for_rare_tag bigint, dropped_for_balance bigint,
        fingerprint varchar, evaluated_at timestamp
    """,
    "information_gain": "fold integer, feature varchar, bits double, bits_in_deciles double",
}


def create_tables(connection: Connection) -> None:
    """Make the tables that are missing, empty and with their comments."""
    for name, columns in _TABLES.items():
        connection.execute(
            f"""
            create table if not exists evaluation_{name} (
                site varchar, target varchar, protocol varchar, is_outlook boolean, {columns}
            )
            """
        )
    catalogue.describe(connection)


def save(connection: Connection, evaluation: "Evaluation") -> None:
    """Replace the evaluated models' rows, in one transaction.

    Other models' rows stay while they are about the same questions and labels, so that whatever
    stands side by side in the tables can be compared.
    """
    now = datetime.now(UTC).replace(tzinfo=None)
    frames = vars(evaluation) | {"datasets": evaluation.datasets.assign(evaluated_at=now)}
    with transaction(connection):
        create_tables(connection)
        for name in _TABLES:
            if len(frames[name]):
                connection.register(f"new_{name}", frames[name])
        stale = f"from new_datasets anti join evaluation_datasets using ({_KEYS}, fingerprint)"
        for name in _TABLES:
            if name != "datasets":
                _delete(connection, name, _KEYS, stale)
        for name in ("predictions", "folds", "results", "comparisons"):
            _delete(connection, name, f"{_KEYS}, model", "from new_results")
        as_baselines = f"select {_KEYS}, model as baseline from new_results"
        _delete(connection, "comparisons", f"{_KEYS}, baseline", as_baselines)
        for name in ("datasets", "information_gain"):
            if len(frames[name]):
                _delete(connection, name, _KEYS, f"from new_{name}")
        _forget_pooled(connection, "from new_datasets")
        prune(connection)
        for name in _TABLES:
            if len(frames[name]):
                connection.execute(f"insert into evaluation_{name} by name from new_{name}")


def prune(connection: Connection) -> None:
    """Drop the figures of sites that are gone."""
    if has_table(connection, "evaluation_datasets"):
        gone = "from evaluation_datasets anti join snapshots using (site)"
        _forget_pooled(connection, gone)
        for name in sorted(_TABLES, key="datasets".__eq__):
            _delete(connection, name, "site", gone)


def load(
    connection: Connection,
    sites: Sequence[str],
    protocol: str,
    target: str | None,
    models: Sequence[str],
) -> "Evaluation | None":
    """The saved evaluation of `models`, in their order, or else of all. None if there is none."""
    import pandas as pd

    from pyscore.learning.evaluation.summary import Evaluation

    if not has_table(connection, "evaluation_folds"):
        return None

    def read(name: str) -> pd.DataFrame:
        return connection.execute(
            f"""
            from evaluation_{name}
            where site in ? and protocol = ? and target = coalesce(?, target)
            order by rowid
            """,
            [list(sites), protocol, target],
        ).df()

    folds = read("folds")
    if models:
        folds = pd.concat([folds[folds["model"] == model] for model in models], ignore_index=True)
    if folds.empty:
        return None
    keys = folds[[*KEYS, "model"]].drop_duplicates()
    rows = keys.drop(columns="model").drop_duplicates()
    return Evaluation.of(
        read("predictions").merge(keys),
        folds,
        read("datasets").merge(rows),
        read("information_gain").merge(rows),
    )


def _forget_pooled(connection: Connection, changed: str) -> None:
    """Drop the pooled figures that a site in the query `changed` went into."""
    affected = f"""
        select '{POOLED}' as site, pooled.target, pooled.protocol, pooled.is_outlook
        from evaluation_pooled as pooled
        inner join ({changed}) as changed using (target, protocol, is_outlook)
    """
    _delete(connection, "comparisons", _KEYS, affected)
    _delete(connection, "pooled", _KEYS, affected)


def _delete(connection: Connection, name: str, columns: str, query: str) -> None:
    connection.execute(
        f"delete from evaluation_{name} where ({columns}) in (select {columns} from ({query}))"
    )
