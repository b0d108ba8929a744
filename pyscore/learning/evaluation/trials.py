"""Fitting models on each fold's training rows, and testing them on the questions that follow."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.base import clone

from pyscore.errors import PyscoreError
from pyscore.learning.evaluation.information import gain_in_deciles, information_gain
from pyscore.learning.evaluation.protocols import SCORED, Fold, status_of
from pyscore.learning.labels import as_known, joined, split
from pyscore.learning.sharing import sharing

Row = dict[str, Any]


@dataclass(frozen=True)
class Trial:
    """Unfitted `models` that learn from the same rows, and so can share work."""

    keys: Row  # the values of KEYS, copied into every row of the outcomes
    models: Mapping[str, Any]
    questions: pd.DataFrame  # with `label`; training takes it as known then, given `known_at`
    folds: Sequence[Fold]
    training_only: pd.DataFrame | None = None  # more rows, for the folds that begin after them
    ranked_features: Any = None  # a transformer whose outputs' information gain is wanted


@dataclass
class Outcome:
    """What one fold of a trial gave."""

    folds: list[Row] = field(default_factory=list)
    predictions: list[pd.DataFrame] = field(default_factory=list)
    gains: list[Row] = field(default_factory=list)


def run_trials(trials: Sequence[Trial], workers: int = 1) -> Iterator[Outcome]:
    """One outcome for each fold of each trial, as they finish."""
    # The largest folds go first, so that no worker is left alone with one at the end.
    work = sorted(
        ((trial, fold) for trial in trials for fold in trial.folds),
        key=lambda pair: -len(pair[1].train) * len(pair[0].models),
    )
    parallel = joblib.Parallel(workers, return_as="generator_unordered", max_nbytes=None)
    return parallel(_job(trial, fold) for trial, fold in work)


def _job(trial: Trial, fold: Fold) -> Any:
    own, test = (trial.questions.take(np.array(rows, int)) for rows in (fold.train, fold.test))
    starts_at, more = test["asked_at"].min(), trial.training_only
    if "known_at" in own and trial.questions["known_at"].notna().any():
        own = as_known(own, starts_at)
    train = joined(own, None if more is None else more[more["asked_at"] < starts_at])
    facts = {
        "fold": fold.number,
        "status": status_of(own, test),
        "train_rows": len(own),
        "train_positives": own["label"].sum(),
        "test_rows": len(test),
        "test_positives": test["label"].sum(),
        "test_starts_at": starts_at,
        "test_ends_at": test["asked_at"].max(),
        "borrowed_rows": len(train) - len(own),
    }
    run = joblib.delayed(_run_fold)
    return run(trial.keys, trial.models, trial.ranked_features, train, test, facts)


def _run_fold(
    keys: Row,
    models: Mapping[str, Any],
    features: Any,
    train: pd.DataFrame,
    test: pd.DataFrame,
    facts: Row,
) -> Outcome:
    if facts["status"] != SCORED:
        return Outcome([{**keys, "model": name, **facts} for name in models])
    # No model is shown a label but through `fit`.
    (train, labels), (test, truth) = (split(rows.reset_index(drop=True)) for rows in (train, test))
    outcome = Outcome()
    with sharing() as shared:
        for name, unfitted in models.items():
            started = shared.clock()
            model = clone(unfitted).fit(train, labels)
            built = shared.clock()
            scores = np.asarray(model.predict_proba(test)[:, 1], float)
            times = {"build_seconds": built - started, "predict_seconds": shared.clock() - built}
            if not ((scores >= 0) & (scores <= 1 + 1e-9)).all():
                raise PyscoreError(
                    f"{name} gave probabilities that are missing or outside 0 to 1 in fold "
                    f"{facts['fold']}. Nothing was saved. Check its predict_proba."
                )
            tuned = model.tuned() if hasattr(model, "tuned") else {}
            outcome.folds.append({**keys, "model": name, **facts, **times, **tuned})
            outcome.predictions.append(
                test[["question_id"]].assign(
                    **keys,
                    model=name,
                    fold=facts["fold"],
                    score=scores,
                    label=truth,
                    is_flagged=np.asarray(model.predict(test), bool),
                )
            )
        if features is not None:
            place = keys | {"fold": facts["fold"]}
            outcome.gains = [place | row for row in _gains(clone(features), train, labels)]
    return outcome


def _gains(features: Any, train: pd.DataFrame, labels: np.ndarray) -> Iterator[Row]:
    columns = features.fit_transform(train, labels).T
    for name, values in zip(features.get_feature_names_out(), columns, strict=True):
        yield {
            "feature": name,
            "bits": information_gain(values, labels),
            "bits_in_deciles": gain_in_deciles(values, labels),
        }
