"""Training a model for each site, and forgetting one."""

import pandas as pd

from pyscore.errors import PyscoreError, TooFewPositives
from pyscore.learning.catalog import DEFAULT_MODEL, Model
from pyscore.learning.own import named_recipe
from pyscore.learning.thresholds import Goal
from pyscore.registry import saved_models
from pyscore.registry.lending import lend
from pyscore.registry.registry import Registry
from pyscore.tasks import targets
from pyscore.tasks.material import Material
from pyscore.tasks.subsets import Subset
from pyscore.training.fitting import Training, fit


def train(
    registry: Registry,
    model: "Model | None",
    given: targets.Given,
    site: str | None,
    goal: Goal,
    seed: int,
    subset: Subset | None = None,
    allow_leak: bool = False,
) -> pd.DataFrame:
    name, recipe = named_recipe(DEFAULT_MODEL if model is None else model)
    trained, thin = [], {}
    with saved_models.changing(registry.folder, site) as (reader, writer, sites):
        target = targets.resolve(reader, given, sites)
        material = Material.check(reader, subset or Subset(), allow_leak=allow_leak)
        training = Training(name, recipe, target, goal, seed, material)
        for each in sites:
            try:
                trained.append(fit(registry, reader, each, training))
            except TooFewPositives as reason:
                thin[each] = f"{each}: {reason}."
        if not trained:
            raise TooFewPositives(
                "\n".join(["There is too little to learn from.", *thin.values()])
                + "\nAdd a later snapshot or a larger site, or try another --target."
            )
        for shortage in thin.values():
            registry.folder.say(f"No model for {shortage}")
        for old in saved_models.read(writer):
            is_asked_for = old.target == target.name if target else old.is_default_target
            if old.site in thin and old.model == training.name and is_asked_for:
                saved_models.delete(writer, old)
        for saved in trained:
            saved_models.record(writer, saved)
        lend(registry, reader, writer, thin if trained[0].is_current else ())
    return pd.DataFrame(trained).drop(columns=["predicted_on_build", "has_stale_predictions"])


def forget(registry: Registry, model: str, site: str | None, target: str | None) -> None:
    with saved_models.changing(registry.folder, site) as (reader, writer, sites):
        models = saved_models.read(writer)
        files = {
            saved.file
            for saved in models
            if saved.model == model and saved.trained_on in sites and target in (None, saved.target)
        }
        if not files:
            raise PyscoreError(f"There is no such saved model {model!r}. See `pyscore status`.")
        served = {saved.site for saved in models if saved.is_current and saved.file not in files}
        for saved in sorted(models, key=lambda saved: saved.trained_at):
            if saved.file in files:
                saved_models.delete(writer, saved)
            elif saved.site not in served and saved.task.is_at_asking:
                saved_models.make_current(writer, saved)
        lend(registry, reader, writer)
