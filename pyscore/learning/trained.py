"""A fitted classifier with all that serving it needs: a threshold, a verdict and reasons."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone

from pyscore.errors import PyscoreError
from pyscore.learning import columns, verdicts
from pyscore.learning.catalog import Recipe, Setting
from pyscore.learning.labels import split
from pyscore.learning.occlusion import TEXTS, explain, rank_inputs
from pyscore.learning.reasons import OF_ENGLISH
from pyscore.learning.sense.junk import junk_kinds
from pyscore.learning.sense.language import foreign_languages, site_languages
from pyscore.learning.thresholds import (
    FLAG_NOTHING,
    Goal,
    OperatingPoint,
    choose_threshold,
    point_at,
    safely_within_budget,
)

NO_REASON = "nothing in particular raises the risk"
UNKNOWN_OWNER = "asker unknown, so scored with a typical history"
FOREIGN = "it is in {}, and the site's questions are in {}"
JUNK_RISK = 0.9  # the least
ROWS_FOR_BUDGET = 1_000
_NOT_FEATURES = ("question_id", "is_owner_unknown")


@dataclass
class TrainedModel:
    estimator: Any
    point: OperatingPoint
    typical: dict[str, float]  # each feature's training median; NaN where most rows lack it
    training_ids: dict[str, np.ndarray]  # by site
    ranked_inputs: dict[str, float]  # only for an estimator that cannot explain itself
    verdict: str | None = None
    languages: Sequence[str] = ()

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
        verdict = verdicts.verdict_of(*held_out)
        if verdict == verdicts.CHANCE and recipe.has_weights:
            point = replace(point_at(FLAG_NOTHING, *held_out), is_goal_met=False)
        elif goal == Goal() and hasattr(estimator, "tuned"):
            point = point_at(estimator.threshold_, *held_out)
        elif goal.kind == "budget":
            point = _for_budget(goal, estimator, inputs[labels != 1], held_out)
        else:
            point = choose_threshold(goal, *held_out)
        explains_itself = hasattr(estimator, "explain") or hasattr(estimator, "reasons")
        taught = inputs[np.isfinite(labels)]
        return cls(
            estimator,
            point,
            typical,
            {
                str(site): np.unique(ids.to_numpy(np.int64))
                for site, ids in taught["question_id"].groupby(taught["site"])
            },
            {} if explains_itself else rank_inputs(estimator, inputs, typical),
            verdict,
            site_languages(inputs),
        )

    def judge(self, questions: pd.DataFrame) -> pd.DataFrame:
        """Each question's `probability`, `is_flagged`, `is_junk` and `reasons`."""
        probability, reasons = self.explain(questions)
        junk, may_be_junk = np.full(len(questions), "", object), ~_has_stood(questions)
        junk[may_be_junk] = junk_kinds(questions if may_be_junk.all() else questions[may_be_junk])
        foreign = foreign_languages(questions, self.languages)
        for row in np.flatnonzero((foreign != "") | bool(set(self.languages) - {"English"})):
            reasons[row] = [reason for reason in reasons[row] if reason not in OF_ENGLISH]
        for row in np.flatnonzero(foreign != ""):
            reasons[row].insert(0, FOREIGN.format(foreign[row], " or ".join(self.languages)))
        for row in np.flatnonzero(is_junk := junk != ""):
            reasons[row].insert(0, str(junk[row]))
        reasons = [found or [NO_REASON] for found in reasons]
        for row in np.flatnonzero(columns.numbers(questions, "is_owner_unknown") == 1):
            reasons[row].append(UNKNOWN_OWNER)
        return pd.DataFrame(
            {
                "probability": np.maximum(probability, JUNK_RISK * is_junk),
                "is_flagged": (probability >= self.point.threshold) | is_junk,
                "is_junk": is_junk,
                "reasons": reasons,
            },
            index=questions.index,
        )

    def explain(self, questions: pd.DataFrame) -> tuple[np.ndarray, list[list[str]]]:
        """The estimator's own probabilities, and its reasons."""
        estimator = self.estimator
        if hasattr(estimator, "explain"):
            return estimator.explain(questions)
        if hasattr(estimator, "reasons"):
            return estimator.predict_proba(questions)[:, 1], estimator.reasons(questions)
        return explain(estimator, questions, self.typical, list(self.ranked_inputs))

    def check_features(self, questions: pd.DataFrame, site: str) -> None:
        if missing := [name for name in self.typical if name not in questions]:
            raise PyscoreError(
                f"The model of {site} needs features that the warehouse no longer has: "
                f"{', '.join(missing[:5])}. Run `pyscore train`."
            )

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


def _has_stood(questions: pd.DataFrame) -> np.ndarray:
    """Junk is never voted up, and is gone within days."""
    age, score = (columns.numbers(questions, name) for name in ("now_age_days", "now_score"))
    return (age > 7) | (score > 0)


def _for_budget(
    goal: Goal, estimator: Any, negatives: pd.DataFrame, held_out: Any
) -> OperatingPoint:
    """It is raised if the final model would flag over the budget of its newest negatives.

    Held-out scores come from other fits, whose scale can differ. Having seen a negative only
    lowers its score, so new questions would overspend even more.
    """
    threshold = safely_within_budget(goal.value, held_out[1][-ROWS_FOR_BUDGET:])
    if "now_age_days" not in negatives:
        scores = estimator.predict_proba(negatives.tail(ROWS_FOR_BUDGET))[:, 1]
        threshold = max(threshold, safely_within_budget(goal.value, scores))
    return replace(point_at(threshold, *held_out), is_goal_met=threshold < FLAG_NOTHING)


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
