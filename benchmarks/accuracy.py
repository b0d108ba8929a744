"""Measures the models on real sites, and prints the tables of docs/models.md."""

import argparse
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from sklearn.base import clone
from tabulate import tabulate

from pyscore import Workspace
from pyscore.learning.catalog import BASELINES, Setting, recipe_of
from pyscore.learning.evaluation import KEYS, POOLED
from pyscore.learning.evaluation.protocols import folds_of
from pyscore.learning.evaluation.splits import Splits
from pyscore.learning.evaluation.study import conclude
from pyscore.learning.evaluation.summary import Evaluation
from pyscore.learning.evaluation.trials import Entry, Trial, run_trials
from pyscore.learning.labels import with_usable_dates
from pyscore.tasks import DEFAULT_TASK
from pyscore.tasks.targets import Target
from pyscore.tasks.task import MAX_TRAINING_ROWS
from pyscore.warehouse import frames

SMALL_SITES = ("beer", "iot", "apple.meta", "cardano", "matheducators")
SOURCES = (
    "exports/api-java-2025",
    *(f"dumps/{s}" for s in ("travel", "datascience", *SMALL_SITES)),
)
# Each set's sites, its target, and the models that `stacked` is compared with.
SETS = {
    "travel": (("travel",), "low_quality", BASELINES),
    "api-java-2025": (("api-java-2025",), "low_quality", (*BASELINES, "semantic")),
    "small sites": (SMALL_SITES, "low_quality", (*BASELINES, "semantic")),
    "datascience": (("datascience",), "deleted", BASELINES),
}
ABLATED = ("travel", "api-java-2025", "small sites")


def results(workspace: Workspace) -> Iterator[dict[str, str]]:
    for name, (sites, target, others) in SETS.items():
        evaluation = workspace.evaluate(["stacked", *others], target=target, site=sites)
        figures = evaluation.pooled if len(evaluation.pooled) else evaluation.results
        for row in figures[figures["model"] != "flag-all"].to_dict("records"):
            yield {
                "Set, target": f"{name}, {target}",
                "Model": f"`{row['model']}`",
                "ROC AUC": _interval(row["roc_auc"], row["roc_auc_low"], row["roc_auc_high"]),
                "Lead of `stacked`": _lead(evaluation, row["model"]),
                "PR AUC": _interval(row["pr_auc"], row["pr_auc_low"], row["pr_auc_high"]),
                "Base rate": f"{row['base_rate']:.3f}",
                "Brier": f"{row['brier']:.3f}",
                "Calibration error": f"{row['calibration_error']:.3f}",
            }


def variants(setting: Setting) -> dict[str, Any]:
    """`stacked`, then `stacked` without each of its parts."""
    whole: Any = recipe_of("stacked").make(setting)
    changes: dict[str, dict[str, tuple[str, ...]]] = {
        "nothing": {},
        "numeric features": {"columns": ()},
        "all text": {"texts": ()},
        "character n-grams": {"texts": ("words", "tags")},
    }
    return {name: clone(whole).set_params(**change) for name, change in changes.items()}


def ablation(workspace: Workspace, name: str, inner: bool) -> dict[str, str]:
    """What each part adds to the ROC AUC."""
    trials, (sites, target, _) = [], SETS[name]
    with workspace.connect() as connection:
        for site in sites:
            setting = Setting(site, frames.feature_groups(connection))
            rows = DEFAULT_TASK.labelled(connection, site, Target(target), MAX_TRAINING_ROWS)
            rows = rows[: len(rows) // 2] if inner else rows
            keys = dict(zip(KEYS, ("ablation", site, target, "rolling", False), strict=True))
            folds = folds_of("rolling", rows["asked_at"])
            entries = [Entry(part, 0, model) for part, model in variants(setting).items()]
            trials.append(Trial(keys, entries, Splits(with_usable_dates(rows), folds)))
    names = [entry.name for entry in trials[0].entries]
    evaluation = conclude(list(run_trials(trials)), [trial.keys for trial in trials], [], names)
    return {part: _lead(evaluation, part) for part in names[1:]}


def _lead(evaluation: Evaluation, baseline: str) -> str:
    rows = evaluation.comparisons
    rows = rows[(rows["measure"] == "roc_auc") & (rows["baseline"] == baseline)]
    rows = rows[rows["site"] == POOLED] if len(evaluation.pooled) else rows
    return _interval(*rows.iloc[0][["difference", "low", "high"]]) if len(rows) else ""


def _interval(value: float, low: float, high: float) -> str:
    return f"{value:.3f} ({low:.3f} to {high:.3f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["results", "ablation"], help="print this table alone")
    parser.add_argument(
        "--inner", action="store_true", help="ablate within each site's first half, for tuning"
    )
    parser.add_argument(
        "--data", type=Path, default=Path("../shared/data"), help="holds dumps/ and exports/"
    )
    parser.add_argument(
        "--folder",
        type=Path,
        default=Path(tempfile.gettempdir(), "pyscore-accuracy"),
        help="where the workspace is kept between runs",
    )
    options = parser.parse_args()
    workspace = Workspace(options.folder, quiet=True)
    workspace.register(*(options.data / source for source in SOURCES))
    workspace.build()
    show = partial(tabulate, headers="keys", tablefmt="github", disable_numparse=True)
    if options.only != "ablation":
        print(show(list(results(workspace))), end="\n\n", flush=True)
    if options.only != "results":
        gains = {name: ablation(workspace, name, options.inner) for name in ABLATED}
        columns = {name: list(found.values()) for name, found in gains.items()}
        print(show({"Part": list(gains[ABLATED[0]]), **columns}))


if __name__ == "__main__":
    main()
