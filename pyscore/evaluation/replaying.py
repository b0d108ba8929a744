"""Replaying the queue on the warehouse's rows."""

import joblib
import pandas as pd

from pyscore.errors import PyscoreError, TooFewPositives
from pyscore.evaluation import records, stored, workers
from pyscore.evaluation.experiment import Datasets, Experiment
from pyscore.learning.catalog import QUEUE_MODEL, recipe_of
from pyscore.learning.evaluation import KEYS, replay
from pyscore.learning.evaluation.replay import Replay
from pyscore.learning.evaluation.trials import Row
from pyscore.tasks import TASKS
from pyscore.tasks.triage import MAX_QUESTIONS, Triage
from pyscore.warehouse import frames
from pyscore.warehouse.connection import Connection
from pyscore.warehouse.folder import Folder
from pyscore.warehouse.sites import reading


def run(folder: Folder, experiment: Experiment, models: list[object]) -> Replay:
    if models not in ([], [QUEUE_MODEL]):
        raise PyscoreError(f"A replay always compares {', '.join(replay.POLICIES)}. Drop --model.")
    with reading(folder) as connection:
        datasets = Datasets(folder, connection, experiment)
    with folder.changing():
        stored.prepare(folder)
        found = [each for site in datasets.sites if (each := _site(folder, datasets, site))]
        if not found:
            where = experiment.subset.where
            raise TooFewPositives(
                "There is nothing to replay. That takes dated closures, and questions that were "
                "asked over 30 days before the latest snapshot."
                + (f" {datasets.remedy}" if where else "")
            )
        runs, rows = zip(*found, strict=True)
        made = Replay.of(pd.DataFrame(runs), pd.concat(rows))
        stored.save(folder, vars(made))
    warn_if_quiet(folder, made)
    return made


def warn_if_quiet(folder: Folder, made: Replay) -> None:
    if sites := made.quiet_sites:
        folder.say(
            f"{', '.join(sites)}: at this budget every policy shows nearly every question, so "
            "compare them by PR AUC, not by hits."
        )


def _site(folder: Folder, datasets: Datasets, site: str) -> tuple[Row, pd.DataFrame] | None:
    experiment, task, recipe = datasets.experiment, Triage(), recipe_of(QUEUE_MODEL)
    study = experiment.study
    with folder.connect() as connection:
        target, _ = task.choose_target(connection, site, datasets.target)
        assert target is not None
        tested = _candidates(connection, datasets, site)
        if tested.empty:
            folder.say(f"{site} is left out: it has no day with dated outcomes 30 days on.")
            return None
        rows = task.labelled(connection, site, target, study.limit, datasets.material.condition)
        keys = (experiment.run, site, target.name, study.name, *TASKS["triage"].keys.values())
        record = dict(zip(KEYS, keys, strict=True)) | records.describe(
            connection, datasets, site, target, {QUEUE_MODEL: recipe}, [rows]
        )
        stored.refuse_to_displace(connection, record)
        model = recipe.make(datasets.material.setting(connection, site, target, study.seed))
        parts = replay.stretches(tested)
        folder.say(f"{site}: replaying {replay.days_spanned(tested['moment_at']):,} days.")

        def job(part: pd.DataFrame) -> object:
            train = replay.known_before(rows, part["moment_at"].min())
            asked = frames.read_questions(connection, site, part["question_id"].unique().tolist())
            return joblib.delayed(replay.scored)(model, train, part.merge(asked))

        processes = workers.count_for(len(rows) * len(parts) * len(datasets.sites) // 10)
        # Each job holds a copy of its training rows, so none is made before a process is free.
        run_all = joblib.Parallel(processes, max_nbytes=None, pre_dispatch="n_jobs", batch_size=1)
        scored = pd.concat(run_all(map(job, parts)))
    shown = replay.with_shown(scored, study.per_day or 1)
    record["prediction_digests"] = records.digests_of(dict(iter(shown.groupby("policy")["score"])))
    return record, shown.assign(**{key: record[key] for key in KEYS})


def _candidates(connection: Connection, datasets: Datasets, site: str) -> pd.DataFrame:
    """From the first midnight of the newest half, of at most the newest `limit` questions."""
    asked = connection.execute(
        f"""
        select question_id, asked_at from question_labels
        where site = ? and {datasets.material.condition}
        order by asked_at desc, question_id desc
        limit ?
        """,
        [site, min(datasets.experiment.study.limit, MAX_QUESTIONS)],
    ).df()
    middle = asked["asked_at"].median()
    recent = asked[asked["asked_at"] > middle - pd.Timedelta(days=replay.YOUNG_DAYS)]
    found = replay.candidates(Triage().moments(connection, site, recent["question_id"].tolist()))
    return found[found["moment_at"] > middle]
