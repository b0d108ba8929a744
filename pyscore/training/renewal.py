"""Training again, after an upgrade, the saved models that no longer load."""

from contextlib import suppress
from dataclasses import replace
from inspect import signature

from sklearn.base import BaseEstimator

from pyscore.errors import PyscoreError
from pyscore.learning.catalog import DEFAULT_MODEL, Recipe, recipes
from pyscore.learning.own import named_recipe
from pyscore.learning.thresholds import Goal
from pyscore.registry import model_files, saved_models
from pyscore.registry.registry import Registry
from pyscore.registry.saved_models import SavedModel
from pyscore.scoring import predictions
from pyscore.tasks.material import Material
from pyscore.tasks.subsets import Subset
from pyscore.tasks.targets import Target
from pyscore.training.fitting import Training, fit


def renew_models(registry: Registry) -> None:
    """Never fails: a model that cannot be renewed is left as it is, with a message."""
    with registry.folder.connect() as connection:
        models = saved_models.read(connection)
    for old in models:
        with suppress(PyscoreError):
            if old.trained_on == old.site and registry.load(old):
                continue
        try:
            _renew(registry, old)
        except Exception as error:
            registry.folder.say(
                f"{old.site}: the saved model {old.model} does not load, and was not trained "
                f"again: {str(error).rstrip('.')}. Train it again, or drop it with "
                "`pyscore forget`."
            )


def _renew(registry: Registry, old: SavedModel) -> None:
    """A model that was lent by another site gives way to the shipped weights."""
    is_lent = old.trained_on != old.site
    name, target = (DEFAULT_MODEL, None) if is_lent else (old.model, Target(old.target))
    recipe = recipes().get(name) or _own_recipe(registry, old)
    with saved_models.changing(registry.folder, old.site) as (reader, writer, _):
        seed = model_files.seed_of(registry.folder.models / old.file)
        material = Material.check(
            reader, Subset.of(old.row_condition, old.left_out), allow_leak=True
        )
        training = Training(name, recipe, target, Goal.parse(old.goal), seed, material)
        new = fit(registry, reader, old.site, training)
        new = replace(new, is_current=old.is_current, is_default_target=old.is_default_target)
        if new.key != old.key:
            saved_models.delete(writer, old)
        saved_models.record(writer, new)
        if old.predicted_on_build:
            predictions.write(registry, reader, writer, new)


def _own_recipe(registry: Registry, old: SavedModel) -> Recipe:
    path = registry.folder.models / old.file
    try:
        wrapper = model_files.read(path, registry.trusted, is_fitted=False).estimator
    except PyscoreError:
        reason = "it is your own estimator, which may only need `Workspace.trust`"
        raise PyscoreError(reason) from None
    _add_new_parameters(wrapper.estimator)
    return named_recipe((old.model, wrapper.estimator))[1]


def _add_new_parameters(part: object) -> None:
    """Those that scikit-learn has added since the saving get their defaults."""
    if isinstance(part, BaseEstimator):
        for name, parameter in signature(type(part)).parameters.items():
            _add_new_parameters(vars(part).setdefault(name, parameter.default))
    elif isinstance(part, list | tuple | dict):
        for each in part.values() if isinstance(part, dict) else part:
            _add_new_parameters(each)
