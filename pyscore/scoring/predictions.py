"""Writing the table `predictions`, for the questions whose features or model have changed."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
from threadpoolctl import threadpool_limits

from pyscore.errors import PyscoreError
from pyscore.learning.stacked.model import CHUNK
from pyscore.learning.thresholds import Goal, within_budget
from pyscore.learning.trained import TrainedModel
from pyscore.registry import saved_models
from pyscore.registry.registry import Registry
from pyscore.registry.saved_models import IS_KEY, SavedModel
from pyscore.tasks.embeddings import complete
from pyscore.warehouse.building.batches import FIRST_SIGHTINGS
from pyscore.warehouse.building.models import (
    Built,
    Progress,
    date_of,
    first_change,
    record_progress,
)
from pyscore.warehouse.connection import Connection

_PROGRESS_ROWS = 100_000
_THREADS = 2  # NumPy and Arrow release Python's lock, but wording the reasons does not
_FLAGS_FOR_BUDGET = 10  # a budget that allows fewer is overspent by luck

_COUNTS = """
select
    site, model, target, count(*) as questions,
    count(*) filter (is_flagged) as flagged, count(*) filter (is_in_sample) as in_sample
from predictions
group by all
order by all
"""


def predict(registry: Registry, site: str | None = None, name: str | None = None) -> pd.DataFrame:
    folder = registry.folder
    with saved_models.changing(folder, site) as (reader, writer, sites):
        models = saved_models.read(writer)
        chosen = [saved for saved in models if saved.site in sites and name in (None, saved.model)]
        if not chosen:
            saved_models.find(models, sites[0], name)  # refuses, and says what to train
        for untrained in sorted(set(sites) - {saved.site for saved in models}):
            folder.say(f"{untrained} has no model, so no predictions. Run `pyscore train`.")
        for saved in chosen:
            try:
                write(registry, reader, writer, saved)
            except PyscoreError as error:
                # A model that was tried once and set aside must not hold up the current one.
                if saved.is_current or name is not None:
                    raise
                writer.execute(f"delete from predictions where {IS_KEY}", saved.key)
                _record_build(writer, saved, None)
                folder.say(f"{error} Or drop it with `pyscore forget`. It has no predictions.")
        return writer.execute(_COUNTS).df()


def write(registry: Registry, reader: Connection, writer: Connection, saved: SavedModel) -> None:
    """Bring one model's predictions up to date, holding two batches at a time."""
    folder, model, site = registry.folder, registry.load(saved), saved.site
    missing = _drop_outdated(writer, saved)
    if not len(missing):
        return
    ending = ", trained before the last build." if saved.is_stale else "."
    folder.say(f"{site}: predicting {saved.target} with {saved.model}{ending}")
    columns, done = writer.table("predictions").columns, 0
    for questions in filter(len, _read_ahead(saved.task.batches(reader, site, missing))):
        model.check_features(questions, site)
        ids = questions["question_id"]
        questions = complete(folder, questions, saved.model)
        with threadpool_limits(1):  # Threads that wait for DuckDB's would take ten times as long.
            judged = _judge(model, questions)
        rows = judged.assign(
            **saved.key,
            model_version=saved.model_version,
            question_id=ids,
            is_in_sample=model.is_in_sample(site, ids) & saved.task.is_ever_in_sample,
        )
        # Not `register`, whose views keep their rows alive until the transaction ends.
        batch = pa.Table.from_pandas(rows[columns], preserve_index=False)
        writer.from_arrow(batch).insert_into("predictions")
        if (done := done + len(rows)) % _PROGRESS_ROWS < len(rows):
            folder.say(f"  {done:,} questions")
    _hold_budget(registry, writer, saved)


def _judge(model: TrainedModel, questions: pd.DataFrame) -> pd.DataFrame:
    """On several threads, if the estimator says that it may be shared."""
    if len(questions) <= CHUNK or not getattr(model.estimator, "is_thread_safe", False):
        return model.judge(questions)
    parts = (questions.iloc[row : row + CHUNK] for row in range(0, len(questions), CHUNK))
    with ThreadPoolExecutor(_THREADS) as pool:
        return pd.concat(pool.map(model.judge, parts))


