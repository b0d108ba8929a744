"""The weights for later moments."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from pyscore.learning.linear import logistic
from pyscore.learning.triage import signals
from weights.asking import common_hashes
from weights.sources import Site

VARIANCE = {"intercepts": 1.0, "shared": 100.0, "signals": 0.1, "comments": 1.0}
MOST_POSITIVES = 600  # rows; a site with more weighs as if it had so many
MIN_SITES = 4


@dataclass(frozen=True)
class Blocks:
    moments: pd.DataFrame
    usual: pd.DataFrame
    comments: sparse.csr_matrix
    places: np.ndarray  # of each moment's question, among the site's

    @classmethod
    def of(cls, site: Site) -> Self:
        every = site.moments
        usual = signals.usual_by_age(signals.signals(every), signals.ages(every))
        # A snapshot shows each old question again, which would teach little for its cost.
        moments = every[every["label"].notna() & (every["now_age_days"] <= signals.OLD_DAYS + 1)]
        places = pd.Index(site.questions["question_id"]).get_indexer(moments["question_id"])
        return cls(moments, usual, signals.comment_words(moments), places)

    @property
    def labels(self) -> np.ndarray:
        return self.moments["label"].to_numpy(float)


def fit(sites: Sequence[Blocks], at_asking: Sequence[np.ndarray]) -> dict[str, Any]:
    """`at_asking` has the score of each site's questions. Each site has an intercept."""
    usual = pd.concat([site.usual for site in sites]).groupby(level=0).mean()
    pairs = [(s, scores) for s, scores in zip(sites, at_asking, strict=True) if s.labels.any()]
    sites = [site for site, _ in pairs]
    design = pd.concat(
        signals.design(site.moments, site.usual.fillna(usual), scores[site.places])
        for site, scores in pairs
    )
    used = common_hashes([site.comments for site in sites], MIN_SITES)
    blocks = [
        sparse.block_diag([np.ones((len(site.labels), 1)) for site in sites], format="csr"),
        np.ones((len(design), 1)),
        design.to_numpy(),
        sparse.vstack([site.comments[:, used] for site in sites], format="csr"),
    ]
    weights = [np.full(len(s.labels), min(1, MOST_POSITIVES / s.labels.sum())) for s in sites]
    labels = np.concatenate([site.labels for site in sites])
    penalties = [1 / variance for variance in VARIANCE.values()]
    _, [intercept], slopes, words = logistic(
        blocks, penalties, labels, np.concatenate(weights), np.zeros(len(labels))
    )
    named = dict(zip(design, slopes, strict=True)) | {"comment_words": 1.0}
    return {
        "intercept": intercept,
        "signals": {name: (slope, list(usual.get(name, []))) for name, slope in named.items()},
        "comments": np.bincount(used, words, sites[0].comments.shape[1]),
    }
