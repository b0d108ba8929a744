"""Giving a fetched site its two models, and training them again as labels come."""

from dataclasses import replace

from pyscore.api import notes
from pyscore.errors import TooFewPositives
from pyscore.learning.catalog import DEFAULT_MODEL, QUEUE_MODEL, recipe_of
from pyscore.learning.thresholds import Goal
from pyscore.registry import model_files, saved_models
from pyscore.registry.registry import Registry
from pyscore.registry.saved_models import SavedModel
from pyscore.tasks.material import Material
from pyscore.tasks.subsets import Subset
from pyscore.tasks.targets import Target
from pyscore.tasks.task import MAX_TRAINING_ROWS
from pyscore.training.fitting import Training, fit
from pyscore.warehouse.connection import Connection

MODELS = (DEFAULT_MODEL, QUEUE_MODEL)

# Enough new labels are a tenth of those that a model learned from, within these bounds.
_FEWEST, _MOST = 20, 500

_OUTCOMES = """
select count(*) filter (is_fit_for_low_quality) + count(*) filter (is_fit_for_deleted)
from question_labels
where site = ?
"""


def start(registry: Registry, site: str) -> None:
    """Train those that the site lacks. They start from shipped weights, so they need no label."""
    with registry.folder.connect() as connection:
        names = {saved.model for saved in saved_models.read(connection) if saved.site == site}
    for name in MODELS:
        if name not in names:
            _train(registry, site, name, None)


def keep_up(registry: Registry, site: str) -> None:
    """Train again each of them for which enough new labels have come."""
    file = registry.folder.path / ".api-labels"
    counted = notes.read(file)
    with registry.folder.connect() as connection:
        [(outcomes,)] = connection.execute(_OUTCOMES, [site]).fetchall()
        # A model's own labels take a while to read, so they are counted only when some have come.
        if site in counted and abs(outcomes - counted[site]) < _FEWEST // 2:
            return
        due = [
            saved
            for saved in saved_models.read(connection)
            if saved.site == site and saved.model in MODELS and saved.is_stale
            if _new_labels(connection, saved) >= min(max(saved.training_rows / 10, _FEWEST), _MOST)
        ]
    for saved in due:
        _train(registry, site, saved.model, saved)
    notes.write(file, counted | {site: outcomes})


def _new_labels(connection: Connection, saved: SavedModel) -> int:
    condition = Subset.of(saved.row_condition, None).condition(connection)
    task, target = saved.task, Target(saved.target)
    rows = task.labelled(connection, saved.site, target, MAX_TRAINING_ROWS, condition)
    # Where the rows are a sample, their number does not grow.
    later = task.outcomes(rows[rows["asked_at"] > saved.last_asked_at])
    return max(len(task.outcomes(rows)) - saved.training_rows, len(later))


def _train(registry: Registry, site: str, name: str, old: SavedModel | None) -> None:
    """With the settings of `old`, if there is one. The site's current model stays so."""
    folder = registry.folder
    with saved_models.changing(folder, site) as (reader, writer, _):
        subset = Subset.of(old.row_condition, old.left_out) if old else Subset()
        material = Material.check(reader, subset, allow_leak=bool(old and old.leaks))
        training = Training(name, recipe_of(name), None, Goal(), 0, material)
        if old:
            seed = model_files.seed_of(folder.models / old.file)
            goal = Goal.parse(old.goal)
            training = replace(training, target=Target(old.target), goal=goal, seed=seed)
        try:
            new = fit(registry, reader, site, training)
        except TooFewPositives as reason:
            folder.say(f"{site}: {name} was not trained: {reason}.")
            return
        if old:
            new = replace(new, is_current=old.is_current, is_default_target=old.is_default_target)
        elif any(each.site == site and each.is_current for each in saved_models.read(writer)):
            new = replace(new, is_current=False)
        saved_models.record(writer, new)
