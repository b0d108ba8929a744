"""What follows the build in the main job."""

from contextlib import suppress

from pyscore.errors import TooFewPositives
from pyscore.evaluation import workers
from pyscore.evaluation.evaluate import evaluate
from pyscore.evaluation.experiment import Experiment
from pyscore.learning.catalog import BASELINES, DEFAULT_MODEL, QUEUE_MODEL
from pyscore.learning.evaluation.study import Study
from pyscore.learning.sense import language
from pyscore.registry.registry import Registry
from pyscore.reporting import state
from pyscore.reporting.report.gathering import write_report
from pyscore.reporting.status import Status
from pyscore.review import queue
from pyscore.scoring.predictions import predict
from pyscore.tasks import task_of
from pyscore.training.train import train

RISKIEST = 5
# The baselines' forests would otherwise take most of a run's time.
EVALUATED_ROWS = 10_000
EMBEDDED_ROWS = 100_000  # about ten minutes on two cores


def prepare() -> None:
    workers.start()
    language.identifier()


def learn_and_report(registry: Registry, model: str | None, target: str | None) -> Status:
    folder, riskiest = registry.folder, []
    if _train(registry, model, target):
        predict(registry)
        _evaluate(registry, model, target)
        shown = model if model and not task_of(model).is_at_asking else None
        top = queue.frame(folder, queue.Filters(model=shown, limit=RISKIEST))
        top = top[["site", "question_id", "probability", "title"]].fillna({"title": ""})
        riskiest = top.to_dict("records")
    report = write_report(registry)
    status = state.status(folder)
    status.riskiest = riskiest
    if status.quality and any(m["training_rows"] > EVALUATED_ROWS for m in status.models):
        status.notes.append(
            f"Quality is from the newest {EVALUATED_ROWS:,} questions of each site, which "
            "understates it. `pyscore evaluate` takes more."
        )
    if small := _worth_embedding(registry):
        status.notes.append(
            f"{', '.join(small)}: small enough for `pyscore train --model semantic`, which also "
            "reads what a question means, and usually ranks a little better. "
            "It downloads 23 MB once."
        )
    status.notes.append(f"The report is {report}")
    return status


def _train(registry: Registry, model: str | None, target: str | None) -> bool:
    """Whether any model came of it."""
    trained = []
    for name, asked in {QUEUE_MODEL: None, model: target}.items():
        try:
            trained.append(train(registry, name, asked))
        except TooFewPositives as reason:
            registry.folder.say(str(reason))
    return bool(trained)


def _evaluate(registry: Registry, model: str | None, target: str | None) -> None:
    """Where the model learned from labels, and has no figures of its own yet."""
    query = """
        select distinct site from saved_models
        anti join (from model_evaluations where protocol = 'rolling') using (site, model, target)
        where model = ? and held_out_recall is not null
    """
    with registry.folder.connect() as connection:
        sites = [site for (site,) in connection.execute(query, [model or DEFAULT_MODEL]).fetchall()]
    if sites and model != QUEUE_MODEL:
        experiment = Experiment(Study(max_rows=EVALUATED_ROWS), target, sites, is_routine=True)
        with suppress(TooFewPositives):
            evaluate(registry.folder, experiment, model and [model, *BASELINES])


def _worth_embedding(registry: Registry) -> list[str]:
    query = """
        select site from question_text
        anti join (from saved_models where model = 'semantic') using (site)
        semi join (from snapshots where not is_synthetic) using (site)
        group by site
        having count(*) <= ? and count(body) > count(*) / 2
        order by site
    """
    with registry.folder.connect() as connection:
        return [site for (site,) in connection.execute(query, [EMBEDDED_ROWS]).fetchall()]
