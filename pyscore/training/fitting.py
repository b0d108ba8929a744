"""Fitting one site's model from the warehouse, and predicting on its questions."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd

from pyscore.errors import PyscoreError, TooFewPositives
from pyscore.learning.thresholds import Goal
from pyscore.learning.trained import TrainedModel
from pyscore.warehouse.building.models import Built
from pyscore.tasks.datasets import Dataset, with_borrowed
from pyscore.warehouse.frames import MIN_POSITIVES
from pyscore.warehouse.outputs.results import Row


def labelled_rows(dataset: Dataset, target: str) -> pd.DataFrame:
    """The site's labelled questions, if there are enough of each class."""
    rows = dataset.labelled(target)
    positives = int(rows["label"].sum())
    if rows.empty:
        needed = "a later whole dump" if target == "deleted" else "a source that gives it"
        raise TooFewPositives(
            f"no usable question is known to be {target.replace('_', ' ')} or not, "
            f"which takes {needed}"
        )
    if min(positives, len(rows) - positives) < MIN_POSITIVES:
        raise TooFewPositives(
            f"{positives:,} of its {len(rows):,} usable questions are {target.replace('_', ' ')}, "
            f"and training needs {MIN_POSITIVES} that are and {MIN_POSITIVES} that are not"
        )
    return rows


def fit(
    dataset: Dataset, name: str, target: str, own: pd.DataFrame, goal: Goal, seed: int
) -> tuple[TrainedModel, Row, dict[str, Any]]:
    """The fitted model, the start of its row in `saved_models`, and the card for its file."""
    rows = with_borrowed(own, dataset.borrowed(target))
    model = TrainedModel.fit(dataset.recipe, dataset.setting(seed), rows, goal)
    own = rows[rows["site"] == dataset.site]  # the outlook adds rows of the site itself
    facts = {
        "model": name,
        "target": target,
        "trained_on": dataset.site,
        "goal": str(goal),
        "threshold": model.point.threshold,
        "training_rows": len(own),
        "positives": int(own["label"].sum()),
        "first_asked_at": own["asked_at"].min().to_pydatetime(),
        "last_asked_at": own["asked_at"].max().to_pydatetime(),
    }
    card = facts | {
        "features": list(model.typical),
        "parameters": {k: _plain(v) for k, v in model.estimator.get_params().items()},
        "rows_by_site": {site: len(ids) for site, ids in model.training_ids.items()},
        "held_out": asdict(model.point),
    }
    stamp = {
        "model_version": _version(model, facts, own),
        "trained_at": datetime.now(UTC).replace(tzinfo=None),
    }
    row = {
        "site": dataset.site,
        "odds_shift": 0.0,
        "is_goal_met": model.point.is_goal_met,
        "held_out_precision": model.point.precision,
        "held_out_recall": model.point.recall,
        "held_out_flagged_share": model.point.flagged_share,
        "trained_on_build": Built(dataset.connection).version_of(dataset.site),
    }
    return model, facts | stamp | row, stamp | card


def predictions(
    dataset: Dataset, model: TrainedModel, question_ids: np.ndarray
) -> Iterator[pd.DataFrame]:
    for questions in dataset.batches(question_ids):
        if len(questions):
            check_features(model, questions, dataset.site)
            ids = questions["question_id"]
            yield model.judge(questions).assign(
                question_id=ids, is_in_sample=model.is_in_sample(dataset.site, ids)
            )


def check_features(model: TrainedModel, questions: pd.DataFrame, site: str) -> None:
    if missing := [name for name in model.typical if name not in questions]:
        raise PyscoreError(
            f"The model of {site} needs features that the warehouse no longer has: "
            f"{', '.join(missing[:5])}. Run `pyscore train`."
        )


def _version(model: TrainedModel, facts: Row, own: pd.DataFrame) -> str:
    """A digest of what the model is and does, so that the same input gives the same version."""
    digest = hashlib.sha256(json.dumps(facts, default=str).encode())
    for ids in model.training_ids.values():
        digest.update(ids.tobytes())
    digest.update(np.round(model.estimator.predict_proba(own.tail(100)), 9).tobytes())
    return digest.hexdigest()[:12]


def _plain(parameter: Any) -> Any:
    is_plain = isinstance(parameter, str | int | float | bool | list | tuple | None)
    return parameter if is_plain else repr(parameter)
