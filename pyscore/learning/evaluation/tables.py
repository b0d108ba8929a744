"""An evaluation laid out as tables, among them Tables II to VII of the DelPredictor paper."""

from dataclasses import dataclass

import pandas as pd

from pyscore.learning.evaluation import MEASURES
from pyscore.learning.evaluation.protocols import SCORED
from pyscore.learning.evaluation.summary import Evaluation
from pyscore.learning.papers import TABLE_III, TABLE_IV

_KEYS = ["site", "target"]
_COUNTS = ["test_rows", "test_positives"]
_GAINS = ["bits", "bits_in_deciles"]
_TUNED = ["alpha", "text_threshold", "meta_threshold"]
_COMPARED = ["roc_auc", "pr_auc", "f1"]


@dataclass(frozen=True)
class Table:
    title: str
    rows: pd.DataFrame  # every figure as a number in a column of its own
    condensed: pd.DataFrame | None = None  # the same, for reading


def tables_of(evaluation: Evaluation) -> dict[str, Table]:
    """The tables that have rows, by name."""
    results = pd.concat([evaluation.results, evaluation.pooled], ignore_index=True)
    results = results.astype(dict.fromkeys(["folds", "scored_folds", *_COUNTS], "Int64"))
    tables = {"results": _figures("Means over folds", results)}
    if results["protocol"].str.startswith("paper").all():
        tables |= _paper_tables(evaluation, results)
    tables |= {
        "intervals": _intervals(results),
        "comparisons": _comparisons(evaluation.comparisons),
        "unscored": _unscored(evaluation.folds),
        "undated": _undated(evaluation.datasets),
        "folds": Table("Each fold", evaluation.folds),
    }
    return {name: table for name, table in tables.items() if len(table.rows)}


def overview(tables: dict[str, Table]) -> list[str]:
    """The names of the tables to print when none is asked for."""
    left_out = {"folds", "results"} if "table-3" in tables else {"folds"}
    return [name for name in tables if name not in left_out]


def _paper_tables(evaluation: Evaluation, results: pd.DataFrame) -> dict[str, Table]:
    is_variant = results["model"].isin(set(TABLE_IV) - set(TABLE_III))
    counts = evaluation.datasets.drop(
        columns=["fingerprint", "evaluated_at", "undated_positives"], errors="ignore"
    )
    return {
        "table-2": Table(
            "Table II: the data set",
            counts,
            counts.drop(columns=["protocol", "is_outlook"]).assign(
                first_asked_at=counts["first_asked_at"].dt.date,
                last_asked_at=counts["last_asked_at"].dt.date,
            ),
        ),
        "table-3": _figures("Table III: the models, as means over folds", results[~is_variant]),
        "table-4": _figures(
            "Table IV: DelPredictor with other underlying classifiers",
            results[results["model"].isin(TABLE_IV) & is_variant.any()],
        ),
        "table-5": _information_gain(evaluation.information_gain),
        "table-6": _tuned(evaluation.folds),
        "table-7": Table(
            "Table VII: CPU seconds to build and to predict, as means over folds",
            evaluation.results[[*_KEYS, "model", "build_seconds", "predict_seconds"]],
        ),
    }


def _figures(title: str, results: pd.DataFrame) -> Table:
    # The outlook is tested on other rows, and knows more than a model can at posting time.
    kind = ["is_outlook"] if results["is_outlook"].any() else []
    counted = ["scored_folds"] if (results["scored_folds"] < results["folds"]).any() else []
    return Table(title, results, results[[*_KEYS, *kind, "model", *counted, *MEASURES]])


def _intervals(results: pd.DataFrame) -> Table:
    ends = [f"{measure}_{end}" for measure in MEASURES[1:] for end in ("low", "high")]
    rows = results.dropna(subset="base_rate")[[*_KEYS, "model", *ends]]
    spans = {
        measure: [
            "" if pd.isna(low) else f"{low:.3f} {high:.3f}"
            for low, high in zip(rows[f"{measure}_low"], rows[f"{measure}_high"], strict=True)
        ]
        for measure in MEASURES[1:]
    }
    title = "95% bootstrap intervals, low and high"
    return Table(title, rows, rows[[*_KEYS, "model"]].assign(**spans))


def _comparisons(comparisons: pd.DataFrame) -> Table:
    rows = comparisons[comparisons["measure"].isin(_COMPARED)]
    cells = [f"{r.difference:+.3f} ({r.low:+.3f}, {r.high:+.3f})" for r in rows.itertuples()]
    wide = rows.assign(cell=cells).pivot_table(
        "cell", [*_KEYS, "model", "baseline"], "measure", aggfunc="first", sort=False
    )
    title = "Model less baseline, with paired 95% intervals"
    return Table(title, comparisons, wide.reindex(columns=_COMPARED).reset_index())


def _unscored(folds: pd.DataFrame) -> Table:
    columns = [*_KEYS, "fold", "status", "train_rows", "train_positives", *_COUNTS]
    rows = folds.loc[folds["status"] != SCORED, columns].drop_duplicates()
    return Table("Folds left out of the means", rows)


def _undated(datasets: pd.DataFrame) -> Table:
    rows = datasets.query("protocol == 'rolling' and undated_positives > 0")
    title = "Outcomes with no usable date, which folds train on even if they came later"
    return Table(title, rows[[*_KEYS, "positives", "undated_positives"]])


def _information_gain(gains: pd.DataFrame) -> Table:
    means = gains.groupby([*_KEYS, "feature"], sort=False, as_index=False)[_GAINS].mean()
    ranked = means.sort_values([*_KEYS, *_GAINS], ascending=[True, True, False, False])
    ranked.insert(2, "rank", ranked.groupby(_KEYS).cumcount() + 1)
    return Table("Table V: information gain, as means over training windows", ranked)


def _tuned(folds: pd.DataFrame) -> Table:
    rows = folds.loc[folds["model"] == "delpredictor", [*_KEYS, "fold", *_TUNED]]
    means = rows.groupby(_KEYS, as_index=False)[_TUNED].mean().assign(fold="mean")
    condensed = pd.concat([rows.astype({"fold": str}), means]).sort_values(_KEYS, kind="stable")
    return Table("Table VI: DelPredictor's alpha and thresholds", rows, condensed)
