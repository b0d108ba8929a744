"""Ridge regression over blocks of columns, and Platt scaling of its scores."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from scipy import sparse
from scipy.optimize import brentq, minimize
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit, logit

Block: TypeAlias = np.ndarray | sparse.csr_matrix

MAX_ITERATIONS = 40
SLOPE_PRIOR = 0.9
SLOPE_PENALTY = 10.0


def ridge(
    blocks: Sequence[Block], penalties: Sequence[float], targets: np.ndarray, weights: np.ndarray
) -> list[np.ndarray]:
    """The coefficients of each block. The blocks stand side by side, each with its own penalty.

    scikit-learn's `Ridge` needs them joined, and copies the result to weight its rows.
    """
    scales = [float(penalty) ** -0.5 for penalty in penalties]
    ends = np.cumsum([block.shape[1] for block in blocks])

    def split(solution: np.ndarray) -> list[np.ndarray]:
        return list(map(np.multiply, np.split(solution, ends[:-1]), scales))

    def transposed_product(values: np.ndarray) -> np.ndarray:
        weighted = (weights * values).astype(np.float32)
        return np.concatenate([b.T @ weighted * s for b, s in zip(blocks, scales, strict=True)])

    def normal_product(solution: np.ndarray) -> np.ndarray:
        return transposed_product(scores_by_block(blocks, split(solution)).sum(axis=1)) + solution

    normal = LinearOperator((ends[-1], ends[-1]), normal_product, dtype=np.float32)
    return split(cg(normal, transposed_product(targets), rtol=1e-3, maxiter=MAX_ITERATIONS)[0])


def scores_by_block(blocks: Sequence[Block], coefficients: Sequence[np.ndarray]) -> np.ndarray:
    return np.array([block @ part for block, part in zip(blocks, coefficients, strict=True)]).T


def platt_scaling(scores: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """The slope and intercept that calibrate `scores`, which are roughly log-odds already.

    The slope has a prior and stays positive, or a few unlucky labels would reverse the ranking.
    """

    def loss(parameters: np.ndarray) -> float:
        odds = parameters[0] * scores + parameters[1]
        penalty = SLOPE_PENALTY / 2 * (parameters[0] - SLOPE_PRIOR) ** 2
        return float(np.sum(np.logaddexp(0, odds) - labels * odds) + penalty)

    start = [SLOPE_PRIOR, logit(base_rate(labels))]
    slope, intercept = minimize(loss, start, bounds=[(0.05, None), (-12, 12)]).x
    return float(slope), float(intercept)


def matching_intercept(odds: np.ndarray, labels: np.ndarray) -> float:
    """The intercept at which the mean probability equals the share of positives."""
    rate = base_rate(labels)
    return float(brentq(lambda intercept: expit(odds + intercept).mean() - rate, -99, 99))


def base_rate(labels: np.ndarray) -> float:
    """The share of positives, kept off 0 and 1."""
    return float((labels.sum() + 0.5) / (len(labels) + 1))
