"""An evaluation laid out as tables, among them Tables II to VII of the DelPredictor paper."""

from dataclasses import dataclass, replace

import pandas as pd

from pyscore.learning.evaluation import MEASURES, MIN_FOR_INTERVAL, POOLED, caveats
from pyscore.learning.evaluation.comparing import STATISTICS
from pyscore.learning.evaluation.groups import RATES
from pyscore.learning.evaluation.protocols import SCORED
from pyscore.learning.evaluation.replay import Replay
from pyscore.learning.evaluation.summary import HEADLINES, Evaluation
from pyscore.learning.papers import TABLE_III, TABLE_IV

_KEYS = ["site", "target"]
_COUNTS = ["test_rows", "test_positives"]
_GAINS = ["bits", "bits_in_deciles"]
_TUNED = ["alpha", "text_threshold", "meta_threshold"]
_INTERVAL = "[{:.3f}, {:.3f}]"
_HEADERS = {
    "roc_auc": "ROC AUC",
    "pr_auc": "PR AUC",
    "precision_at_top": "precision, top 10%",
    "f1": "F1",
    "brier": "Brier score",
    "p_value": "p",
    "p_adjusted": "adjusted p",
    "wilcoxon_p": "Wilcoxon p",
    "is_outlook": "outlook",
    "is_without_asker": "without asker",
    "_sd": " SD",
    "_asked_at": " question",
}


@dataclass(frozen=True)
class Table:
    title: str
    rows: pd.DataFrame  # every figure as a number in a column of its own
    condensed: pd.DataFrame | None = None  # the same, for reading
    typeset: pd.DataFrame | None = None  # the same, for a paper, with the headers to print
    caption: str = ""  # what `typeset` leaves out
    notes: tuple[str, ...] = ()  # warnings, which go with it in every format


def tables_of(evaluation: Evaluation | Replay) -> dict[str, Table]:
    """The tables that have rows, by name."""
    notes = tuple(caveats.of_runs(evaluation.runs))
    return {name: replace(table, notes=notes) for name, table in _tables(evaluation).items()}


def _tables(evaluation: Evaluation | Replay) -> dict[str, Table]:
    if isinstance(evaluation, Replay):
        return {"results": _replay(pd.concat([evaluation.results, evaluation.pooled]))}
    results = pd.concat([evaluation.results, evaluation.pooled], ignore_index=True)
    results = results.astype(dict.fromkeys(["folds", "scored_folds", *_COUNTS], "Int64"))
    tables = {"results": _figures("Means over folds", results)}
    if results["protocol"].str.startswith("paper").all():
        tables |= _paper_tables(evaluation, results)
    tables |= {
        "intervals": _intervals(results),
        "comparisons": comparisons_table(evaluation.comparisons),
        "seeds": _seeds(results),
        "askers": _askers(evaluation.groups),
        "without-asker": _without_asker(evaluation.results),
        "unscored": _unscored(evaluation.folds),
        "undated": _undated(evaluation.datasets),
        "folds": Table("Each fold", evaluation.folds),
    }
    return {name: table for name, table in tables.items() if len(table.rows)}


def header_of(column: str) -> str:
    """A column's name as a paper would print it."""
    for name, words in _HEADERS.items():
        column = column.replace(name, words)
    return column if column == "p" else (column[:1].upper() + column[1:]).replace("_", " ")


def in_words(rows: pd.DataFrame) -> pd.DataFrame:
    """With headers, targets and truth values as a paper would print them."""
    truths = [name for name in rows if pd.api.types.infer_dtype(rows[name]) == "boolean"]
    rows = rows.assign(**{name: rows[name].map({True: "yes", False: "no"}) for name in truths})
    if "target" in rows:
        rows = rows.assign(target=rows["target"].str.replace("_", " "))
    return rows.rename(columns=header_of)


def overview(tables: dict[str, Table]) -> list[str]:
    """The names of the tables to print when none is asked for."""
    left_out = {"folds", "results"} if "table-3" in tables else {"folds"}
    return [name for name in tables if name not in left_out]


