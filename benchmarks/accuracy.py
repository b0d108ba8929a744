"""Measures the models on real sites, each set in a workspace of its own, and prints the tables."""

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
from pyscore.learning.evaluation.study import conclude
from pyscore.learning.evaluation.summary import Evaluation
from pyscore.learning.evaluation.trials import Trial, run_trials
from pyscore.tasks import DEFAULT_TASK
from pyscore.tasks.task import MAX_TRAINING_ROWS
from pyscore.warehouse import frames
from pyscore.warehouse.sites import chosen_sites

SMALL_SITES = ("beer", "iot", "apple.meta", "cardano", "matheducators")
SETS = {
    "travel": ["dumps/travel"],
    "api-java-2025": ["exports/api-java-2025"],
    "small-sites": [f"dumps/{site}" for site in SMALL_SITES],
    "datascience": ["dumps/datascience"],
}
# The set, the target, and the models. The first is compared with the others.
CONTESTS = [
    ("travel", "low_quality", ["stacked", *BASELINES]),
    ("api-java-2025", "low_quality", ["stacked", *BASELINES]),
    ("api-java-2025", "low_quality", ["semantic", "stacked"]),
    ("small-sites", "low_quality", ["stacked", *BASELINES]),
    ("small-sites", "low_quality", ["semantic", "stacked"]),
    ("datascience", "deleted", ["stacked", *BASELINES]),
    ("datascience", "deleted", ["outlook"]),
]
ABLATED = ("travel", "api-java-2025", "small-sites")


def built(name: str, data: Path, folder: Path) -> Workspace:
    workspace = Workspace(folder / name, quiet=True)
    workspace.register(*(data / path for path in SETS[name]))
    workspace.build()
    return workspace


def results(workspaces: dict[str, Workspace]) -> Iterator[dict[str, str]]:
    for name, target, models in CONTESTS:
        evaluation = workspaces[name].evaluate(models, target=target)
        figures = evaluation.pooled if len(evaluation.pooled) else evaluation.results
        for row in figures[~figures["model"].str.endswith("flag-all")].to_dict("records"):
            yield {
                "Set, target": f"{name}, {target}",
                "Model": row["model"],
                "ROC AUC": _interval(row["roc_auc"], row["roc_auc_low"], row["roc_auc_high"]),
                "First model's lead": _lead(evaluation, row["model"]),
                "PR AUC": _interval(row["pr_auc"], row["pr_auc_low"], row["pr_auc_high"]),
                "Base rate": f"{row['base_rate']:.3f}",
                "Brier": f"{row['brier']:.3f}",
                "Calibration error": f"{row['calibration_error']:.3f}",
            }


def variants(setting: Setting) -> dict[str, Any]:
    """`stacked`, then `stacked` without each of its parts."""
    whole: Any = recipe_of("stacked").make(setting)

    def without(*names: str) -> dict[str, Any]:
        dropped = {*names, *(c for name in names for c in setting.features.get(name, ()))}
        return {
            "columns": tuple(column for column in whole.columns if column not in dropped),
            "texts": tuple(text for text in whole.texts if text not in dropped),
        }

    changes = {
        "nothing": {},
        "all numeric features": without(*setting.features),
        "`quality_metrics`": without("quality_metrics"),
        "`context_features`": without("context_features"),
        "the network account's age": without("newer_network_accounts", "network_account_newness"),
        "all text": without(*whole.texts),
        "words": without("words"),
        "tags": without("tags"),
        "character runs": without("title", "prose", "code"),
        "trees": {"trees": False},
        "weight on recent rows": {"recency": 1},
        "borrowing": {"borrowing": 0},
    }
    return {name: clone(whole).set_params(**change) for name, change in changes.items()}


def ablation(workspace: Workspace, inner: bool) -> dict[str, str]:
    """What each part adds to the ROC AUC."""
    trials, target = [], "low_quality"
    with workspace.connect() as connection:
        for site in chosen_sites(connection):
            setting = Setting(site, frames.feature_groups(connection))
            rows = DEFAULT_TASK.labelled(connection, site, target, MAX_TRAINING_ROWS)
            rows = rows[: len(rows) // 2] if inner else rows
            keys = dict(zip(KEYS, (site, target, "rolling", False), strict=True))
            folds = folds_of("rolling", rows["asked_at"])
            trials.append(Trial(keys, variants(setting), rows, folds))
    names = list(trials[0].models)
    evaluation = conclude(list(run_trials(trials)), [trial.keys for trial in trials], names)
    return {name: _lead(evaluation, name) for name in names[1:]}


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
        help="where the workspaces are kept between runs",
    )
    options = parser.parse_args()
    workspaces = {name: built(name, options.data, options.folder) for name in SETS}
    show = partial(tabulate, headers="keys", tablefmt="github", disable_numparse=True)
    if options.only != "ablation":
        print(show(list(results(workspaces))), end="\n\n", flush=True)
    if options.only != "results":
        gains = {name: ablation(workspaces[name], options.inner) for name in ABLATED}
        columns = {name: list(found.values()) for name, found in gains.items()}
        print(show({"Part": list(gains[ABLATED[0]]), **columns}))


if __name__ == "__main__":
    main()
