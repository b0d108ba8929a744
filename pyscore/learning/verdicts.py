"""Whether a model is better than chance, by its held-out scores."""

import numpy as np
from scipy import stats

PROVEN, UNPROVEN, CHANCE = "proven", "unproven", "chance"

MIN_OF_EACH = 20
USEFUL_AUC = 0.55
# A model is at chance once its ROC AUC is known to be under this.
HOPED_AUC = 0.62


def verdict_of(labels: np.ndarray, scores: np.ndarray) -> str:
    """Labels that are only expected values prove nothing."""
    if labels.dtype != bool or min(labels.sum(), (~labels).sum()) < MIN_OF_EACH:
        return UNPROVEN
    test = stats.mannwhitneyu(scores[labels], scores[~labels], alternative="greater")
    pairs = labels.sum() * (~labels).sum()
    auc, error = test.statistic / pairs, np.sqrt((len(labels) + 1) / (12 * pairs))
    if test.pvalue < 0.01 and auc >= USEFUL_AUC:
        return PROVEN
    return CHANCE if auc + 1.96 * error < HOPED_AUC else UNPROVEN
