"""Fitting one site's model, and writing its file."""

import hashlib
import json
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
    folder, name, task = registry.folder, training.name, task_of(training.name)
    target, reason = task.choose_target(connection, site, training.target)
    if target is None:
        raise TooFewPositives(reason.rstrip("."))
    material = training.material
    material.check_for(task, name)
    rows = task.labelled(connection, site, target, MAX_TRAINING_ROWS, material.condition)
    _require_both_classes(rows["label"], target.name)
    folder.say(f"{site}: the target is {target} ({reason.rstrip('.')}).")
    folder.say(f"{site}: training {name}.")
    more = task.training_only(connection, site, material.condition)
    rows = complete(folder, joined(rows, more), name)
    setting, source = (
        material.setting(site, training.seed),
        Built(connection).source_of(site, target.name),
    )
    model = TrainedModel.fit(training.recipe, setting, rows, training.goal)
    facts = {
        "model": name,
        "target": target.name,
        "row_condition": material.subset.where,
        "left_out": list(material.left_out),
        "leaks": list(material.leaks),
        "trained_on": site,
        "goal": str(training.goal),
        "threshold": model.point.threshold,
        "training_rows": len(rows),
        "positives": int(rows["label"].sum()),
        "first_asked_at": rows["asked_at"].min().to_pydatetime(),
        "last_asked_at": rows["asked_at"].max().to_pydatetime(),
    }
    facts["model_version"] = _version(model, facts, rows)
    facts["trained_at"] = datetime.now(UTC).replace(tzinfo=None)
    card = facts | {
        "seed": training.seed,
        "features": list(model.typical),
        "parameters": parameters_of(model.estimator),
        "held_out": asdict(model.point),
    }
    pack = registry.pack_custom if training.recipe.is_custom else model_files.pack
    saved = SavedModel(
        **facts,
        site=site,
        file=model_files.write(folder.models, site, f"{name}-{target}", pack(model, card, rows)),
        is_current=task.is_at_asking,
        is_default_target=training.target is None,
        odds_shift=0.0,
        is_goal_met=model.point.is_goal_met,
        held_out_precision=model.point.precision,
        held_out_recall=model.point.recall,
        held_out_flagged_share=model.point.flagged_share,
        trained_on_build=source,
        setup=material.setup(name, training.recipe.make(setting), target, source),
    )
    if not saved.is_goal_met:
        folder.say(_shortfall(saved))
    return saved


def _require_both_classes(labels: pd.Series, target: str) -> None:
    positives, outcome = int(labels.sum()), target.replace("_", " ")
    if labels.empty:
        needed = "a later whole dump" if target == "deleted" else "a source that gives it"
        raise TooFewPositives(
            f"no usable question is known to be {outcome} or not, which takes {needed}"
        )
    if min(positives, len(labels) - positives) < MIN_POSITIVES:
        raise TooFewPositives(
            f"{positives:,} of its {len(labels):,} usable questions are {outcome}, "
            f"and training needs {MIN_POSITIVES} that are and {MIN_POSITIVES} that are not"
        )


def _version(model: TrainedModel, facts: dict[str, Any], rows: pd.DataFrame) -> str:
    """A digest of what the model is and does, so that the same input gives the same version."""
    digest = hashlib.sha256(json.dumps(facts, default=str).encode())
    for ids in model.training_ids.values():
        digest.update(ids.tobytes())
    digest.update(np.round(model.estimator.predict_proba(rows.tail(100)), 9).tobytes())
    return digest.hexdigest()[:12]


def _shortfall(saved: SavedModel) -> str:
    if saved.held_out_precision is None:
        offer = "even the highest probability is shared by more questions, so none is flagged"
    else:
        offer = (
            f"the best on offer is precision {saved.held_out_precision:.2f} at recall "
            f"{saved.held_out_recall:.2f}, which is used"
        )
    return f"{saved.site}: the goal of {saved.goal} is unreachable out of sample; {offer}."
