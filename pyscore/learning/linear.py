"""Ridge and logistic regression over blocks of columns."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit

type Block = np.ndarray | sparse.csr_matrix

MAX_ITERATIONS = 40


def ridge(
    blocks: Sequence[Block], penalties: Sequence[float], targets: np.ndarray, weights: np.ndarray
) -> list[np.ndarray]:
    """The coefficients of each block. The blocks stand side by side, each with its own penalty.

    scikit-learn's `Ridge` needs them joined, and copies the result to weight its rows.
    """
    scales = [float(penalty) ** -0.5 for penalty in penalties]
    ends = np.cumsum([block.shape[1] for block in blocks])

    def split(solution: np.ndarray) -> list[np.ndarray]:
        return list(map(np.multiply, np.split(solution, ends[:-1]), scales, strict=True))

    def transposed_product(values: np.ndarray) -> np.ndarray:
        weighted = (weights * values).astype(np.float32)
        return np.concatenate([b.T @ weighted * s for b, s in zip(blocks, scales, strict=True)])

    def normal_product(solution: np.ndarray) -> np.ndarray:
        return transposed_product(scores_by_block(blocks, split(solution)).sum(axis=1)) + solution

    normal = LinearOperator((ends[-1], ends[-1]), normal_product, dtype=np.float32)
    return split(cg(normal, transposed_product(targets), rtol=1e-3, maxiter=MAX_ITERATIONS)[0])


def scores_by_block(blocks: Sequence[Block], coefficients: Sequence[np.ndarray]) -> np.ndarray:
    return np.array([block @ part for block, part in zip(blocks, coefficients, strict=True)]).T


def logistic(
    blocks: Sequence[Block],
    penalties: Sequence[float],
    labels: np.ndarray,
    weights: np.ndarray,
    offsets: np.ndarray,
) -> list[np.ndarray]:
    """As `ridge`, for log-odds that start from `offsets`, which scikit-learn cannot take."""
    scales = [float(penalty) ** -0.5 for penalty in penalties]
    ends = np.cumsum([block.shape[1] for block in blocks])

    def split(solution: np.ndarray) -> list[np.ndarray]:
        return list(map(np.multiply, np.split(solution, ends[:-1]), scales, strict=True))

    def loss(solution: np.ndarray) -> tuple[float, np.ndarray]:
        odds = offsets + scores_by_block(blocks, split(solution)).sum(axis=1)
        errors = weights * (expit(odds) - labels)
        slopes = np.concatenate([b.T @ errors * s for b, s in zip(blocks, scales, strict=True)])
        fit = weights @ (np.logaddexp(0, odds) - labels * odds)
        return fit + solution @ solution / 2, slopes + solution

    return split(minimize(loss, np.zeros(ends[-1]), jac=True, method="L-BFGS-B", tol=1e-7).x)
