"""From held-out predictions to every reported figure."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from pyscore.learning.evaluation import KEYS, MEASURES, POOLED, caveats, comparing, groups
from pyscore.learning.evaluation.comparing import Measured
from pyscore.learning.evaluation.measures import Measures
from pyscore.learning.evaluation.protocols import SCORED
from pyscore.learning.evaluation.trials import Row

HEADLINES = ("roc_auc", "pr_auc", "f1")

_COMPARISON = [*KEYS, "model", "baseline", "measure", *comparing.STATISTICS]
_FIT = [*KEYS, "model", "seed", "fold"]
_FIGURES = [f"{measure}{end}" for measure in MEASURES for end in ("", "_low", "_high")]


@dataclass(frozen=True, repr=False)
class Evaluation:
    """Each frame is the part of the warehouse's `evaluation_<name>` that this evaluation gave."""

    runs: pd.DataFrame
    predictions: pd.DataFrame
    folds: pd.DataFrame
    datasets: pd.DataFrame
    information_gain: pd.DataFrame
    results: pd.DataFrame
    pooled: pd.DataFrame
    comparisons: pd.DataFrame
    groups: pd.DataFrame

    def __repr__(self) -> str:
        shown = self.results[["site", "target", "model", "scored_folds", *MEASURES]]
        table = shown.to_string(index=False, float_format="{:.3f}".format)
        return "\n".join([table, *caveats.of_runs(self.runs)])

    @classmethod
    def of(
        cls,
        runs: pd.DataFrame,
        predictions: pd.DataFrame,
        folds: pd.DataFrame,
        datasets: pd.DataFrame,
        information_gain: pd.DataFrame,
    ) -> Self:
        """Measure the predictions. The first model in `folds` is compared with each other one."""
        folds = folds.drop(columns=list(MEASURES), errors="ignore")
        folds = folds.merge(_by_fit(predictions), how="left", on=_FIT)
        blind = _by_fit(groups.blinded(predictions)).groupby([*KEYS, "model"])[list(HEADLINES)]
        tested = dict(iter(predictions.groupby(KEYS)))
        results: list[Row] = []
        comparisons: list[Row] = []
        pooled: list[Row] = []
        sites: dict[tuple[Any, ...], dict[str, dict[str, Measured]]] = defaultdict(dict)
        for key, group in folds.groupby(KEYS, sort=False):
            keys = dict(zip(KEYS, key, strict=True))
            found = comparing.measure(tested[key], keys["site"]) if key in tested else {}
            found = {model: found[model] for model in group["model"] if model in found}
            results += [
                keys | {"model": model} | _counts(rows) | _figures(found.get(str(model)))
                for model, rows in group.groupby("model", sort=False)
            ]
            if found:
                comparisons += _compare(keys, found)
                sites[tuple((keys | {"site": POOLED}).values())][keys["site"]] = found

        for key, by_site in sites.items():
            if len(by_site) > 1:
                keys = dict(zip(KEYS, key, strict=True))
                found = comparing.pool(list(by_site.values()))
                comparisons += _compare(keys, found)
                pooled += [
                    keys | {"model": model, "sites": list(by_site)} | _figures(measured)
                    for model, measured in found.items()
                ]

        return cls(
            runs,
            predictions,
            folds,
            datasets,
            information_gain,
            pd.DataFrame(results).join(blind.mean().add_suffix("_without_asker"), [*KEYS, "model"]),
            pd.DataFrame(pooled),
            comparing.adjusted(pd.DataFrame(comparisons, columns=_COMPARISON)),
            groups.by_group(predictions),
        )


def _by_fit(predictions: pd.DataFrame) -> pd.DataFrame:
    rows = [[*key, *Measures.of(fit).observed()] for key, fit in predictions.groupby(_FIT)]
    return pd.DataFrame(rows, columns=[*_FIT, *MEASURES]).astype(dict.fromkeys(MEASURES, float))


def _counts(folds: pd.DataFrame) -> Row:
    scored = folds[folds["status"] == SCORED]
    once = scored.drop_duplicates("fold")
    return {
        "train_sites": sorted(set(folds["train_sites"].explode().dropna())),
        "seeds": folds["seed"].nunique(),
        "folds": folds["fold"].nunique(),
        "scored_folds": len(once),
        "test_rows": once["test_rows"].sum(),
        "test_positives": once["test_positives"].sum(),
        "build_seconds": scored["build_seconds"].mean(),
        "predict_seconds": scored["predict_seconds"].mean(),
    }


def _figures(measured: Measured | None) -> Row:
    row: Row = dict.fromkeys([*_FIGURES, *(f"{name}_sd" for name in HEADLINES)], np.nan)
    if measured is None:
        return row
    for name, observed, low, high, _ in measured.intervals(measured.figures):
        row |= {name: observed, f"{name}_low": max(low, 0.0), f"{name}_high": min(high, 1.0)}
    spreads = pd.DataFrame(measured.by_seed, columns=MEASURES).std()
    return row | {f"{name}_sd": spreads[name] for name in HEADLINES}


def _compare(keys: Row, measured: Mapping[str, Measured]) -> Iterator[Row]:
    model, *baselines = measured
    for baseline in baselines:
        for row in comparing.differences(measured[model], measured[baseline]):
            yield keys | {"model": model, "baseline": baseline} | row