def _read_ahead(batches: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """DuckDB reads the next batch while the model works on this one."""
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = reader.submit(next, batches, None)
            yield batch


def _hold_budget(registry: Registry, connection: Connection, saved: SavedModel) -> None:
    """Raise the threshold if the questions asked since the training would overspend its budget."""
    goal = Goal.parse(saved.goal)
    if goal.kind != "budget" or not saved.task.is_at_asking:
        return
    later = connection.execute(
        f"""
        select probability from predictions
        inner join question_labels using (site, question_id)
        where {IS_KEY} and asked_at > $trained_until
        """,
        saved.key | {"trained_until": saved.last_asked_at},
    ).fetchnumpy()["probability"]
    if (
        len(later) < _FLAGS_FOR_BUDGET / goal.value
        or np.mean(later >= saved.threshold) <= goal.value
    ):
        return
    raised = saved.key | {"threshold": within_budget(goal.value, later)}
    connection.execute(f"update saved_models set threshold = $threshold where {IS_KEY}", raised)
    connection.execute(
        f"update predictions set is_flagged = is_junk or probability >= $threshold where {IS_KEY}",
        raised,
    )
    registry.folder.say(
        f"{saved.site}: the {len(later):,} questions asked since the training are riskier, so the "
        f"threshold rises from {saved.threshold:.3f} to {raised['threshold']:.3f} to keep "
        f"the {goal}."
    )


def _drop_outdated(connection: Connection, saved: SavedModel) -> np.ndarray:
    """Delete a model's predictions whose features have changed, and give the ids that have none."""
    built, site, task = Built(connection), saved.site, saved.task
    name, goal = f"predictions {saved.model} {saved.target}", _inputs(connection, built, saved)
    since = first_change(built.progress.get(name, {}).get(site), goal)
    redone = task.redone(connection, site, since)
    connection.execute(
        f"""
        delete from predictions
        where {IS_KEY} and question_id not in (
            select question_id from question_labels
            where site = $site
                and ($since = '{date.max}' or first_seen_on < $since and not ({redone}))
        )
        """,
        {**saved.key, "since": since},
    )
    record_progress(connection, name, {site: goal})
    _record_build(connection, saved, built.version_of(site))
    missing = connection.execute(
        f"""
        select question_id from question_labels
        anti join (select question_id from predictions where {IS_KEY}) using (question_id)
        where site = $site and {task.predicted}
        order by question_id
        """,
        saved.key,
    )
    return missing.fetchnumpy()["question_id"]


def _record_build(connection: Connection, saved: SavedModel, version: str | None) -> None:
    connection.execute(
        f"update saved_models set predicted_on_build = $version where {IS_KEY}",
        {**saved.key, "version": version},
    )


def _inputs(connection: Connection, built: Built, saved: SavedModel) -> Progress | None:
    """What a model's predictions come from, snapshot by snapshot."""
    questions = built.questions_of(saved.site)
    if questions is None:
        return None
    snapshots = questions.snapshots
    for name in built.models["question_features"].meta["feature_models"]:
        # A user's own model is built anew each time, and any of its rows may have changed.
        if name in built.models and not built.models[name].grows_by:
            checksums = connection.execute(
                f"""
                select sightings.snapshot_date, bit_xor(hash(own))
                from {built.models[name].relation} as own
                inner join {FIRST_SIGHTINGS} as sightings using (site, question_id)
                where site = ?
                group by all
                """,
                [saved.site],
            )
            by_date = dict(checksums.fetchall())
            snapshots = [f"{each} {by_date.get(date_of(each))}" for each in snapshots]
    code = [questions.code, built.code_of(saved.task.rows_model), saved.model_version]
    return Progress(" ".join(code), snapshots)
