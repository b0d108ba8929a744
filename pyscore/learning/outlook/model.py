"""A logistic regression over a question's state and the rules' verdict on it."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from pyscore.learning.calibration import platt_scaling
from pyscore.learning.outlook.reasons import describe_state
from pyscore.learning.thresholds import Goal, choose_threshold

COLUMNS = (
    "is_due",
    "is_overdue",
    "is_ignored",
    "score",
    "answer_count",
    "has_good_answer",
    "has_accepted_answer",
    "comment_count",
    "view_count",
    "is_closed",
    "is_duplicate",
    "is_owner_deleted",
    "owner_posts",
    "owner_score",
    "owner_idle_days",
    "age_days",
    "horizon_days",
)
ABOUT_ANSWERS = ("is_ignored", "answer_count", "has_good_answer", "has_accepted_answer")
FOLDS = 3
MIN_SPREAD = 0.1  # so that a nearly constant column is not blown up by scaling
MIN_REASON = 0.1  # in log-odds


class Outlook(ClassifierMixin, BaseEstimator):
    """No step is random."""

    def fit(self, states: pd.DataFrame, labels: Any) -> Self:
        """Average the models of each fold, and calibrate them on the rows that they left out."""
        labels = np.asarray(labels, dtype=bool)
        self.classes_ = np.array([False, True])
        self.typical_ = states[list(COLUMNS)].median().fillna(0).to_numpy(float)
        logs, folds = self._logs(states), _folds(states["question_id"], labels)
        self.centre_, self.spread_ = logs.mean(axis=0), np.maximum(logs.std(axis=0), MIN_SPREAD)
        scaled = self._scaled(states)
        with threadpool_limits(1):
            slopes = np.array(
                [_slopes(scaled[folds != k], labels[folds != k]) for k in range(FOLDS)]
            )
        scores = (scaled * slopes[folds]).sum(axis=1)
        scale, self.intercept_ = platt_scaling(scores, labels)
        self.slopes_ = scale * slopes.mean(axis=0)
        self.held_out_ = (labels, expit(scale * scores + self.intercept_))
        self.threshold_ = choose_threshold(Goal(), *self.held_out_).threshold
        self.influence_ = self.contributions(states.tail(5000)).abs().mean().to_numpy()
        return self

    def contributions(self, states: pd.DataFrame) -> pd.DataFrame:
        """What each column adds to the log-odds, which are their sum + `intercept_`."""
        return pd.DataFrame(self.slopes_ * self._scaled(states), states.index, list(COLUMNS))

    def predict_proba(self, states: pd.DataFrame) -> np.ndarray:
        risk = expit(self.contributions(states).to_numpy().sum(axis=1) + self.intercept_)
        return np.c_[1 - risk, risk]

    def predict(self, states: pd.DataFrame) -> np.ndarray:
        return self.predict_proba(states)[:, 1] >= self.threshold_

    def reasons(self, states: pd.DataFrame) -> list[list[str]]:
        names, rules = list(COLUMNS), states["due_rule"].to_numpy(object, na_value=None)
        values = states[names].to_numpy(float)
        added = self.contributions(states).to_numpy() * ~np.isnan(values)
        # These say much the same, so the weightiest speaks for them all.
        alike = np.flatnonzero(np.isin(names, ABOUT_ANSWERS))
        speaker, total = alike[added[:, alike].argmax(axis=1)], added[:, alike].sum(axis=1)
        added[:, alike] = 0
        added[np.arange(len(added)), speaker] = total
        return [
            [
                describe_state(names[j], values[i, j], rules[i])
                for j in top
                if added[i, j] > MIN_REASON
            ]
            for i, top in enumerate(np.argsort(-added)[:, :3])
        ]

    def importances(self) -> pd.DataFrame:
        table = pd.DataFrame({"kind": "feature", "name": [*COLUMNS], "weight": self.influence_})
        return table.sort_values("weight", ascending=False, ignore_index=True)

    def _logs(self, states: pd.DataFrame) -> np.ndarray:
        values = states[list(COLUMNS)].to_numpy(float)
        values = np.where(np.isnan(values), self.typical_, values)
        return np.sign(values) * np.log1p(np.abs(values))

    def _scaled(self, states: pd.DataFrame) -> np.ndarray:
        return (self._logs(states) - self.centre_) / self.spread_


def _slopes(scaled: np.ndarray, labels: np.ndarray) -> np.ndarray:
    if labels.all() or not labels.any():
        return np.zeros(scaled.shape[1])
    return LogisticRegression(alpha=10).fit(scaled, labels).coef_[0]


def _folds(question_ids: pd.Series, labels: np.ndarray) -> np.ndarray:
    """Deals out whole questions, the deleted ones first so that every fold gets its share."""
    is_deleted = pd.Series(labels).groupby(question_ids.to_numpy(), sort=False).max()
    dealt = is_deleted.sort_values(ascending=False, kind="stable").index
    return dealt.get_indexer(question_ids) % FOLDS
