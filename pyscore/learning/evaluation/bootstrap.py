"""Bootstrap intervals. Models tested on the same rows get the same resamples, so they pair up.

`Figures` is an array of MEASURES by 1 + DRAWS: the observed figure, then one for each resample.
"""

import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pyscore.learning.evaluation import MEASURES
from pyscore.learning.evaluation.measures import Measures

DRAWS = 1000
_WEIGHTS_AT_ONCE = 1_000_000

Figures = np.ndarray


class Resampled(NamedTuple):
    """One model on one fold."""

    figures: Figures
    gaps: np.ndarray  # calibration bins by 1 + DRAWS
    rows: int


def resample(models: Sequence[Measures], rows: int, fold: str) -> list[Resampled]:
    """Each model on one fold of `rows` rows. The fold's name seeds the resamples."""
    parts = [
        [np.vstack([model.under(weights), model.gaps_under(weights)]) for model in models]
        for weights in _weights(rows, fold)
    ]
    cut = len(MEASURES)
    return [Resampled(each[:cut], each[cut:], rows) for each in np.concatenate(parts, axis=2)]


def over_folds(folds: Sequence[Resampled]) -> Figures:
    """The mean, but calibration error is of all rows: within one fold it is mostly noise."""
    figures = mean([fold.figures for fold in folds])
    gaps, rows = np.sum([fold.gaps for fold in folds], axis=0), sum(fold.rows for fold in folds)
    figures[MEASURES.index("calibration_error")] = np.abs(gaps).sum(axis=0) / rows
    return figures


def mean(figures: Sequence[Figures]) -> Figures:
    """The mean over folds or sites, of those where the measure is defined."""
    stacked = np.reshape(figures, (-1, len(MEASURES), 1 + DRAWS))
    with np.errstate(invalid="ignore"):
        return np.nansum(stacked, axis=0) / np.isfinite(stacked).sum(axis=0)


def over_seeds(seeds: Sequence[Figures]) -> Figures:
    """The mean over seeds. Each resample also draws the seeds, so that their luck counts."""
    count = len(seeds)
    drawn = np.random.default_rng(0).integers(count, size=(count, 1 + DRAWS))
    drawn[:, 0] = np.arange(count)
    return mean(list(np.take_along_axis(np.array(seeds), drawn[:, None, :], axis=0)))


def intervals(figures: Figures) -> Iterator[tuple[str, float, float, float, float]]:
    """Each measure, its observed figure, its 95% percentile interval, and its p-value against 0."""
    for name, row in zip(MEASURES, figures, strict=True):
        observed, draws = row[0], row[1:][np.isfinite(row[1:])]
        if not len(draws):
            yield name, observed, np.nan, np.nan, np.nan
            continue
        # Resampling raises PR AUC and calibration error. It shifts any measure that needs a
        # positive or a flag too, since a fold that draws none is missing from that draw's mean.
        draws = draws + (observed - draws.mean())
        low, high = np.percentile(draws, [2.5, 97.5])
        beyond = min(np.sum(draws <= 0), np.sum(draws >= 0))
        yield name, observed, low, high, min(2 * (beyond + 1) / (len(draws) + 1), 1.0)


def _weights(rows: int, fold: str) -> Iterator[np.ndarray]:
    """Columns that count how often each row is drawn; the first is the fold as it is."""
    yield np.ones((rows, 1))
    random = np.random.default_rng(zlib.crc32(fold.encode()))
    step = max(_WEIGHTS_AT_ONCE // rows, 1)
    for done in range(0, DRAWS, step):
        columns = min(step, DRAWS - done)
        cells = random.integers(rows, size=(rows, columns)) * columns + np.arange(columns)
        yield np.bincount(cells.ravel(), minlength=cells.size).reshape(rows, -1).astype(float)
