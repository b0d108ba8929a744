"""Models measured on the same rows, and the paired differences between them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import stats

from pyscore.learning.evaluation import MEASURES, MIN_FOR_INTERVAL, POOLED, bootstrap
from pyscore.learning.evaluation.bootstrap import Figures, Resampled
from pyscore.learning.evaluation.measures import Measures

STATISTICS = ["difference", "low", "high", "p_value", "p_adjusted", "effect_size", "wilcoxon_p"]


@dataclass(frozen=True)
class Measured:
    """One model's figures on one site, or over several."""

    figures: Figures  # the mean over folds and seeds
    by_fold: np.ndarray  # folds by MEASURES
    by_seed: np.ndarray  # seeds by MEASURES
    rarer_outcome: int  # test questions
    flags: float

    @classmethod
    def pooled(cls, sites: Sequence[Self]) -> Self:
        """The mean over sites. No rows are ever mixed."""
        return cls(
            bootstrap.mean([site.figures for site in sites]),
            np.concatenate([site.by_fold for site in sites]),
            np.mean([site.by_seed for site in sites], axis=0),
            sum(site.rarer_outcome for site in sites),
            sum(site.flags for site in sites),
        )

    def value_of(self, measure: str) -> float:
        return float(self.figures[MEASURES.index(measure), 0])

    def intervals(self, figures: Figures) -> Iterator[tuple[str, float, float, float, float]]:
        for name, observed, *uncertainty in bootstrap.intervals(figures):
            count = min(self.rarer_outcome, self.flags if name == "precision" else np.inf)
            low, high, p = uncertainty if count >= MIN_FOR_INTERVAL else [np.nan] * 3
            yield name, observed, low, high, p


def measure(predictions: pd.DataFrame, site: str) -> dict[str, Measured]:
    """Each model's figures. Within a fold, every model and seed has the same rows in one order."""
    folds: dict[str, dict[int, list[Resampled]]] = defaultdict(lambda: defaultdict(list))
    counts = np.zeros(2, int)
    for number, fold in predictions.groupby("fold"):
        fits = dict(iter(fold.groupby(["model", "seed"], sort=False)))
        labels = next(iter(fits.values()))["label"].to_numpy(int)
        counts += np.bincount(labels, minlength=2)
        found = bootstrap.resample(
            [*map(Measures.of, fits.values())], len(labels), f"{site}/{number}"
        )
        for (model, seed), figures in zip(fits, found, strict=True):
            folds[model][seed].append(figures)
    flags = predictions.groupby("model")["is_flagged"].mean() * counts.sum()
    return {
        model: _over_seeds([*seeds.values()], counts.min(), flags[model])
        for model, seeds in folds.items()
    }


def _over_seeds(seeds: list[list[Resampled]], rarer_outcome: int, flags: float) -> Measured:
    means = [bootstrap.over_folds(folds) for folds in seeds]
    by_fold = [
        bootstrap.mean([fit.figures for fit in fits])[:, 0] for fits in zip(*seeds, strict=True)
    ]
    by_seed = np.array(means)[:, :, 0]
    return Measured(bootstrap.over_seeds(means), np.array(by_fold), by_seed, rarer_outcome, flags)


def pool(sites: Sequence[Mapping[str, Measured]]) -> dict[str, Measured]:
    """For the models that all of the sites have."""
    models = [model for model in sites[0] if all(model in site for site in sites)]
    return {model: Measured.pooled([site[model] for site in sites]) for model in models}


def differences(model: Measured, baseline: Measured) -> Iterator[dict[str, Any]]:
    """For each measure, the model's figure less the baseline's, with its tests."""
    weaker = min(model, baseline, key=lambda each: each.flags)
    for name, difference, low, high, p in weaker.intervals(model.figures - baseline.figures):
        if name != "base_rate":
            column = MEASURES.index(name)
            size, wilcoxon = _over_folds(model.by_fold[:, column], baseline.by_fold[:, column])
            wilcoxon = np.nan if np.isnan(p) else wilcoxon
            values = (name, difference, low, high, p, np.nan, size, wilcoxon)
            yield dict(zip(["measure", *STATISTICS], values, strict=True))


def adjusted(comparisons: pd.DataFrame) -> pd.DataFrame:
    """With Benjamini and Hochberg's correction among one measure's comparisons.

    Pooled figures repeat the sites' evidence, so they are a family of their own.
    """
    tested = comparisons.dropna(subset="p_value")
    families = (
        tested["p_value"].astype(float).groupby([tested["measure"], tested["site"] == POOLED])
    )
    return comparisons.assign(p_adjusted=families.transform(stats.false_discovery_control))


def _over_folds(model: np.ndarray, baseline: np.ndarray) -> tuple[float, float]:
    """Cohen's d of the folds' paired differences, and the p-value of their signed-rank test."""
    gaps = (model - baseline)[np.isfinite(model - baseline)]
    if len(gaps) < 2:
        return np.nan, np.nan
    if not gaps.any():
        return 0.0, 1.0
    size = gaps.mean() / gaps.std(ddof=1) if np.ptp(gaps) > 1e-12 else np.nan
    return size, stats.wilcoxon(gaps[gaps != 0], method="exact").pvalue
