"""What follows the build in the main job."""

from contextlib import suppress

from pyscore.errors import TooFewPositives
from pyscore.evaluation import workers
from pyscore.evaluation.evaluate import evaluate
from pyscore.evaluation.experiment import Experiment
from pyscore.learning.catalog import BASELINES
from pyscore.learning.evaluation.study import Study
from pyscore.learning.thresholds import Goal
from pyscore.registry.registry import Registry
from pyscore.reporting import state
from pyscore.reporting.report.gathering import write_report
from pyscore.reporting.status import Status
from pyscore.review import queue
from pyscore.scoring.predictions import predict
from pyscore.training.train import train

RISKIEST = 5
# The baselines' forests would otherwise take most of a run's time.
EVALUATED_ROWS = 10_000


def prepare() -> None:
    workers.start()


def learn_and_report(registry: Registry, model: str | None, target: str | None) -> Status:
    folder, riskiest = registry.folder, []
    try:
        train(registry, model, target, None, Goal(), seed=0)
    except TooFewPositives as reason:
        folder.say(str(reason))
    else:
        predict(registry)
        with suppress(TooFewPositives):
            models = model and [model, *BASELINES]
            if sites := _unevaluated(registry):
                study = Study(max_rows=EVALUATED_ROWS)
                evaluate(folder, Experiment(study, target, sites, is_routine=True), models)
        top = queue.frame(folder, queue.Filters(model=model, limit=RISKIEST))
        top = top[["site", "question_id", "probability", "title"]].fillna({"title": ""})
        riskiest = top.to_dict("records")
    report = write_report(registry)
    status = state.status(folder)
    status.riskiest = riskiest
    if status.quality and any(m["training_rows"] > EVALUATED_ROWS for m in status.models):
        status.notes.append(
            f"Quality is from a sample of {EVALUATED_ROWS:,} questions a site, which "
            "understates it. `pyscore evaluate` takes more."
        )
    status.notes.append(f"The report is {report}")
    return status


def _unevaluated(registry: Registry) -> list[str]:
    """The sites whose current model has no figures of its own yet."""
    query = """
        select site from saved_models
        anti join (from model_evaluations where protocol = 'rolling') using (site, model, target)
        where is_current
    """
    with registry.folder.connect() as connection:
        return [site for (site,) in connection.execute(query).fetchall()]
