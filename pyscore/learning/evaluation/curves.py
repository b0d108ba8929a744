"""Curves as means over folds, so that the area under each is the figure in the tables."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn import metrics

from pyscore.learning.evaluation.measures import CALIBRATION_BINS

POINTS = 200
MIN_BAND = 10  # questions; the rate in a smaller band is noise

_GRID = (np.arange(POINTS) + 0.5) / POINTS


def roc(predictions: pd.DataFrame) -> pd.DataFrame:
    """Of one model's predictions."""

    def recall(labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return np.interp(_GRID, *metrics.roc_curve(labels, scores)[:2])

    recalls = np.r_[0, _mean(predictions, recall), 1]
    return pd.DataFrame({"false_positive_rate": np.r_[0, _GRID, 1], "recall": recalls})


def precision_recall(predictions: pd.DataFrame) -> pd.DataFrame:
    def precision(labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
        precisions, recalls, _ = metrics.precision_recall_curve(labels, scores)
        return precisions[::-1][recalls[::-1].searchsorted(_GRID)]

    return pd.DataFrame({"recall": _GRID, "precision": _mean(predictions, precision)})


def calibration(predictions: pd.DataFrame) -> pd.DataFrame:
    """Over all folds, since one has too few questions in a band."""
    bands = np.minimum(predictions["score"] * CALIBRATION_BINS // 1, CALIBRATION_BINS - 1)
    rates = predictions.groupby(bands).agg(
        mean_score=("score", "mean"), observed_rate=("label", "mean"), rows=("label", "size")
    )
    return rates[rates.pop("rows") >= MIN_BAND * predictions["seed"].nunique()]


def _mean(
    predictions: pd.DataFrame, curve: Callable[[np.ndarray, np.ndarray], np.ndarray]
) -> np.ndarray:
    fits = predictions.groupby(["seed", "fold"])
    return np.mean([curve(fit["label"].to_numpy(bool), fit["score"]) for _, fit in fits], axis=0)
