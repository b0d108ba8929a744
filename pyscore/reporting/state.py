"""What a workspace holds and what to do next, read quickly: nothing here imports pandas."""

import os
import shlex
from pathlib import Path
from typing import Any

from pyscore.dumps.snapshots import stored
from pyscore.learning.catalog import QUEUE_MODEL
from pyscore.loading.build import pending
from pyscore.registry import saved_models
from pyscore.registry.saved_models import SavedModel
from pyscore.reporting.status import Rows, Status
from pyscore.warehouse.archive.records import has_held_real_data
from pyscore.warehouse.building.models import Built
from pyscore.warehouse.connection import Connection, has_table
from pyscore.warehouse.folder import Folder, locate

LEAKING = "the model reads {}, which may leak the future, so its figures may flatter it."

_SNAPSHOTS = """
select
    site,
    snapshot_date,
    concat_ws(
        ', ',
        if(is_whole, 'whole', 'partial'),
        if(is_synthetic, 'synthetic', null),
        if(is_undated, 'undated', null),
        if(is_copy, 'a copy that proves nothing', null),
        'cut: ' || nullif(array_to_string(cut_tables, ' '), '')
    ) as kind,
    posts_rows as posts,
    len(tables) as tables
from staging.stg_snapshots
order by site, snapshot_date
"""

# An outcome that no source supplies is NULL, not 0.
_LABEL_COUNTS = """
select
    site,
    count(*) as questions,
    sum(is_deleted::integer) as deleted,
    sum(is_closed::integer) as closed,
    sum(is_low_quality::integer) as low_quality
from question_labels
group by site
order by site
"""

# An evaluation's flags are those of the best F1, and say nothing of another goal.
_QUALITY = """
select
    site, model, target, test_rows as questions, base_rate,
    if(goal = 'best F1' and is_goal_met, "precision", null) as "precision",
    if(goal = 'best F1' and is_goal_met, recall, null) as recall,
    pr_auc, roc_auc,
    printf('%.2f to %.2f', roc_auc_low, roc_auc_high) as "95% interval"
from saved_models
inner join model_evaluations using (site, model, target)
inner join evaluation_results using (run, site, model, target, protocol)
where is_current and protocol = 'rolling'
order by site
"""

_FALSE_ALARMS = """
select
    site,
    max(false_alarm_rate) filter (askers = 'newcomers' and not is_without_asker) as newcomers,
    max(false_alarm_rate) filter (askers = 'others' and not is_without_asker) as others
from saved_models
inner join model_evaluations using (site, model, target)
inner join evaluation_groups using (run, site, model, target, protocol)
where is_current and goal = 'best F1' and is_goal_met
group by site
having newcomers is not null and others is not null
order by site
"""

_EDITED_TEXT = """
select site, avg((text_source = 'first_seen')::integer) as share
from question_text
group by site
having share > 0
order by site
"""


def status(folder: Folder) -> Status:
    status = Status(folder.path)
    if not folder.warehouse.exists():
        status.notes.append("There is no warehouse yet.")
        steps = {"run PATH": "load a dump, train and predict"}
        if has_dumps(folder):
            steps = {"run": "load what is in dumps/, train and predict"}
    else:
        with folder.connect() as connection:
            steps = _describe(folder, connection, status)
    is_default = folder.path == locate()
    option = "" if is_default else f" -w {shlex.quote(_shortest(folder.path))}"
    status.next_steps = {f"pyscore {command}{option}": what for command, what in steps.items()}
    return status


def has_dumps(folder: Folder) -> bool:
    if stored(folder.dumps) or not folder.warehouse.exists():
        return bool(stored(folder.dumps))
    with folder.connect() as connection:
        return has_held_real_data(connection)


def edited_text_shares(connection: Connection) -> dict[str, float]:
    """For the sites that have any, the share of questions whose text may be post-edit."""
    return {row["site"]: row["share"] for row in _rows(connection, "question_text", _EDITED_TEXT)}


