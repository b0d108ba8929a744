"""Who bears a model's mistakes: newcomers, and everyone else."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from pyscore.learning.evaluation import KEYS, MEASURES
from pyscore.learning.evaluation.measures import Measures

RATES = ["base_rate", "mean_score", "calibration_error", "false_alarm_rate", "miss_rate", "roc_auc"]
_COLUMNS = [*KEYS, "model", "is_without_asker", "askers", "questions", "positives", *RATES]


def is_newcomer(questions: pd.DataFrame) -> pd.Series:
    """Whether it is the asker's first post on the site; missing if that is not known."""
    history = questions.reindex(columns=["previous_questions", "previous_answers"])
    is_first = (history.sum(axis=1) == 0).astype("boolean")
    return is_first.mask(history["previous_questions"].isna())


def blinded(predictions: pd.DataFrame) -> pd.DataFrame:
    """The predictions of the models that were also fitted without the asker, from those fits."""
    rows = predictions.dropna(subset="score_without_asker")
    return rows.assign(
        score=rows["score_without_asker"], is_flagged=rows["is_flagged_without_asker"]
    )


def by_group(predictions: pd.DataFrame) -> pd.DataFrame:
    """ROC AUC is a mean over folds. The rest are over all of them, since one has few of a group."""
    both = {False: predictions, True: blinded(predictions)}
    rows = [row for is_blind, part in both.items() for row in _rows(part, is_blind)]
    return pd.DataFrame(rows, columns=_COLUMNS)


def _rows(predictions: pd.DataFrame, is_blind: bool) -> Iterator[list[Any]]:
    for key, of_model in predictions.groupby([*KEYS, "model"], sort=False):
        for name, is_new in (("newcomers", True), ("others", False)):
            group = of_model[(of_model["is_newcomer"].astype("boolean") == is_new).fillna(False)]
            if len(group):
                seeds = [_figures(rows) for _, rows in group.groupby("seed")]
                questions, positives, *rates = np.mean(seeds, axis=0)
                yield [*key, is_blind, name, int(questions), int(positives), *rates]


def _figures(rows: pd.DataFrame) -> list[float]:
    labels, flags = rows["label"].to_numpy(bool), rows["is_flagged"].astype(bool)
    folds = [fold for _, fold in rows.groupby("fold") if fold["label"].nunique() == 2]
    ranked = pd.Series([_measure(fold, "roc_auc") for fold in folds], dtype=float)
    return [
        len(rows),
        labels.sum(),
        labels.mean(),
        rows["score"].mean(),
        _measure(rows, "calibration_error") if labels.any() else rows["score"].mean(),
        flags[~labels].mean(),
        1 - flags[labels].mean(),
        ranked.mean(),
    ]


def _measure(rows: pd.DataFrame, name: str) -> float:
    return float(Measures.of(rows).observed()[MEASURES.index(name)])
