"""From scores that are roughly log-odds to probabilities, on a site's latest rows."""

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import expit, logit

FOLDS = 4
LATEST_ROWS = (1_000, 10_000)  # bounds on the newest fifth
MIN_LATEST_PER_CLASS = 50
FEW = 20  # of either outcome
SLOPE_PRIOR = 0.9
SLOPE_PENALTY = 10.0
USUAL_RATE = 1 / 12  # of low quality, on the sites that the shipped weights come from

HeldOut = tuple[np.ndarray, np.ndarray]  # labels, or their expected values, and probabilities


def stretches(rows: int) -> np.ndarray:
    """Each row's fold, which is a stretch of time."""
    return np.arange(rows) * FOLDS // max(rows, 1)


def latest_count(labels: np.ndarray) -> int:
    """The newest fifth, within bounds, or as many more as it takes to hold both classes."""
    positives = labels[::-1].cumsum()
    rarer_class = np.minimum(positives, np.arange(1, len(labels) + 1) - positives)
    needed = (rarer_class < MIN_LATEST_PER_CLASS).sum() + 1
    return min(int(max(np.clip(len(labels) / 5, *LATEST_ROWS), needed)), len(labels))


def are_few(labels: np.ndarray) -> bool:
    return bool(min(labels.sum(), len(labels) - labels.sum()) < FEW)


def platt_scaling(scores: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """The slope and intercept that calibrate `scores`.

    The slope has a prior and stays positive, or a few unlucky labels would reverse the ranking.
    """

    def loss(parameters: np.ndarray) -> float:
        odds = parameters[0] * scores + parameters[1]
        penalty = SLOPE_PENALTY / 2 * (parameters[0] - SLOPE_PRIOR) ** 2
        return float(np.sum(np.logaddexp(0, odds) - labels * odds) + penalty)

    start = [SLOPE_PRIOR, logit(base_rate(labels))]
    slope, intercept = minimize(loss, start, bounds=[(0.05, None), (-12, 12)]).x
    return float(slope), float(intercept)


def matching_intercept(odds: np.ndarray, rate: float) -> float:
    """The intercept at which the mean probability is `rate`."""
    return float(brentq(lambda intercept: expit(odds + intercept).mean() - rate, -99, 99))


def base_rate(labels: np.ndarray) -> float:
    """The share of positives, kept off 0 and 1."""
    return float((labels.sum() + 0.5) / (len(labels) + 1))


def guessed_rate(labels: np.ndarray) -> float:
    """From few labels or none: as if there were also one positive, at the usual rate."""
    return float((labels.sum() + 1) / (len(labels) + 1 / USUAL_RATE))
