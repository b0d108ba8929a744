"""Fitting models on each fold's training rows, and testing them on the questions that follow."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.base import clone

from pyscore.errors import PyscoreError
from pyscore.learning.evaluation.groups import is_newcomer
from pyscore.learning.evaluation.information import gain_in_deciles, information_gain
from pyscore.learning.evaluation.protocols import SCORED, Fold, status_of
from pyscore.learning.evaluation.splits import Splits
from pyscore.learning.labels import joined, split
from pyscore.learning.sharing import Shared, sharing

Row = dict[str, Any]


@dataclass(frozen=True)
class Entry:
    """One unfitted model with one seed."""

    name: str
    seed: int
    model: Any
    without_asker: Any = None  # the same, blind to who asks


@dataclass(frozen=True)
class Trial:
    """Models that learn from the same rows, and so can share work."""

    keys: Row  # the values of KEYS, copied into every row of the outcomes
    entries: Sequence[Entry]
    splits: Splits
    ranked_features: Any = None  # a transformer whose outputs' information gain is wanted

    def work_of(self, fold: Fold) -> int:
        rows = len(fold.train) + sum(map(len, self.splits.other_sites))
        return rows * len(self.entries)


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
        ((trial, fold) for trial in trials for fold in trial.splits.folds),
        key=lambda pair: -pair[0].work_of(pair[1]),
    )
    parallel = joblib.Parallel(workers, return_as="generator_unordered", max_nbytes=None)
    return parallel(_job(trial, fold) for trial, fold in work)


def _job(trial: Trial, fold: Fold) -> Any:
    own, test = trial.splits.train(fold), trial.splits.test(fold)
    train = joined(own, trial.splits.borrowed(fold))
    facts = {
        "fold": fold.number,
        "status": status_of(own, test),
        "train_sites": sorted(train["site"].unique()),
        "train_rows": len(own),
        "train_positives": own["label"].sum(),
        "test_rows": len(test),
        "test_positives": test["label"].sum(),
        "test_starts_at": test["asked_at"].min(),
        "test_ends_at": test["asked_at"].max(),
        "borrowed_rows": len(train) - len(own),
    }
    run = joblib.delayed(_run_fold)
    return run(trial.keys, trial.entries, trial.ranked_features, train, test, facts)


def _run_fold(
    keys: Row,
    entries: Sequence[Entry],
    features: Any,
    train: pd.DataFrame,
    test: pd.DataFrame,
    facts: Row,
) -> Outcome:
    places = [{**keys, "model": entry.name, "seed": entry.seed} for entry in entries]
    if facts["status"] != SCORED:
        return Outcome([place | facts for place in places])
    # No model is shown a label but through `fit`.
    (train, labels), (test, truth) = (split(rows.reset_index(drop=True)) for rows in (train, test))
    tested = test[["question_id"]].assign(
        fold=facts["fold"], label=truth, is_newcomer=is_newcomer(test)
    )
    outcome = Outcome()
    with sharing() as shared:
        fits = _Fits(shared, train, labels, test, facts["fold"])
        for place, entry in zip(places, entries, strict=True):
            answers, about = fits.of(entry.name, entry.model)
            if entry.without_asker is not None:
                blind, _ = fits.of(entry.name, entry.without_asker)
                answers = answers | {f"{name}_without_asker": blind[name] for name in blind}
            outcome.folds.append(place | facts | about)
            outcome.predictions.append(tested.assign(**place, **answers))
        if features is not None:
            place = keys | {"fold": facts["fold"]}
            outcome.gains = [place | row for row in _gains(clone(features), train, labels)]
    return outcome


@dataclass
class _Fits:
    """A model that no seed changes is fitted once."""

    shared: Shared
    train: pd.DataFrame
    labels: np.ndarray
    test: pd.DataFrame
    fold: int
    done: dict[tuple[str, str], tuple[Mapping[str, np.ndarray], Row]] = field(default_factory=dict)

    def of(self, name: str, unfitted: Any) -> tuple[Any, Row]:
        key = name, repr(unfitted.get_params())
        if key not in self.done:
            self.done[key] = self._fit(name, unfitted)
        return self.done[key]

    def _fit(self, name: str, unfitted: Any) -> tuple[Mapping[str, np.ndarray], Row]:
        started = self.shared.clock()
        model = clone(unfitted).fit(self.train, self.labels)
        built = self.shared.clock()
        scores = np.asarray(model.predict_proba(self.test)[:, 1], float)
        times = {"build_seconds": built - started, "predict_seconds": self.shared.clock() - built}
        if not ((scores >= 0) & (scores <= 1 + 1e-9)).all():
            raise PyscoreError(
                f"{name} gave probabilities that are missing or outside 0 to 1 in fold "
                f"{self.fold}. Nothing was saved. Check its predict_proba."
            )
        answers = {"score": scores, "is_flagged": np.asarray(model.predict(self.test), bool)}
        return answers, times | (model.tuned() if hasattr(model, "tuned") else {})


def _gains(features: Any, train: pd.DataFrame, labels: np.ndarray) -> Iterator[Row]:
    columns = features.fit_transform(train, labels).T
    for name, values in zip(features.get_feature_names_out(), columns, strict=True):
        yield {
            "feature": name,
            "bits": information_gain(values, labels),
            "bits_in_deciles": gain_in_deciles(values, labels),
        }
