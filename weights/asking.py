"""The weights for the moment of asking."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from pyscore.learning.linear import ridge
from pyscore.learning.stacked.start import embeddings_of, style_of
from pyscore.learning.stacked.views import Numbers
from weights.sources import Site

VARIANCE = {"values": 0.0003, "distances": 0.0007, "style": 0.5, "meaning": 0.2}
MOST_POSITIVES = 150  # a site with more weighs as if it had so many
MIN_SITES = 10  # a word or pair that fewer sites use is a subject, and no matter of style


@dataclass(frozen=True)
class Blocks:
    values: np.ndarray
    distances: np.ndarray
    style: sparse.csr_matrix
    meaning: np.ndarray
    labels: np.ndarray

    @classmethod
    def of(cls, site: Site) -> Self:
        view, rows = Numbers(site.columns), site.questions
        halves = np.hsplit(view.fit_transform(rows), 2)
        wide = np.zeros((2, len(rows), len(site.columns)), np.float32)
        wide[:, :, [site.columns.index(name) for name in view.names_]] = halves
        meaning = embeddings_of(rows)
        return cls(wide[0], wide[1], style_of(rows), meaning - meaning.mean(axis=0), site.labels)

    def scores(self, weights: dict[str, Any]) -> np.ndarray:
        """Without `meaning`, and with a mean of 0."""
        scores = sum(
            getattr(self, name) @ weights[name] for name in ("values", "distances", "style")
        )
        return np.asarray(scores - np.mean(scores))


def common_hashes(matrices: Sequence[sparse.csr_matrix], sites: int) -> np.ndarray:
    return np.flatnonzero(sum(matrix.getnnz(axis=0) > 0 for matrix in matrices) >= sites)


def fit(sites: Sequence[Blocks]) -> dict[str, np.ndarray]:
    """As in `stacked`, with an intercept for each site. `meaning` learns what the rest leave."""
    targets, weights = map(np.concatenate, zip(*map(_targets, sites), strict=True))
    used = common_hashes([site.style for site in sites], MIN_SITES)
    blocks = {
        name: np.vstack([getattr(site, name) for site in sites])
        for name in ("values", "distances", "meaning")
    } | {"style": sparse.vstack([site.style[:, used] for site in sites], format="csr")}
    names = ["values", "distances", "style"]
    intercepts = sparse.block_diag([np.ones((len(s.labels), 1)) for s in sites], format="csr")
    *found, _ = ridge(
        [*(blocks[name] for name in names), intercepts],
        [*(1 / VARIANCE[name] for name in names), 1],
        targets,
        weights,
    )
    fitted = dict(zip(names, found, strict=True))
    fitted["style"] = np.bincount(used, fitted["style"], sites[0].style.shape[1])
    left = targets - np.concatenate([site.scores(fitted) for site in sites])
    [fitted["meaning"]] = ridge([blocks["meaning"]], [1 / VARIANCE["meaning"]], left, weights)
    return fitted


def _targets(site: Blocks) -> tuple[np.ndarray, np.ndarray]:
    rate, positives = np.nanmean(site.labels), np.nansum(site.labels)
    variance = rate * (1 - rate)
    weights = np.isfinite(site.labels) * variance * min(1, MOST_POSITIVES / positives)
    return np.nan_to_num((site.labels - rate) / variance), weights
