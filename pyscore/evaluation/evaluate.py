"""Running an evaluation on the warehouse's rows."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

from pyscore.errors import TooFewPositives
from pyscore.evaluation import stored, workers
from pyscore.learning.catalog import Model, Recipe, Setting, recipe_of
from pyscore.learning.evaluation.protocols import folds_of
from pyscore.learning.evaluation.study import Study, conclude
from pyscore.learning.evaluation.summary import Evaluation
from pyscore.learning.evaluation.trials import Outcome, Row, Trial, run_trials
from pyscore.learning.papers import all_features
from pyscore.tasks import Task, task_of
from pyscore.tasks.embeddings import complete
from pyscore.warehouse import frames
from pyscore.warehouse.connection import Connection
from pyscore.warehouse.folder import Folder
from pyscore.warehouse.sites import chosen_sites, reading

_PROGRESS_SECONDS = 10

Names = str | Sequence[str] | None


def evaluate(
    folder: Folder,
    study: Study,
    models: "Model | Sequence[Model] | None",
    target: str | None,
    site: Names,
) -> Evaluation:
    chosen = study.choose_models(_listed(models))
    tasks = dict.fromkeys(map(task_of, chosen))
    chosen |= {name: recipe_of(name) for task in tasks for name in task.models}
    with reading(folder) as connection:
        sites = chosen_sites(connection, site)
    outcomes: list[Outcome] = []
    datasets: list[Row] = []
    with folder.changing():
        if not study.is_shuffled:
            folder.connect(read_only=False).close()  # a refusal now, not after the long part
        for each in sites:
            with folder.connect() as connection:
                made = [_trial(folder, connection, study, t, chosen, each, target) for t in tasks]
            trials = [trial for trial, _ in filter(None, made)]
            datasets += [counts for _, counts in filter(None, made)]
            outcomes += _run(folder, trials, _workers(chosen, trials, len(sites)))
        if not datasets:
            raise TooFewPositives(
                "There is too little to evaluate on. Add a later snapshot or a larger site, "
                "or try another --target."
            )
        evaluation = conclude(outcomes, datasets, list(chosen))
        if not study.is_shuffled:
            with folder.connect(read_only=False) as connection:
                stored.save(connection, evaluation)
    return evaluation


def saved(
    folder: Folder, study: Study, models: Names, target: str | None, site: Names
) -> Evaluation:
    with folder.connect() as connection:
        names = list(dict.fromkeys(_listed(models)))
        return stored.load(connection, chosen_sites(connection, site), study.name, target, names)


def _trial(
    folder: Folder,
    connection: Connection,
    study: Study,
    task: Task,
    models: Mapping[str, Recipe],
    site: str,
    asked: str | None,
) -> tuple[Trial, Row] | None:
    """The trial of the models that have this task, and the counts of its rows."""
    target, reason = task.choose_target(connection, site, asked)
    if target is None or (labelled := task.labelled(connection, site, target, study.limit)).empty:
        reason = f"no question is labelled for {target}" if target else reason
        folder.say(f"{site} is not evaluated: {reason.rstrip('.')}.")
        return None
    if len(labelled) == study.limit:
        folder.say(f"{site}: taking an even sample; --max-rows sets its size.")
    rows, counts = study.select(labelled)
    folder.say(
        f"{site}: evaluating {target} ({reason.rstrip('.')}) on {len(rows):,} questions, "
        f"{counts['positives']:,} positive."
    )
    if study.name == "rolling" and (undated := counts["undated_positives"]):
        folder.say(f"{site}: {undated:,} outcomes have no usable date, so they count as final.")
    setting = Setting(site, frames.feature_groups(connection), study.seed)
    made = {name: recipe.make(setting) for name, recipe in models.items() if task_of(name) is task}
    more = task.training_only(connection, site)
    keys = {"site": site, "target": target, "protocol": study.name, **task.keys}
    trial = Trial(
        keys,
        made,
        complete(folder, rows, *made),
        folds_of(study.protocol, rows["asked_at"]),
        None if more is None else study.control(more),
        all_features(setting) if study.protocol == "paper" and task.is_at_asking else None,
    )
    return trial, keys | counts


def _run(folder: Folder, trials: list[Trial], processes: int) -> list[Outcome]:
    outcomes, said = [], time.monotonic()
    for outcome in run_trials(trials, processes):
        outcomes.append(outcome)
        if time.monotonic() - said > _PROGRESS_SECONDS:
            folder.say(f"  {len(outcomes)} of {sum(len(t.folds) for t in trials)} folds")
            said = time.monotonic()
    return outcomes


def _workers(models: Mapping[str, Recipe], trials: list[Trial], sites: int) -> int:
    work = sum(len(fold.train) * len(trial.models) for trial in trials for fold in trial.folds)
    # A user's estimator stays in this process: it may hold anything, or have workers of its own.
    if any(recipe.is_custom for recipe in models.values()):
        return 1
    return workers.count_for(work * sites)


def _listed(value: Any) -> list[Any]:
    """A list of what was given as None, one item or several. A (name, estimator) pair is one."""
    is_pair = isinstance(value, tuple) and len(value) == 2 and hasattr(value[1], "fit")
    if isinstance(value, list | tuple) and not (is_pair and isinstance(value[0], str)):
        return list(value)
    return [] if value is None else [value]
