"""A fitted classifier with all that serving it needs: a threshold, typical values and reasons."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.base import clone

from pyscore.errors import PyscoreError
from pyscore.learning.catalog import Recipe, Setting
from pyscore.learning.labels import split
from pyscore.learning.occlusion import TEXTS, explain, rank_inputs
from pyscore.learning.reasons import describe
from pyscore.learning.thresholds import Goal, OperatingPoint, choose_threshold, point_at

NO_REASON = "nothing in particular raises the risk"
UNKNOWN_OWNER = "asker unknown, so scored with a typical history"
_ROWS_FOR_SHIFT = 30
_ROWS_FOR_BUDGET = 1_000
_NOT_FEATURES = ("question_id", "is_owner_unknown")


@dataclass
class TrainedModel:
    estimator: Any
    point: OperatingPoint
    typical: dict[str, float]  # each feature's training median; NaN where most rows lack it
    training_ids: dict[str, np.ndarray]  # by site
    ranked_inputs: dict[str, float]  # only for an estimator that cannot explain itself
    odds_shift: float = 0.0  # added to the log-odds on a site that borrows this model

    @classmethod
    def fit(cls, recipe: Recipe, setting: Setting, questions: pd.DataFrame, goal: Goal) -> Self:
        """Fit on `questions`, which are in time order and have a `label`."""
        inputs, labels = split(questions.drop(columns=list(setting.left_out), errors="ignore"))
        estimator: Any = recipe.make(setting).fit(inputs, labels)
        held_out = getattr(estimator, "held_out_", None) or _forward_scores(
            estimator, inputs, labels
        )
        numbers = inputs.select_dtypes(["number", "bool"])
        numbers = numbers.drop(columns=list(_NOT_FEATURES), errors="ignore").astype(float)
        typical = numbers.median().where(numbers.isna().mean() <= 0.5).to_dict()
        if goal == Goal() and hasattr(estimator, "tuned"):
            point = point_at(estimator.threshold_, *held_out)
        else:
            point = choose_threshold(goal, *held_out)
        if goal.kind == "budget":
            point = _within_budget(point, goal, estimator, inputs[~labels], held_out)
        explains_itself = hasattr(estimator, "reasons") and hasattr(estimator, "importances")
        used = questions.iloc[getattr(estimator, "training_rows_", slice(None))]
        return cls(
            estimator,
            point,
            typical,
            {
                str(site): np.unique(ids.to_numpy(np.int64))
                for site, ids in used["question_id"].groupby(used["site"])
            },
            {} if explains_itself else rank_inputs(estimator, inputs, typical),
        )

    def judge(self, questions: pd.DataFrame) -> pd.DataFrame:
        """Each question's `probability`, `is_flagged` and `reasons`."""
        questions, assumed = self._with_typical_history(questions)
        probability, reasons = self._explain(questions)
        for row, claims in assumed.items():
            reasons[row] = [*(text for text in reasons[row] if text not in claims), UNKNOWN_OWNER]
        probability = np.asarray(probability, dtype=float)
        if self.odds_shift:
            probability = expit(_odds(probability) + self.odds_shift)
        return pd.DataFrame(
            {
                "probability": probability,
                "is_flagged": probability >= self.point.threshold,
                "reasons": [found or [NO_REASON] for found in reasons],
            },
            index=questions.index,
        )

    def check_features(self, questions: pd.DataFrame, site: str) -> None:
        if missing := [name for name in self.typical if name not in questions]:
            raise PyscoreError(
                f"The model of {site} needs features that the warehouse no longer has: "
                f"{', '.join(missing[:5])}. Run `pyscore train`."
            )

    def shift_for(self, questions: pd.DataFrame) -> float:
        """The `odds_shift` that flags as large a share of another site's questions as at home.

        On a smaller site every tag is rare and every asker new, which alone would flag most.
        """
        share = self.point.flagged_share
        if len(questions) < _ROWS_FOR_SHIFT or not 0 < share < 1:
            return 0.0
        odds = _odds(self.estimator.predict_proba(self._with_typical_history(questions)[0])[:, 1])
        return round(float(_odds(self.point.threshold) - np.quantile(odds, 1 - share)), 3)

    def distance(self, questions: pd.DataFrame) -> int:
        """How many features are mostly known in the training rows or in these, but not in both."""
        typical = pd.Series(self.typical)
        is_lacking = questions.reindex(columns=typical.index).isna().mean() > 0.5
        return int((is_lacking != typical.isna()).sum())

    def is_in_sample(self, site: str, question_ids: pd.Series) -> np.ndarray:
        return np.isin(question_ids.to_numpy(np.int64), self.training_ids.get(site, []))

    def importances(self) -> pd.DataFrame:
        """`kind` ('feature', 'word' or 'tag'), `name` and `weight`."""
        if hasattr(self.estimator, "importances"):
            return self.estimator.importances()
        rows = [
            ("feature", name.removeprefix("the ") if name in TEXTS else name, weight)
            for name, weight in self.ranked_inputs.items()
        ]
        return pd.DataFrame(rows, columns=["kind", "name", "weight"])

    def _explain(self, questions: pd.DataFrame) -> tuple[np.ndarray, list[list[str]]]:
        estimator = self.estimator
        if hasattr(estimator, "explain"):
            return estimator.explain(questions)
        if hasattr(estimator, "reasons"):
            return estimator.predict_proba(questions)[:, 1], estimator.reasons(questions)
        return explain(estimator, questions, self.typical, list(self.ranked_inputs))

    def _with_typical_history(
        self, questions: pd.DataFrame
    ) -> tuple[pd.DataFrame, dict[int, set[str]]]:
        """Fill in what ownerless questions lack, as missing values would betray their fate.

        Also gives, by row, the reasons that would state an assumed value as a fact.
        """
        if "is_owner_unknown" not in questions or not questions["is_owner_unknown"].any():
            return questions, {}
        typical = pd.Series(self.typical).dropna()
        is_unknown = questions["is_owner_unknown"].to_numpy(bool)
        values = questions[typical.index].to_numpy(float)
        gaps = np.isnan(values) & is_unknown[:, None]
        filled = np.where(gaps, typical.to_numpy(), values)
        claims = np.array([describe(name, value) for name, value in typical.items()], object)
        completed = pd.concat(
            [
                questions.drop(columns=typical.index),
                pd.DataFrame(filled, questions.index, typical.index),
            ],
            axis=1,
        )
        return completed, {int(row): set(claims[gaps[row]]) for row in np.flatnonzero(is_unknown)}


