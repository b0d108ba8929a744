"""Thresholds stated as goals. A question is flagged when its probability reaches the threshold."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from pyscore.errors import PyscoreError

Kind = Literal["f1", "precision", "recall", "budget"]

FLAG_NOTHING = 2.0  # above every probability

# One lucky question at the top of the queue would meet any precision.
MIN_FLAGS_FOR_PRECISION = 5


@dataclass(frozen=True)
class Goal:
    """Best F1; or at least this precision, at least this recall, or at most this share flagged."""

    kind: Kind = "f1"
    value: float = 0.0

    @classmethod
    def of(
        cls,
        precision: float | str | None = None,
        recall: float | str | None = None,
        budget: float | str | None = None,
    ) -> Self:
        """The goal that at most one option states, each as `0.05` or `"5%"`."""
        options: dict[Kind, float | str | None] = {
            "precision": precision,
            "recall": recall,
            "budget": budget,
        }
        stated = [cls(kind, parse_share(kind, v)) for kind, v in options.items() if v is not None]
        if len(stated) > 1:
            raise PyscoreError("One threshold serves one goal. Give precision, recall or budget.")
        return stated[0] if stated else cls()

    @classmethod
    def parse(cls, text: str) -> Self:
        """The goal that prints as `text`."""
        kind, _, share = text.partition(" ")
        return cls() if text == str(cls()) else cls.of(**{kind: share})

    def __str__(self) -> str:
        if self.kind == "budget":
            return f"budget {100 * self.value:g}%"
        return "best F1" if self.kind == "f1" else f"{self.kind} {self.value:g}"


@dataclass(frozen=True)
class OperatingPoint:
    """A threshold, and what it does on the rows that it was chosen on."""

    threshold: float
    precision: float | None  # None when nothing is flagged
    recall: float
    flagged_share: float
    is_goal_met: bool


def choose_threshold(goal: Goal, labels: ArrayLike, probabilities: ArrayLike) -> OperatingPoint:
    """The threshold that serves `goal` on these out-of-sample rows, else the best on offer.

    A label that is not known is given as its probability.
    """
    scores = np.asarray(probabilities, dtype=float)
    order = np.argsort(-scores, kind="stable")
    scores, hits = scores[order], np.asarray(labels, dtype=float)[order].cumsum()
    ends = np.flatnonzero(np.r_[scores[1:] != scores[:-1], True])  # ties are flagged together
    flagged, caught, positives = ends + 1, hits[ends], max(hits[-1], 1)
    precision, recall, share = caught / flagged, caught / positives, flagged / len(scores)

    is_met = True
    if goal.kind == "f1":
        best = np.argmax(caught / (flagged + positives))
    elif goal.kind == "recall":
        enough = caught >= min(goal.value * positives - 1e-9, caught[-1])
        best = _last_highest(np.where(enough, precision, -1))
    elif goal.kind == "budget":
        affordable = np.flatnonzero(share <= goal.value)
        if not affordable.size:
            return OperatingPoint(FLAG_NOTHING, None, 0.0, 0.0, is_goal_met=False)
        best = affordable[-1]
    else:
        offered = np.where(flagged >= min(MIN_FLAGS_FOR_PRECISION, len(scores)), precision, -1)
        is_met = bool(offered.max() >= goal.value)
        best = (
            np.argmax(np.where(offered >= goal.value, caught, -1))
            if is_met
            else _last_highest(offered)
        )
    return OperatingPoint(
        float(scores[ends[best]]),
        float(precision[best]),
        float(recall[best]),
        float(share[best]),
        is_met,
    )


def within_budget(share: float, probabilities: ArrayLike) -> float:
    """The lowest of these probabilities that at most `share` of them reach."""
    scores = np.asarray(probabilities)
    return choose_threshold(Goal("budget", share), np.zeros(len(scores)), scores).threshold


def safely_within_budget(share: float, probabilities: ArrayLike) -> float:
    """As `within_budget`, with a margin for the luck of this sample of questions."""
    count = np.size(probabilities)
    return within_budget(max(stats.binom.ppf(0.02, count, share) / count, share / 2), probabilities)


def point_at(threshold: float, labels: ArrayLike, probabilities: ArrayLike) -> OperatingPoint:
    """What a threshold that is already chosen does on these rows."""
    is_bad, is_flagged = np.asarray(labels, dtype=float), np.asarray(probabilities) >= threshold
    precision = float(is_bad[is_flagged].mean()) if is_flagged.any() else None
    recall = float(is_bad[is_flagged].sum() / max(is_bad.sum(), 1))
    return OperatingPoint(threshold, precision, recall, float(is_flagged.mean()), is_goal_met=True)


def _last_highest(values: np.ndarray) -> np.intp:
    return np.flatnonzero(values == values.max())[-1]


def parse_share(name: str, given: float | str, *, may_be_zero: bool = False) -> float:
    """A share that is written as `0.05` or as `5%`."""
    text = str(given).strip()
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = -1
    if not (0 < share <= 1 or (may_be_zero and share == 0)):
        lowest = "from 0" if may_be_zero else "above 0"
        raise PyscoreError(
            f"The {name} must be a share {lowest} up to 1, such as 0.8 or 5%, not {text!r}."
        )
    return share
