"""Fitting one site's model, and writing its file."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd

from pyscore.errors import TooFewPositives
from pyscore.learning.catalog import Recipe
from pyscore.learning.labels import joined
from pyscore.learning.thresholds import Goal
from pyscore.learning.trained import TrainedModel
from pyscore.learning.verdicts import CHANCE, PROVEN
from pyscore.registry import model_files
from pyscore.registry.registry import Registry
from pyscore.registry.saved_models import SavedModel
from pyscore.tasks import task_of
from pyscore.tasks.embeddings import complete
from pyscore.tasks.material import Material, parameters_of
from pyscore.tasks.targets import Target
from pyscore.tasks.task import MAX_TRAINING_ROWS, MIN_POSITIVES
from pyscore.warehouse.building.models import Built
from pyscore.warehouse.connection import Connection


@dataclass(frozen=True)
class Training:
    """What to train."""

    name: str
    recipe: Recipe
    target: Target | None  # None for each site's default
    goal: Goal
    seed: int
    material: Material


def fit(registry: Registry, connection: Connection, site: str, training: Training) -> SavedModel:
    """The model is not yet recorded in `saved_models`."""
    folder, task = registry.folder, task_of(training.name)
    training.material.check_for(task, training.name)
    target, reason = task.choose_target(connection, site, training.target)
    if target is None and training.recipe.has_weights:
        target, reason = Target("low_quality"), "the site has too few labels to choose by"
    if target is None:
        raise TooFewPositives(reason.rstrip("."))
    saved = _fit(registry, connection, site, training, target, reason.rstrip("."))
    if saved.verdict == CHANCE and training.recipe.has_weights and not training.target:
        for other in (Target(name) for name in task.fallback_targets if name != target.name):
            with suppress(TooFewPositives):
                why = f"the model for {target} is at chance"
                tried = _fit(registry, connection, site, training, other, why, needs_labels=True)
                if tried.verdict == PROVEN:
                    saved = tried
                    break
    if training.recipe.has_weights:
        folder.say(f"{site}: {saved.model} for {saved.target} is {saved.verdict_in_words}.")
    if saved.verdict == CHANCE and training.recipe.has_weights:
        folder.say(f"{site}: it flags nothing but junk.")
    elif not saved.is_goal_met:
        folder.say(_shortfall(saved))
    return saved


def _fit(
    registry: Registry,
    connection: Connection,
    site: str,
    training: Training,
    target: Target,
    reason: str,
    *,
    needs_labels: bool = False,
) -> SavedModel:
    folder, name, task = registry.folder, training.name, task_of(training.name)
    material, source = training.material, Built(connection).source_of(site, target.name)
    setting = material.setting(connection, site, target, training.seed)
    weights = setting.weights if training.recipe.has_weights else None
    choice = (connection, site, target, MAX_TRAINING_ROWS, material.condition)
    rows = task.labelled(*choice)
    if shortage := _shortage(task.outcomes(rows), target.name, material.subset.where):
        can_start = weights and target.name in task.shipped_targets and not material.subset.where
        if needs_labels or not can_start:
            raise TooFewPositives(shortage)
        if (rows := task.every_row(*choice)).empty:
            raise TooFewPositives("it has no usable question")
        reason = "it has few labels, so the shipped weights decide most"
    folder.say(f"{site}: training {name} for {target} ({reason}).")
    more = task.training_only(connection, site, material.condition)
    rows = complete(folder, joined(rows, more), name)
    model, outcomes = (
        TrainedModel.fit(training.recipe, setting, rows, training.goal),
        task.outcomes(rows),
    )
    is_tested = model.estimator.held_out_[0].dtype == bool if weights else True
    sample = task.sample(connection, site, rows)
    facts = {
        "model": name,
        "target": target.name,
        "row_condition": material.subset.where,
        "left_out": list(material.left_out),
        "leaks": list(material.leaks),
        "trained_on": site,
        "goal": str(training.goal),
        "threshold": model.point.threshold,
        "verdict": model.verdict,
        "weights": weights,
        "training_rows": len(outcomes),
        "positives": int(outcomes.sum()),
        "first_asked_at": rows["asked_at"].min().to_pydatetime(),
        "last_asked_at": rows["asked_at"].max().to_pydatetime(),
    }
    facts["model_version"] = _version(model, facts, sample)
    facts["trained_at"] = datetime.now(UTC).replace(tzinfo=None)
    card = facts | {
        "seed": training.seed,
        "features": list(model.typical),
        "parameters": parameters_of(model.estimator),
        "held_out": asdict(model.point),
    }
    pack = registry.pack_custom if training.recipe.is_custom else model_files.pack
    return SavedModel(
        **facts,
        site=site,
        file=model_files.write(folder.models, site, f"{name}-{target}", pack(model, card, sample)),
        is_current=task.is_at_asking,
        is_default_target=training.target is None,
        odds_shift=0.0,
        is_goal_met=model.point.is_goal_met,
        held_out_precision=model.point.precision if is_tested else None,
        held_out_recall=model.point.recall if is_tested else None,
        held_out_flagged_share=model.point.flagged_share,
        trained_on_build=source,
        setup=material.setup(name, training.recipe.make(setting), target, source),
    )


def _shortage(labels: pd.Series, target: str, where: str | None) -> str | None:
    """In words, if there are too few of either outcome."""
    positives, outcome = int(labels.sum()), target.replace("_", " ")
    if labels.empty and where:
        return f"no usable question that matches --where is known to be {outcome} or not"
    if labels.empty:
        needed = "a later whole dump" if target == "deleted" else "a source that gives it"
        return f"no usable question is known to be {outcome} or not, which takes {needed}"
    if min(positives, len(labels) - positives) < MIN_POSITIVES:
        matching = " that match --where" if where else ""
        return (
            f"{positives:,} of its {len(labels):,} usable questions{matching} are {outcome}, "
            f"and training needs {MIN_POSITIVES} that are and {MIN_POSITIVES} that are not"
        )
    return None


def _version(model: TrainedModel, facts: dict[str, Any], rows: pd.DataFrame) -> str:
    """A digest of what the model is and does, so that the same input gives the same version."""
    digest = hashlib.sha256(json.dumps(facts, default=str).encode())
    for ids in model.training_ids.values():
        digest.update(ids.tobytes())
    digest.update(np.round(model.estimator.predict_proba(rows), 9).tobytes())
    return digest.hexdigest()[:12]


def _shortfall(saved: SavedModel) -> str:
    if saved.held_out_recall is None:
        offer = "the site has too few labels to tell"
    elif saved.held_out_precision is None:
        offer = "even the highest probability is shared by more questions, so none is flagged"
    else:
        offer = (
            f"the best on offer is precision {saved.held_out_precision:.2f} at recall "
            f"{saved.held_out_recall:.2f}, which is used"
        )
    return f"{saved.site}: the goal of {saved.goal} is unreachable out of sample; {offer}."