def _odds(probability: Any) -> Any:
    return logit(np.clip(probability, 1e-9, 1 - 1e-9))


def _within_budget(
    point: OperatingPoint, goal: Goal, estimator: Any, negatives: pd.DataFrame, held_out: Any
) -> OperatingPoint:
    """`point`, raised if the final model would flag over the budget of its newest negatives.

    Held-out scores come from other fits, whose scale can differ. Having seen a negative only
    lowers its score, so new questions would overspend even more.
    """
    scores = estimator.predict_proba(negatives.tail(_ROWS_FOR_BUDGET))[:, 1]
    lowest = choose_threshold(goal, np.zeros(len(scores)), scores)
    if np.mean(scores >= point.threshold) <= goal.value:
        return point
    return replace(point_at(lowest.threshold, *held_out), is_goal_met=lowest.is_goal_met)


def _forward_scores(
    estimator: Any, questions: pd.DataFrame, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Labels and probabilities of the later rows, from copies fitted on earlier ones.

    The two cuts fall where half and three quarters of each class have been seen, so that a copy
    has both classes to learn from however they are spread in time.
    """
    classes = [np.flatnonzero(labels == value) for value in (False, True)]
    cuts = [max(rows[int(len(rows) * share)] for rows in classes) for share in (0.5, 0.75)]
    scores = np.zeros(len(labels))
    for start, end in zip(cuts, [cuts[1], len(labels)], strict=True):
        earlier = clone(estimator).fit(questions.iloc[:start], labels[:start])
        scores[start:end] = earlier.predict_proba(questions.iloc[start:end])[:, 1]
    return labels[cuts[0] :], scores[cuts[0] :]