def _describe(folder: Folder, connection: Connection, status: Status) -> dict[str, str]:
    """Fill in `status` from the warehouse, and give the next steps."""
    status.snapshots = _rows(connection, "snapshots", _SNAPSHOTS)
    status.labels = _rows(connection, "question_labels", _LABEL_COUNTS)
    status.quality = _rows(connection, "model_evaluations evaluation_runs", _QUALITY)
    models = saved_models.read(connection)
    status.models = [_model_row(model) for model in models]
    if any("synthetic" in snapshot["kind"] for snapshot in status.snapshots):
        status.notes.append("This site is synthetic: its figures say nothing of real sites.")
    for site, share in edited_text_shares(connection).items():
        status.notes.append(
            f"{site}: {share:.0%} of the questions have no history, so their text may include "
            "later edits (post-edit text)."
        )

    for row in _rows(connection, "model_evaluations evaluation_runs", _FALSE_ALARMS):
        status.notes.append(
            f"{row['site']}: the model flagged {row['newcomers']:.0%} of newcomers' good "
            f"questions, and {row['others']:.0%} of other people's. "
            "`pyscore train --without asker` hides who asks."
        )
    status.notes += saved_models.verdicts(models)
    for model in (each for each in models if each.is_current and each.leaks):
        status.notes.append(f"{model.site}: {LEAKING.format(', '.join(model.leaks or ()))}")
    for model in (each for each in models if each.is_current and each.row_condition):
        status.notes.append(f"{model.site}: the model learned only where {model.row_condition}.")
    measured = {row["site"] for row in status.quality}
    if untested := [
        m.site
        for m in models
        if m.is_current and m.site not in measured and m.held_out_recall is not None
    ]:
        status.notes.append(
            f"{', '.join(untested)}: no evaluation has the model's data, features and settings. "
            "`pyscore evaluate`, with the options that trained it, makes one."
        )

    plan = pending(folder)
    status.notes += plan.notices
    if behind := {*Built(connection).sites_behind(), *(a.snapshot.site for a in plan.arrivals)}:
        status.notes.append(
            f"The labels and features of {', '.join(sorted(behind))} are stale: the snapshots "
            "or the SQL have changed."
        )
        return {"build": "bring the tables up to date", "run": "and train and predict too"}
    if not status.snapshots:
        return {"run PATH": "load a dump, train and predict"}
    trained = {model.site for model in models if model.is_current}
    is_untrained = any(row["site"] not in trained for row in status.labels)
    if is_untrained or any(model.is_stale for model in models if model.is_current):
        return {"train": "fit a model to the latest tables", "predict": "write predictions"}
    if any(model.has_stale_predictions for model in models):
        return {"predict": "write predictions"}
    if trained - {m.site for m in models if m.model == QUEUE_MODEL and not m.is_stale}:
        steps = {"train --model triage": "fit the model of the risk now", "predict": "apply it"}
    else:
        steps = {"evaluate --protocol replay": "whether the queue beats sorting"}
    steps = {
        "queue": "the open questions by risk, with reasons",
        **steps,
        "evaluate --protocol paper": "the DelPredictor paper's tables",
    }
    return (steps if trained else {}) | {
        "query 'from question_features limit 5'": "any SQL, or a named analysis",
        "run PATH": "add a dump; a later snapshot reveals deletions",
    }


def _model_row(model: SavedModel) -> dict[str, Any]:
    remarks = {
        "current": model.is_current,
        "stale": model.is_stale,
        "predictions stale": model.has_stale_predictions,
    }
    shown = ("site", "model", "target", "training_rows", "positives", "threshold", "verdict")
    state = ", ".join(remark for remark, holds in remarks.items() if holds)
    return {name: getattr(model, name) for name in shown} | {"state": state}


def _shortest(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)


def _rows(connection: Connection, tables: str, sql: str) -> Rows:
    is_there = all(has_table(connection, name) for name in tables.split())
    return connection.sql(sql).to_dicts() if is_there else []
