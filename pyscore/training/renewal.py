"""Training again, after an upgrade, the saved models that no longer load."""

from contextlib import suppress
from dataclasses import replace

from pyscore.errors import PyscoreError
from pyscore.learning.catalog import recipes
from pyscore.learning.thresholds import Goal
from pyscore.registry import model_files, saved_models
from pyscore.registry.lending import lend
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
    # A lent model comes last, when its lender is renewed.
    for old in sorted(models, key=lambda saved: saved.is_lent):
        with suppress(PyscoreError):
            registry.load(old)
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
    if old.model not in recipes():
        raise PyscoreError("it is your own estimator, which may only need `Workspace.trust`")
    with saved_models.changing(registry.folder, old.site) as (reader, writer, _):
        if old.is_lent:
            lend(registry, reader, writer)
        else:
            seed = model_files.seed_of(registry.folder.models / old.file)
            subset = Subset.of(old.row_condition, old.left_out)
            material = Material.check(reader, subset, allow_leak=True)
            training = Training(
                old.model,
                recipes()[old.model],
                Target(old.target),
                Goal.parse(old.goal),
                seed,
                material,
            )
            new = fit(registry, reader, old.site, training)
            new = replace(new, is_current=old.is_current, is_default_target=old.is_default_target)
            saved_models.record(writer, new)
        for saved in saved_models.read(writer) if old.predicted_on_build else []:
            if saved.key == old.key or (old.is_lent and saved.site == old.site and saved.is_lent):
                predictions.write(registry, reader, writer, saved)