def _paper_tables(evaluation: Evaluation, results: pd.DataFrame) -> dict[str, Table]:
    is_variant = results["model"].isin(set(TABLE_IV) - set(TABLE_III))
    counts = evaluation.datasets.drop(
        columns=["fingerprint", "evaluated_at", "undated_positives", "trains_on_later_rows"],
        errors="ignore",
    )
    return {
        "table-2": Table(
            "Table II: the data set",
            counts,
            counts.drop(columns=["run", "protocol", "is_outlook"]).assign(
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
    own = results.dropna(subset="train_sites")
    if any(list(sites) not in ([], [site]) for site, sites in own[["site", "train_sites"]].values):
        kind.append("train_sites")
    title += "; calibration error is of all test questions"
    return Table(title, results, results[[*_KEYS, *kind, "model", *counted, *MEASURES]])


def _intervals(results: pd.DataFrame) -> Table:
    ends = [f"{measure}_{end}" for measure in MEASURES[1:] for end in ("low", "high")]
    rows = results.dropna(subset="base_rate")[[*_KEYS, "model", *ends]]

    def with_spans(form: str) -> pd.DataFrame:
        spans = {m: _spans(rows[f"{m}_low"], rows[f"{m}_high"], form) for m in MEASURES[1:]}
        return rows[[*_KEYS, "model"]].assign(**spans)

    title = f"95% bootstrap intervals, low and high; none from under {MIN_FOR_INTERVAL} positives"
    return Table(title, rows, with_spans("{:.3f} {:.3f}"), in_words(with_spans(_INTERVAL)))


def _spans(lows: pd.Series, highs: pd.Series, form: str) -> list[str]:
    pairs = zip(lows, highs, strict=True)
    return ["" if pd.isna(low) else form.format(low, high) for low, high in pairs]


def comparisons_table(comparisons: pd.DataFrame) -> Table:
    rows = pd.concat(comparisons[comparisons["measure"] == name] for name in HEADLINES)
    rows = rows.sort_values("site", kind="stable", key=lambda sites: sites.replace(POOLED, "~"))
    rows = rows.assign(measure=rows["measure"].map(header_of))
    more = [name for name in ("questions", "value", "baseline_value") if name in rows]
    title = "The model's figures minus the baseline's"
    if more:
        title = f"The run {rows['run'].iloc[0]} minus the run {rows['baseline_run'].iloc[0]}"
    shown = rows[[*_KEYS, "model", "baseline", "measure", *more, *STATISTICS]]
    notes = tuple(comparisons["note"].dropna().unique()) if "note" in comparisons else ()
    title += ", with paired 95% intervals and tests"
    typeset, caption = _typeset_comparisons(rows.reset_index(drop=True))
    return Table(title, comparisons, shown, typeset, caption, notes)


def _typeset_comparisons(rows: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """Narrow enough for a page: what all rows share goes to a caption."""
    about = in_words(rows[[name for name in (*_KEYS, "questions") if name in rows]])
    shared = [name for name in about if about[name].nunique() == 1]
    models, values = rows[["model", "baseline"]], rows[[]]
    if "value" in rows and len(rows):
        values = rows[["value", "baseline_value"]]
        values = values.set_axis(list(rows[["run", "baseline_run"]].iloc[0]), axis=1)
        if rows["model"].equals(rows["baseline"]):
            models = rows[["model"]]
    tests = {
        "Difference": rows["difference"],
        "95% interval": _spans(rows["low"], rows["high"], _INTERVAL),
        "Adjusted p": rows["p_adjusted"],
    }
    parts = [about.drop(columns=shared), in_words(models.join(rows["measure"])), values]
    caption = " ".join(f"{name}: {about[name].iloc[0]}." for name in shared)
    return pd.concat([*parts, pd.DataFrame(tests)], axis=1), caption


def _replay(results: pd.DataFrame) -> Table:
    title = (
        "The queue replayed. A hit is closed or deleted within 30 days of being shown, and a "
        "lift is the ratio to the better of the two sortings"
    )
    hidden = ["run", "target", "protocol", "is_outlook", "questions", "roc_auc"]
    return Table(title, results, results.drop(columns=hidden))


def _seeds(results: pd.DataFrame) -> Table:
    columns = [f"{measure}{end}" for measure in HEADLINES for end in ("", "_sd")]
    rows = results.dropna(subset="roc_auc_sd")[[*_KEYS, "model", *columns]]
    return Table("Means and standard deviations over seeds", rows)


def _askers(groups: pd.DataFrame) -> Table:
    leading = groups[groups["model"] == groups.groupby(_KEYS)["model"].transform("first")]
    columns = [*_KEYS, "model", "is_without_asker", "askers", "questions", *RATES]
    title = "Who bears the mistakes: a false alarm is a flag on a question whose label is false"
    return Table(title, groups, leading.sort_values(_KEYS, kind="stable")[columns])


def _without_asker(results: pd.DataFrame) -> Table:
    columns = [f"{measure}{end}" for measure in HEADLINES for end in ("", "_without_asker")]
    rows = results.dropna(subset="roc_auc_without_asker")[[*_KEYS, "model", *columns]]
    return Table("What --without asker would cost", rows)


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
    rows = folds[folds["model"] == "delpredictor"]
    rows = rows.groupby([*_KEYS, "fold"], as_index=False)[_TUNED].mean()
    means = rows.groupby(_KEYS, as_index=False)[_TUNED].mean().assign(fold="mean")
    condensed = pd.concat([rows.astype({"fold": str}), means]).sort_values(_KEYS, kind="stable")
    return Table("Table VI: DelPredictor's alpha and thresholds", rows, condensed)
