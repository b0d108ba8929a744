"""Running an evaluation on the warehouse's rows."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pyscore.errors import PyscoreError, TooFewPositives
from pyscore.evaluation import records, stored, workers
from pyscore.evaluation.experiment import Dataset, Datasets, Experiment
from pyscore.learning.catalog import Model, Recipe, recipe_of
from pyscore.learning.evaluation import KEYS
from pyscore.learning.evaluation.protocols import SCORED
from pyscore.learning.evaluation.study import conclude
from pyscore.learning.evaluation.summary import Evaluation
from pyscore.learning.evaluation.trials import Entry, Outcome, Row, Trial, run_trials
from pyscore.learning.papers import all_features
from pyscore.tasks import Task, task_of
from pyscore.warehouse.connection import Connection
from pyscore.warehouse.folder import Folder
from pyscore.warehouse.sites import reading

_PROGRESS_SECONDS = 10


def evaluate(
    folder: Folder, experiment: Experiment, models: Model | Sequence[Model] | None = None
) -> Evaluation:
    study = experiment.study
    chosen = study.choose_models(listed(models))
    tasks = dict.fromkeys(map(task_of, chosen))
    for name in (name for name in chosen if study.protocol not in task_of(name).protocols):
        raise PyscoreError(f"{name} is evaluated by --protocol {task_of(name).protocols[0]}.")
    chosen |= {name: recipe_of(name) for task in tasks for name in task.models}
    with reading(folder) as connection:
        datasets = Datasets(folder, connection, experiment)
    outcomes: list[Outcome] = []
    counts: list[Row] = []
    runs: list[Row] = []
    with folder.changing():
        if not study.is_shuffled:
            stored.prepare(folder)  # a refusal now, not after the long part
        for site in datasets.sites:
            trials = []
            with folder.connect() as connection:
                for task in tasks:
                    recipes = {n: recipe for n, recipe in chosen.items() if task_of(n) is task}
                    datasets.material.check_for(task, next(iter(recipes)))
                    if dataset := datasets.of(connection, site, task, *recipes):
                        trials.append(trial := _trial(datasets, dataset, task, recipes))
                        runs.append(trial.keys | _record(connection, datasets, dataset, recipes))
                        own = {name: runs[-1][name] for name in ("fingerprint", "evaluated_at")}
                        counts.append(trial.keys | dataset.counts | own)
                        if not study.is_shuffled:
                            stored.refuse_to_displace(connection, runs[-1])
            outcomes += _run(folder, trials, _workers(chosen, trials, len(datasets.sites)))
        _refuse_unscored(datasets, outcomes)
        evaluation = conclude(outcomes, counts, runs, list(chosen))
        _note_predictions(evaluation)
        if not study.is_shuffled:
            stored.save(folder, vars(evaluation))
    return evaluation


def _refuse_unscored(datasets: Datasets, outcomes: list[Outcome]) -> None:
    statuses = sorted({fold["status"] for outcome in outcomes for fold in outcome.folds})
    if SCORED in statuses:
        return
    cause = f": no fold can be scored ({', '.join(statuses)})" if statuses else ""
    remedy = datasets.remedy
    if datasets.train_sites and any("training" in status for status in statuses):
        remedy += f" --train-site {', '.join(datasets.train_sites)} needs both outcomes too."
    raise TooFewPositives(f"There is too little to evaluate on{cause}. Nothing was saved. {remedy}")


def _trial(
    datasets: Datasets, dataset: Dataset, task: Task, recipes: Mapping[str, Recipe]
) -> Trial:
    experiment, material, site = datasets.experiment, datasets.material, dataset.site
    study, entries = experiment.study, []
    tells_asker = task.is_at_asking and set(material.of_asker) - set(material.left_out)
    for number, (name, recipe) in enumerate(recipes.items()):
        for seed in study.all_seeds:
            setting = replace(dataset.setting, seed=seed)
            has_twin = tells_asker and not number
            twin = recipe.make(setting.without(material.of_asker)) if has_twin else None
            entries.append(Entry(name, seed, recipe.make(setting), twin))
    keys = (experiment.run, site, dataset.target.name, study.name, *task.keys.values())
    ranks_features = study.protocol == "paper" and task.is_at_asking
    ranked = all_features(dataset.setting) if ranks_features else None
    return Trial(dict(zip(KEYS, keys, strict=True)), entries, dataset.splits, ranked)


def _record(
    connection: Connection, datasets: Datasets, dataset: Dataset, recipes: Mapping[str, Recipe]
) -> Row:
    frames = [dataset.splits.questions, *dataset.splits.other_sites]
    return records.describe(connection, datasets, dataset.site, dataset.target, recipes, frames)


def _note_predictions(evaluation: Evaluation) -> None:
    tested = dict(iter(evaluation.predictions.groupby(KEYS)))
    evaluation.runs["prediction_digests"] = [
        records.digests_of(
            dict(iter(tested[key].groupby("model")["score"])) if key in tested else {}
        )
        for key in evaluation.runs[KEYS].itertuples(index=False, name=None)
    ]


def _run(folder: Folder, trials: list[Trial], processes: int) -> list[Outcome]:
    outcomes, said = [], time.monotonic()
    for outcome in run_trials(trials, processes):
        outcomes.append(outcome)
        if time.monotonic() - said > _PROGRESS_SECONDS:
            folder.say(f"  {len(outcomes)} of {sum(len(t.splits.folds) for t in trials)} folds")
            said = time.monotonic()
    return outcomes


def _workers(models: Mapping[str, Recipe], trials: list[Trial], sites: int) -> int:
    # A user's estimator stays in this process: it may hold anything, or have workers of its own.
    if any(recipe.is_custom for recipe in models.values()):
        return 1
    work = sum(trial.work_of(fold) for trial in trials for fold in trial.splits.folds)
    return workers.count_for(work * sites)


def listed(value: Any) -> list[Any]:
    """A list of what was given as None, one item or several. A (name, estimator) pair is one."""
    is_pair = isinstance(value, tuple) and len(value) == 2 and hasattr(value[1], "fit")
    if isinstance(value, list | tuple) and not (is_pair and isinstance(value[0], str)):
        return list(value)
    return [] if value is None else [value]
