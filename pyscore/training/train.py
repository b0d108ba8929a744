"""Training a model for each site."""

from contextlib import suppress

import pandas as pd

from pyscore.errors import TooFewPositives
from pyscore.learning.catalog import DEFAULT_MODEL, Model
from pyscore.learning.evaluation import caveats
from pyscore.learning.own import named_recipe
from pyscore.learning.thresholds import Goal
from pyscore.registry import saved_models
from pyscore.registry.registry import Registry
from pyscore.tasks import DEFAULT_TASK, targets
from pyscore.tasks.edits import warn_if_edited
from pyscore.tasks.material import Material
from pyscore.tasks.subsets import Subset
from pyscore.training.fitting import Training, fit
from pyscore.warehouse.sites import chosen_sites


def train(
    registry: Registry,
    model: Model | None = None,
    given: targets.Given = None,
    site: str | list[str] | None = None,
    goal: Goal | None = None,
    seed: int = 0,
    subset: Subset | None = None,
    allow_leak: bool = False,
) -> pd.DataFrame:
    name, recipe = named_recipe(DEFAULT_MODEL if model is None else model)
    trained, thin = [], {}
    with saved_models.changing(registry.folder, site) as (reader, writer, sites):
        warn_if_edited(registry.folder, reader)
        target = targets.resolve(reader, given, sites)
        material = Material.check(reader, subset or Subset(), allow_leak=allow_leak)
        for warning in caveats.of_leaks(material.leaks):
            registry.folder.say(warning)
        training = Training(name, recipe, target, goal or Goal(), seed, material)
        for each in sites:
            try:
                trained.append(fit(registry, reader, each, training))
            except TooFewPositives as reason:
                thin[each] = f"{each}: {reason}."
        if not trained:
            raise TooFewPositives(
                "\n".join(
                    ["There is too little to learn from.", *thin.values(), material.remedy(target)]
                )
            )
        for shortage in thin.values():
            registry.folder.say(f"No model for {shortage}")
        for old in saved_models.read(writer):
            is_asked_for = old.target == target.name if target else old.is_default_target
            # Too few rows under a condition say nothing against a model of other rows.
            is_outdated = old.site in thin and material.subset.where in (None, old.row_condition)
            if is_outdated and old.model == training.name and is_asked_for:
                saved_models.delete(writer, old)
        for saved in trained:
            saved_models.record(writer, saved)
    return pd.DataFrame(trained).drop(columns=["predicted_on_build", "has_stale_predictions"])


def start_thin_sites(registry: Registry, site: str | None = None) -> None:
    """Where other sites have models, one with too few labels needs no `train` of its own."""
    with registry.folder.connect() as connection:
        served = {saved.site for saved in saved_models.read(connection) if saved.is_current}
        waiting = set(chosen_sites(connection, site)) - served if served else ()
        sites = [each for each in waiting if DEFAULT_TASK.is_thin(connection, each)]
    if sites:
        with suppress(TooFewPositives):
            train(registry, site=sites)
