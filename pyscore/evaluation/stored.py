"""The `evaluation_*` tables."""

from collections.abc import Sequence
from dataclasses import fields
from datetime import UTC, datetime

import pandas as pd

from pyscore.errors import PyscoreError
from pyscore.learning.evaluation import KEYS, POOLED
from pyscore.learning.evaluation.summary import Evaluation
from pyscore.warehouse import results
from pyscore.warehouse.connection import Connection, has_table, transaction

_KEYS = ", ".join(KEYS)
_TABLES = [field.name for field in fields(Evaluation)]


def save(connection: Connection, evaluation: Evaluation) -> None:
    """Replace the evaluated models' rows, in one transaction.

    Other models' rows stay while they are about the same questions and labels, so that whatever
    stands side by side in the tables can be compared.
    """
    now = datetime.now(UTC).replace(tzinfo=None)
    frames = vars(evaluation) | {"datasets": evaluation.datasets.assign(evaluated_at=now)}
    results.create_tables(connection)
    with transaction(connection):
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
        pools = f"select * replace ('{POOLED}' as site) from new_datasets"
        for name in ("pooled", "comparisons"):
            _delete(connection, name, _KEYS, pools)
        for name in _TABLES:
            if len(frames[name]):
                connection.execute(f"insert into evaluation_{name} by name from new_{name}")


def load(
    connection: Connection,
    sites: Sequence[str],
    protocol: str,
    target: str | None,
    models: Sequence[str],
) -> Evaluation:
    """The saved evaluation of `models`, in their order, or else of all."""
    has_folds = has_table(connection, "evaluation_folds")

    def read(name: str) -> pd.DataFrame:
        return connection.execute(
            f"""
            from evaluation_{name}
            where site in ? and protocol = ? and target = coalesce(?, target)
            order by rowid
            """,
            [list(sites), protocol, target],
        ).df()

    folds = read("folds") if has_folds else pd.DataFrame(columns=["model"])
    missing = [model for model in models if model not in set(folds["model"])]
    if missing or folds.empty:
        what = f" of {', '.join(missing)}" if missing else ""
        raise PyscoreError(
            f"No {protocol} evaluation{what} is saved for this site and target. "
            "Run `pyscore evaluate` without --saved first."
        )
    if models:
        folds = pd.concat([folds[folds["model"] == model] for model in models], ignore_index=True)
    keys = folds[[*KEYS, "model"]].drop_duplicates()
    rows = keys.drop(columns="model").drop_duplicates()
    return Evaluation.of(
        read("predictions").merge(keys),
        folds,
        read("datasets").merge(rows),
        read("information_gain").merge(rows),
    )


def _delete(connection: Connection, name: str, columns: str, query: str) -> None:
    connection.execute(
        f"delete from evaluation_{name} where ({columns}) in (select {columns} from ({query}))"
    )
