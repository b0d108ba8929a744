"""Measures the models on real sites, and prints the tables of docs/models.md."""

import argparse
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from tabulate import tabulate

from pyscore import Workspace
from pyscore.learning.catalog import BASELINES, Setting, recipe_of
from pyscore.learning.evaluation import KEYS, MIN_FOR_INTERVAL, POOLED
from pyscore.learning.evaluation.protocols import folds_of
from pyscore.learning.evaluation.splits import Splits
from pyscore.learning.evaluation.study import conclude
from pyscore.learning.evaluation.summary import Evaluation
from pyscore.learning.evaluation.trials import Entry, Trial, run_trials
from pyscore.learning.labels import split, with_usable_dates
from pyscore.learning.topics import topic_of
from pyscore.tasks import DEFAULT_TASK, embeddings
from pyscore.tasks.material import Material
from pyscore.tasks.subsets import Subset
from pyscore.tasks.targets import Target
from pyscore.tasks.task import MAX_TRAINING_ROWS
from weights import sources

SMALL_SITES = ("beer", "iot", "apple.meta", "cardano", "matheducators")
# Each set's sites, its target, and the models that `stacked` is compared with.
SETS = {
    "travel": (("travel",), "low_quality", BASELINES),
    "api-java-2025": (("api-java-2025",), "low_quality", (*BASELINES, "semantic")),
    "small sites": (SMALL_SITES, "low_quality", (*BASELINES, "semantic")),
    "datascience": (("datascience",), "deleted", BASELINES),
}
# Every small site whose dumps have the votes and comments that a replay needs.
REPLAYED = {
    "travel": ("travel",),
    "small sites": "ai apple.meta arabic beer cardano firearms iot italian".split(),
}
OF_OUTCOMES = ("tag record", "site", "moderation", "question record", "answer record")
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


def without_labels(workspace: Workspace) -> Iterator[dict[str, str]]:
    """Each site is ranked by weights that never saw it, and by no feature that reads outcomes."""
    target, every = Target("low_quality"), []
    for site in sorted(set(workspace.labels()["site"]) - set(sources.LEFT_OUT)):
        with workspace.connect() as connection:
            material = Material.check(connection, Subset())
            setting = material.setting(connection, site, target)
            rows = DEFAULT_TASK.labelled(connection, site, target, MAX_TRAINING_ROWS)
        questions, labels = split(embeddings.attach(rows, workspace.path))
        if labels[len(labels) // 2 :].sum() < MIN_FOR_INTERVAL:
            continue
        setting = setting.without([n for n in material.features if topic_of(n) in OF_OUTCOMES])
        figures = {}
        for name in ("stacked", "semantic"):
            model: Any = recipe_of(name).make(setting)
            tests = []
            for fold in folds_of("rolling", rows["asked_at"]):
                model.fit(questions.iloc[fold.train], np.full(len(fold.train), np.nan))
                tests.append(
                    (labels[fold.test], model.predict_proba(questions.iloc[fold.test])[:, 1])
                )
            figures[name] = np.mean([roc_auc_score(*t) for t in tests if 0 < t[0].mean() < 1])
            scores = model.fit(questions, np.full(len(labels), np.nan)).predict_proba(questions)
            figures[f"{name}, all questions"] = roc_auc_score(labels, scores[:, 1])
        every.append(figures)
        yield {"Site": site} | {name: f"{value:.3f}" for name, value in figures.items()}
    yield {"Site": "mean"} | {n: f"{np.mean([each[n] for each in every]):.3f}" for n in every[0]}


def replays(workspace: Workspace) -> Iterator[dict[str, str]]:
    for name, sites in REPLAYED.items():
        for per_day in (1, 3) if name == "travel" else (1,):
            found: Any = workspace.evaluate(protocol="replay", site=sites, per_day=per_day)
            for row in (found.pooled if len(sites) > 1 else found.results).to_dict("records"):
                hours = row.get("hours_of_warning")
                yield {
                    "Set": f"{name}, {per_day} a day",
                    "Policy": f"`{row['policy']}`",
                    "Hits": f"{row['hits']:,} of {row['shown']:,}",
                    "Hit rate": f"{row['hit_rate']:.3f}",
                    "Lift": f"{row['hit_rate_lift']:.2f}",
                    "Hours of warning": f"{hours:.0f}" if hours else "",
                    "PR AUC": f"{row['pr_auc']:.3f}",
                    "PR AUC lift": f"{row['pr_auc_lift']:.2f}",
                }


def samples(workspace: Workspace) -> Iterator[dict[str, str]]:
    """Travel's last fifth, ranked by models that learned from a part of the questions before it."""
    target = Target("low_quality")
    with workspace.connect() as connection:
        setting = Material.check(connection, Subset()).setting(connection, "travel", target)
        rows = DEFAULT_TASK.labelled(connection, "travel", target, MAX_TRAINING_ROWS)
    questions, labels = split(rows)
    cut = len(rows) * 4 // 5

    def auc(taught: np.ndarray) -> float:
        model: Any = recipe_of("stacked").make(setting).fit(questions.iloc[taught], labels[taught])
        return float(roc_auc_score(labels[cut:], model.predict_proba(questions[cut:])[:, 1]))

    for size in (cut // 10, cut // 4, cut // 2, cut):
        draws = (np.random.default_rng(seed).choice(cut, size, replace=False) for seed in range(5))
        yield {
            "Questions learned from": f"{size:,}",
            "The newest": f"{auc(np.arange(cut - size, cut)):.3f}",
            "An even sample": f"{np.mean([auc(np.sort(draw)) for draw in draws]):.3f}",
        }


def variants(setting: Setting) -> dict[str, Any]:
    """`stacked`, then `stacked` without each of its parts."""
    whole: Any = recipe_of("stacked").make(setting)
    changes: dict[str, dict[str, Any]] = {
        "nothing": {},
        "numeric features": {"columns": ()},
        "all text": {"texts": ()},
        "character n-grams": {"texts": ("words", "tags")},
        "the shipped weights": {"weights": None},
    }
    return {name: clone(whole).set_params(**change) for name, change in changes.items()}


def ablation(workspace: Workspace, name: str, inner: bool) -> dict[str, str]:
    """What each part adds to the ROC AUC."""
    trials, (sites, target, _) = [], SETS[name]
    with workspace.connect() as connection:
        for site in sites:
            setting = Material.check(connection, Subset()).setting(connection, site, Target(target))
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


def ablations(workspace: Workspace, inner: bool = False) -> Iterator[dict[str, str]]:
    gains = {name: ablation(workspace, name, inner) for name in ABLATED}
    for part in gains[ABLATED[0]]:
        yield {"Part": part} | {name: found[part] for name, found in gains.items()}


TABLES: dict[str, Callable[[Workspace], Iterator[dict[str, str]]]] = {
    "results": results,
    "no-labels": without_labels,
    "replay": replays,
    "ablation": ablations,
    "samples": samples,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=[*TABLES], action="append", help="print this table alone")
    parser.add_argument(
        "--inner", action="store_true", help="ablate within each site's first half, for tuning"
    )
    sources.add_options(parser)
    options = parser.parse_args()
    workspace = sources.build(options.data, options.folder)
    for name in options.only or TABLES:
        rows = (
            ablations(workspace, options.inner) if name == "ablation" else TABLES[name](workspace)
        )
        print(tabulate(list(rows), "keys", "github", disable_numparse=True), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
