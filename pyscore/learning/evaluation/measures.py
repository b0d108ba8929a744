"""The measures of one model on one test fold, for many weightings of its rows at once."""

from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

TOP_SHARE = 0.1
CALIBRATION_BINS = 10


class Measures:
    """Every measure is a function of a few sums over rows, so one sparse product gives them all.

    Rows are ranked once. A bootstrap resample is then only a column of weights.
    """

    def __init__(self, labels: np.ndarray, scores: np.ndarray, flags: np.ndarray) -> None:
        top = _share_in_top(scores)
        plain = [np.ones(len(labels)), labels, flags, flags & labels, top, top * labels]
        bins = np.minimum((scores * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
        # The curves turn only at the positives' scores: the levels, highest first. A row belongs
        # to the first level that it reaches.
        levels = np.unique(-scores[labels])
        level = np.minimum(np.searchsorted(levels, -scores), len(levels) - 1)
        self._gaps = _sum_by(bins, scores - labels, CALIBRATION_BINS)
        sums = [
            sparse.csr_array(np.array([*plain, (scores - labels) ** 2], float)),
            self._gaps,
            _sum_by(level, labels, len(levels)),
            _sum_by(level, ~labels & (-scores <= levels[level]), len(levels)),
            _sum_by(level, ~labels & (-scores == levels[level]), len(levels)),
        ]
        self._ends = np.cumsum([part.shape[0] for part in sums])[:-1]
        self._sums = sparse.vstack(sums, format="csc")

    @classmethod
    def of(cls, rows: pd.DataFrame) -> Self:
        scores = rows["score"].to_numpy(float)
        return cls(rows["label"].to_numpy(bool), scores, rows["is_flagged"].to_numpy(bool))

    def observed(self) -> np.ndarray:
        return self.under(np.ones((self._sums.shape[1], 1)))[:, 0]

    def gaps_under(self, weights: np.ndarray) -> np.ndarray:
        """Each calibration bin's scores less its positives. Unlike errors, they add over folds."""
        return self._gaps @ weights

    def under(self, weights: np.ndarray) -> np.ndarray:
        """MEASURES by the columns of `weights`; NaN where one is undefined."""
        plain, gaps, positive, negative, tied = np.split(self._sums @ weights, self._ends)
        rows, positives, flagged, caught, top, caught_in_top, squared_error = plain
        positive_so_far, negative_so_far = positive.cumsum(axis=0), negative.cumsum(axis=0)
        misordered = (positive * (negative_so_far - tied / 2)).sum(axis=0)
        precisions = positive_so_far / np.maximum(positive_so_far + negative_so_far, 1)
        with np.errstate(invalid="ignore"):
            return np.array(
                [
                    positives / rows,
                    caught / flagged,
                    caught / positives,
                    2 * caught / (flagged + positives),
                    1 - misordered / (positives * (rows - positives)),
                    (positive * precisions).sum(axis=0) / positives,
                    caught_in_top / top,
                    squared_error / rows,
                    np.abs(gaps).sum(axis=0) / rows,
                ]
            )


def _share_in_top(scores: np.ndarray) -> np.ndarray:
    """1 for the rows in the top TOP_SHARE. Rows tied at its edge share the places left."""
    places = int(np.ceil(round(len(scores) * TOP_SHARE, 6)))
    edge = np.sort(scores)[-places]
    above, tied = scores > edge, scores == edge
    return above + tied * (places - above.sum()) / tied.sum()


def _sum_by(groups: np.ndarray, values: np.ndarray, count: int) -> sparse.csr_array:
    rows = np.flatnonzero(values)
    return sparse.csr_array(
        (values[rows].astype(float), (groups[rows], rows)), shape=(count, len(groups))
    )
