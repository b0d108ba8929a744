"""Gathers what the report shows, and writes its file."""

from pathlib import Path

import pandas as pd

from pyscore.errors import PyscoreError
from pyscore.learning.evaluation import curves
from pyscore.querying.output import replacing
from pyscore.registry import saved_models
from pyscore.registry.registry import Registry
from pyscore.registry.saved_models import SavedModel
from pyscore.reporting import state
from pyscore.reporting.report import figures, outcomes, page, queues
from pyscore.reporting.report.content import Row, Site, Study
from pyscore.review import ranking
from pyscore.tasks import TASKS, Task
from pyscore.warehouse.connection import Connection
from pyscore.warehouse.sites import chosen_sites, reading

CURVES = 5  # the most models drawn in one chart
WEIGHTS = 14  # bars in one chart


def write_report(
    registry: Registry, site: str | None = None, output: str | Path | None = None
) -> Path:
    folder = registry.folder
    with reading(folder) as connection:
        names, saved = chosen_sites(connection, site), saved_models.read(connection)
        edited = state.edited_text_shares(connection)
        sites = [_site(registry, connection, name, saved, edited.get(name)) for name in names]
        studies = [study for each in sites for study in each.studies.values()]
        queues.fill(connection, [study.queue for study in studies if study.queue])
    if output is None:
        output = folder.path / "reports" / "index.html"
        output.parent.mkdir(exist_ok=True)
    with replacing(folder, output) as path:
        path.write_text(page.render(sites), encoding="utf-8", newline="")
    return Path(output)


def _site(
    registry: Registry,
    connection: Connection,
    name: str,
    saved: list[SavedModel],
    edited: float | None,
) -> Site:
    totals = outcomes.totals(connection, name)
    a_day = outcomes.asked_a_day(connection, name, totals)
    period, timeline = outcomes.timeline(connection, name, totals)
    studies = {
        key: _study(connection, name, task, saved, a_day)
        for key, task in TASKS.items()
        if key != "triage"
    }
    site = Site(
        name=name,
        snapshots=outcomes.snapshots(connection, name),
        totals=totals,
        asked_a_day=a_day,
        period=period,
        timeline=timeline,
        tags=outcomes.by_tag(connection, name),
        edited_share=edited,
        studies=studies,
        replay=figures.replay(connection, name),
    )
    if (model := studies["asking"].model) is None:
        return site
    try:
        studies["asking"].importances = _strongest(registry.load(model).importances())
    except PyscoreError as error:  # as when a user's own estimator is not trusted here
        site.why_no_importances = str(error)
    return site


def _study(
    connection: Connection,
    site: str,
    task: Task,
    saved: list[SavedModel],
    asked_a_day: float | None,
) -> Study:
    """Of the site's current model if that has this task, else of the first by name that has."""
    model = next((each for each in saved if each.site == site and each.task is task), None)
    study = Study(model, figures.evaluation(connection, site, task, model))
    drawn = [row for row in study.results if not row["model"].endswith("flag-all")]
    for result in (drawn or study.results)[:CURVES]:
        name, tested = result["model"], figures.held_out(connection, result)
        study.rocs[name] = curves.roc(tested).to_dict("records")
        study.precisions[name] = curves.precision_recall(tested).to_dict("records")
        study.calibrations[name] = curves.calibration(tested).to_dict("records")
    if study.results:
        a_day = asked_a_day if task.is_at_asking else None
        study.costs = figures.costs(connection, study.results[0], a_day)
        study.groups = figures.groups(connection, study.results[0])
    if ranker := ranking.model_for(saved, site, None) if task.is_at_asking else model:
        study.queue = queues.read(connection, ranker)
    return study


def _strongest(importances: pd.DataFrame) -> list[Row]:
    """Of each kind, those farthest from zero on either side, from the highest weight down."""
    weighty = importances[importances["weight"].abs() > 0]
    by_size = weighty.sort_values("weight", key=abs, ascending=False, kind="stable")
    top = by_size.groupby("kind").head(WEIGHTS)
    return top.sort_values("weight", ascending=False, kind="stable").to_dict("records")
