"""Logistic regression on a question's state and its risk at asking, with small trees beside it."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

from pyscore.learning import calibration, reasons, shipped
from pyscore.learning.linear import logistic
from pyscore.learning.stacked.model import CHUNK, Stacked
from pyscore.learning.thresholds import Goal, choose_threshold
from pyscore.learning.triage import signals

YOUNG_DAYS = 7  # the ages at which it is judged, and its threshold chosen
RECENCY = 3.0
# Of the coefficients' distance from the shipped ones. A question has several rows, so it is small.
VARIANCE = {"intercept": 0.3, "signals": 0.03}
TREES_FROM = 150  # closed questions
KEPT_OF_QUIET = 4  # of the rows past three days old that end well, one in this many is learned from
UNFITTED_INTERCEPT = -4.0
# The trees learn from values on this grid. With over 255 values, binning takes most of their time.
GRID = 1 / 16


@dataclass
class _Fit:
    intercept: float
    slopes: np.ndarray
    trees: Any = None

    def odds(self, design: pd.DataFrame) -> np.ndarray:
        linear = design.to_numpy() @ self.slopes + self.intercept
        if self.trees is None or design.empty:
            return linear
        return (linear + self.trees.decision_function(design.to_numpy())) / 2


class Triage(ClassifierMixin, BaseEstimator):
    """Its training rows are in time order, and of two kinds.

    A row with no `now_age_days` is a question as it was asked, labelled as for `low_quality`, and
    teaches `asking_`. The others are those questions' moments, and need no text or features.
    """

    is_thread_safe = True

    def __init__(
        self, columns: tuple[str, ...] = (), weights: str | None = None, seed: int = 0
    ) -> None:
        self.columns = columns
        self.weights = weights
        self.seed = seed

    def fit(self, rows: pd.DataFrame, given: ArrayLike) -> Self:
        labels, is_moment = np.asarray(given, float), rows["now_age_days"].notna().to_numpy()
        self.classes_ = np.array([False, True])
        questions, self.asking_ = rows[~is_moment], Stacked(self.columns, weights=self.weights)
        at_asking = self.asking_.fit_held_out(questions, labels[~is_moment])
        is_taught = np.isfinite(labels[~is_moment])
        self.taught_ = {
            str(site): (taught["question_id"].to_numpy(), taught["odds"].to_numpy())
            for site, taught in questions[["site", "question_id"]]
            .assign(odds=at_asking)[is_taught]
            .sort_values("question_id")
            .groupby("site")
        }
        moments, labels = rows[is_moment], labels[is_moment]
        asking = pd.Series(at_asking, questions["question_id"])[moments["question_id"]].to_numpy()
        start = self._start(moments)
        design = self._design(moments, asking)
        with threadpool_limits(1):
            self.fit_ = self._learn(start, design, moments, labels, np.isfinite(labels))
            self._hold_out(start, design, moments, labels)
        self.influence_ = (design.tail(5000) * self.fit_.slopes).abs().mean().to_dict()
        return self

    def predict_proba(self, moments: pd.DataFrame) -> np.ndarray:
        first = moments.drop_duplicates("question_id")
        odds = self._unseen(first, self.asking_.contributions(first).to_numpy().sum(axis=1))
        asking = pd.Series(odds, first["question_id"])
        risk = self._risk(self._design(moments, asking[moments["question_id"]].to_numpy()))
        return np.c_[1 - risk, risk]

    def predict(self, moments: pd.DataFrame) -> np.ndarray:
        return self.predict_proba(moments)[:, 1] >= self.threshold_

    def explain(self, moments: pd.DataFrame) -> tuple[np.ndarray, list[list[str]]]:
        """Each row's probability, and what raises it most in the linear model, in plain words."""
        risks, said = [], []
        for start in range(0, len(moments), CHUNK):
            chunk = moments.iloc[start : start + CHUNK]
            asking, found = self.asking_.odds_and_reasons(chunk)
            design = self._design(chunk, self._unseen(chunk, asking))
            share = self.fit_.slopes[design.columns.get_loc("at_asking")]
            found = [each._replace(weights=each.weights * share) for each in found]
            found += signals.reasons_of(chunk, design * self.fit_.slopes)
            risks.append(self._risk(design))
            said += reasons.strongest(found, len(chunk))
        return np.concatenate(risks), said

    def importances(self) -> pd.DataFrame:
        rows = [("feature", name, weight) for name, weight in self.influence_.items()]
        table = pd.DataFrame(rows, columns=["kind", "name", "weight"])
        return table.sort_values("weight", ascending=False, ignore_index=True)

    def _unseen(self, questions: pd.DataFrame, odds: np.ndarray) -> np.ndarray:
        """`asking_` remembers the labels that taught it, so those questions get held-out odds."""
        for site, (ids, held_out) in self.taught_.items():
            asked = questions["question_id"].to_numpy()
            places = ids.searchsorted(asked).clip(max=len(ids) - 1)
            is_taught = (ids[places] == asked) & (questions["site"] == site).to_numpy()
            odds = np.where(is_taught, held_out[places], odds)
        return odds

    def _start(self, moments: pd.DataFrame) -> _Fit:
        """The shipped weights, for signals that are measured against this site's usual."""
        given = shipped.load(self.weights) if self.weights else None
        usual = signals.usual_by_age(signals.signals(moments), signals.ages(moments))
        if given:
            usual = usual.fillna(pd.DataFrame({name: given.signals[name][1] for name in usual}))
        self.usual_ = usual.ffill().bfill().fillna(0).to_dict("list")
        self.comment_weights_ = given.comments if given else None
        names = self._design(moments[:0], np.zeros(0)).columns
        if given is None:
            return _Fit(UNFITTED_INTERCEPT, np.zeros(len(names)))
        return _Fit(given.intercept, np.array([given.signals[name][0] for name in names]))

    def _design(self, moments: pd.DataFrame, asking: np.ndarray) -> pd.DataFrame:
        weights = self.comment_weights_
        words = 0.0 if weights is None else signals.comment_words(moments) @ weights
        return signals.design(moments, self.usual_, asking).assign(comment_words=words)

    def _learn(
        self,
        start: _Fit,
        design: pd.DataFrame,
        moments: pd.DataFrame,
        labels: np.ndarray,
        is_taught: np.ndarray,
    ) -> _Fit:
        ids, ages = moments["question_id"].to_numpy(), signals.ages(moments)
        is_quiet = (labels == 0) & (ages > 3)
        rows = np.flatnonzero(is_taught & ~(is_quiet & ((ids + ages // 1) % KEPT_OF_QUIET > 0)))
        if not len(rows):
            return start
        weights = RECENCY ** (rows / len(design))
        weights *= np.where(is_quiet[rows], KEPT_OF_QUIET, 1) / weights.mean()
        taught, truth = design.iloc[rows], labels[rows]
        blocks = [np.ones((len(rows), 1)), taught.to_numpy()]
        loosening = 1 if self.weights else 10
        penalties = [1 / (variance * loosening) for variance in VARIANCE.values()]
        [shift], changes = logistic(blocks, penalties, truth, weights, start.odds(taught))
        fit = _Fit(start.intercept + shift, start.slopes + changes)
        if min(len(np.unique(ids[rows][truth == outcome])) for outcome in (0, 1)) >= TREES_FROM:
            fit.trees = HistGradientBoostingClassifier(
                max_iter=120,
                learning_rate=0.05,
                max_depth=4,
                min_samples_leaf=50,
                max_features=0.4,
                early_stopping=False,
                random_state=self.seed,
            ).fit(np.round(blocks[1] / GRID) * GRID, truth, weights)
        return fit

    def _hold_out(
        self, start: _Fit, design: pd.DataFrame, moments: pd.DataFrame, labels: np.ndarray
    ) -> None:
        """The latest questions at their first midnight, as scored by fits that never saw them."""
        ids = moments["question_id"].to_numpy()
        is_first = ~moments["question_id"].duplicated().to_numpy() & (
            signals.ages(moments) < YOUNG_DAYS
        )
        known = np.flatnonzero(is_first & np.isfinite(labels))
        latest = known[len(known) - calibration.latest_count(labels[known]) :]
        if calibration.are_few(labels[latest]):
            rows = np.flatnonzero(is_first if is_first.any() else ~is_first)
            risks = self._risk(design.iloc[rows[-calibration.LATEST_ROWS[0] :]])
            self.held_out_ = (risks, risks)
        else:
            folds, risks = calibration.stretches(len(known)), np.zeros(len(design))
            for fold in np.unique(folds[-len(latest) :]):
                held = known[folds == fold]
                is_taught = np.isfinite(labels) & ~np.isin(ids, ids[held])
                fit = self._learn(start, design, moments, labels, is_taught)
                risks[held] = expit(fit.odds(design.iloc[held]))
            self.held_out_ = (labels[latest].astype(bool), risks[latest])
        self.threshold_ = choose_threshold(Goal(), *self.held_out_).threshold

    def _risk(self, design: pd.DataFrame) -> np.ndarray:
        return expit(self.fit_.odds(design))
