"""A run's rows of `evaluation_runs`: all that is needed to repeat it."""

import base64
import json
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from hashlib import sha256
from importlib.metadata import version
from platform import python_version
from typing import Any

import pandas as pd

from pyscore.bundle import BUNDLE
from pyscore.evaluation.experiment import Datasets
from pyscore.learning.catalog import Recipe
from pyscore.learning.evaluation.trials import Row
from pyscore.registry.model_files import LIBRARIES
from pyscore.tasks.material import parameters_of
from pyscore.tasks.targets import Target
from pyscore.warehouse.archive import records
from pyscore.warehouse.building.models import Built
from pyscore.warehouse.connection import Connection

# JSON objects with an item for each model.
BY_MODEL = ("parameters", "estimators", "setups", "prediction_digests")
JSON_COLUMNS = (*BY_MODEL, "own_labels", "snapshots", "own_sql", "versions")


def describe(
    connection: Connection,
    datasets: Datasets,
    site: str,
    target: Target,
    recipes: Mapping[str, Recipe],
    frames: Iterable[pd.DataFrame],
) -> Row:
    """Of one site, whose models get the rows in `frames`. Its predictions are still to come."""
    experiment, material, built = datasets.experiment, datasets.material, Built(connection)
    study, source = experiment.study, built.source_of(site, target.name)
    setting = material.setting(connection, site, target, study.seed)
    models = {name: recipe.make(setting) for name, recipe in recipes.items()}
    shipped = {file.stem for file in (BUNDLE / "dbt_project").rglob("*.sql")}
    view = built.models["question_features"]
    unused = set(view.meta["feature_models"]) - set(material.groups)
    roots = {target.name, *view.parents} - unused
    used = roots.union(*map(built.ancestors, roots))
    described = {
        "parameters": {name: parameters_of(model) for name, model in models.items()},
        "estimators": {name: _packed(r.own) for name, r in recipes.items() if r.is_custom},
        "setups": {
            name: material.setup(name, model, target, source, datasets.train_sites)
            for name, model in models.items()
        },
        "prediction_digests": {},
        "snapshots": {
            each.label: sorted(each.digests)
            for each in records.read(connection).values()
            if each.site in (site, *datasets.train_sites)
        },
        "own_sql": {
            name: model.sql
            for name, model in sorted(built.models.items())
            if name in used - shipped and model.sql
        },
        "versions": {"python": python_version()} | {name: version(name) for name in LIBRARIES},
    }
    return {
        "is_named": experiment.name is not None,
        "evaluated_at": datetime.now(UTC).replace(tzinfo=None),
        "models": list(models),
        "train_sites": datasets.train_sites or [site],
        "row_condition": experiment.subset.where,
        "left_out": list(material.left_out),
        "features": setting.columns,
        "weights": setting.weights if any(r.has_weights for r in recipes.values()) else None,
        "leaks": list(material.leaks),
        "seeds": study.all_seeds,
        "max_rows": study.limit,
        "per_day": study.per_day,
        "fingerprint": fingerprint(frames, setting.columns),
        "built_from": source,
        "own_labels": target.to_json(),
        **{name: json.dumps(value) for name, value in described.items()},
    }


def fingerprint(frames: Iterable[pd.DataFrame], features: list[str]) -> str:
    """A digest of the rows, their labels, and the values that models learn from."""
    whole = sha256(json.dumps(features).encode())
    for rows in frames:
        wanted = ["question_id", "label", "known_at", "title", "prose", "code", *features]
        values = rows[[name for name in wanted if name in rows]].round(dict.fromkeys(features, 9))
        whole.update(pd.util.hash_pandas_object(values, index=False).to_numpy().tobytes())
    return whole.hexdigest()[:32]


def digests_of(scores: Mapping[str, pd.Series]) -> str:
    """Of each model's scores, to six decimals."""
    rounded = {name: each.to_numpy(float).round(6).tobytes() for name, each in scores.items()}
    return json.dumps({name: sha256(each).hexdigest()[:16] for name, each in rounded.items()})


def as_document(runs: list[Row]) -> list[Row]:
    """Rows of `evaluation_runs` in JSON's types."""
    return [
        row
        | {name: json.loads(row[name] or "null") for name in JSON_COLUMNS}
        | {"evaluated_at": str(row["evaluated_at"])}
        for row in map(_without_nan, runs)
    ]


def _without_nan(row: Row) -> Row:
    return {name: None if pd.isna(value) is True else value for name, value in row.items()}


def _packed(estimator: Any) -> str | None:
    """An unfitted estimator as skops writes it; None if it cannot, as with a lambda."""
    from zipfile import ZIP_DEFLATED

    import skops.io
    from sklearn.base import clone

    try:
        content = skops.io.dumps(clone(estimator), compression=ZIP_DEFLATED)
    except Exception:  # skops raises whatever the object's own methods raise
        return None
    return base64.b64encode(content).decode()
