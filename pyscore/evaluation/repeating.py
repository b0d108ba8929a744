"""Making a run again from its record."""

import base64
import json
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

import skops.io

from pyscore.errors import PyscoreError
from pyscore.evaluation import records, run_list, runs
from pyscore.evaluation.experiment import Experiment
from pyscore.learning.catalog import Model
from pyscore.learning.evaluation import KEYS
from pyscore.learning.evaluation.study import Study
from pyscore.learning.evaluation.trials import Row
from pyscore.learning.own import named_recipe
from pyscore.registry import model_files
from pyscore.registry.registry import Registry
from pyscore.tasks.subsets import Subset
from pyscore.tasks.targets import Target

type Record = str | Path | list[Row]

_OF_ONE_CALL = ("target", "models", "max_rows", "own_labels", "features")


def repeat(
    registry: Registry,
    given: Record,
    name: str | None,
    own_models: Sequence[Model],
    evaluate: Callable[[Experiment, list[Model]], Any],
) -> Any:
    """Says whether each site came out alike, and gives the last of the evaluations that it took."""
    folder, known = registry.folder, set(run_list.listing(registry.folder)["run"])
    estimators = {each: recipe.own for each, recipe in map(named_recipe, own_models)}
    try:
        record = _read(registry, given, known)
        run = record[0]["run"]
        name = name or (f"repeat-of-{run}" if run in known or not record[0]["is_named"] else run)
        # The sites of one call are pooled, so they are evaluated together again.
        calls: dict[str, list[Row]] = defaultdict(list)
        for row in record:
            if row["protocol"] == record[0]["protocol"]:
                same = [row[key] for key in _OF_ONE_CALL]
                calls[json.dumps([*same, _train_sites(row)])].append(row)
        work = [
            (_experiment(rows, name), _models(rows[0], estimators, registry.trusted))
            for rows in calls.values()
        ]
    except LookupError, TypeError, ValueError, AttributeError:
        raise PyscoreError(
            f"{given!s:.100} is not a run's record that can be repeated. `pyscore runs RUN` "
            "prints one, and `evaluate --figures` writes one as run.json."
        ) from None
    for (experiment, models), before in zip(work, calls.values(), strict=True):
        made = evaluate(experiment, models)
        again = made.runs.to_dict("records")
        for old in before:
            new = next((row for row in again if all(row[k] == old[k] for k in KEYS[1:])), None)
            folder.say(f"{old['site']}: {_verdict(old, new)}.")
    return made


def _read(registry: Registry, given: Record, known: Collection[str]) -> list[Row]:
    if isinstance(given, list):
        return given
    if isinstance(given, str) and (given in known or not Path(given).expanduser().is_file()):
        return runs.record(registry.folder, given)
    try:
        return list(json.loads(Path(given).expanduser().read_bytes()))
    except OSError as error:
        raise PyscoreError(f"{given} cannot be read: {error.strerror}.") from None


def _train_sites(row: Row) -> list[str] | None:
    return None if row["train_sites"] == [row["site"]] else row["train_sites"]


def _experiment(rows: list[Row], name: str) -> Experiment:
    row = rows[0]
    protocol, *variants = row["protocol"].split("-")
    is_balanced, is_shuffled = "balanced" in variants, "shuffled" in variants
    seeds, labels = row["seeds"], row["own_labels"] and json.dumps(row["own_labels"])
    return Experiment(
        Study(
            protocol,
            is_balanced,
            is_shuffled,
            row["max_rows"],
            seeds[0],
            len(seeds),
            row["per_day"],
        ),
        Target.from_json(row["target"], labels),
        [each["site"] for each in rows],
        Subset(row["row_condition"], tuple(row["left_out"]), tuple(row["features"])),
        _train_sites(row),
        bool(row["leaks"]),
        name,
    )


def _models(row: Row, given: dict[str, Any], trusted: Collection[str]) -> list[Model]:
    def own(name: str) -> Any:
        if name in given:
            return given[name]
        content = base64.b64decode(row["estimators"][name] or "")
        try:
            return skops.io.loads(content, [*model_files.all_trusted(content), *trusted])
        except Exception:  # skops has no one class for a file that it cannot load
            raise PyscoreError(
                f"The model {name} holds code of your own, which a record does not run. From "
                "Python, pass it in `models=`, or pass its classes to `Workspace.trust`."
            ) from None

    return [(name, own(name)) if name in row["estimators"] else name for name in row["models"]]


def _verdict(old: Row, new: Row | None) -> str:
    if new is None:
        return "it has nothing to evaluate here"
    new = records.as_document([new])[0]
    if new["prediction_digests"] == old["prediction_digests"]:
        return "the predictions are the same as in the record"
    causes = {"snapshots": "snapshots", "features": "features", "own_sql": "dbt models"}
    causes |= {"versions": "library versions"}
    if new["features"] == old["features"]:  # Other features would change both of these.
        causes |= {"parameters": "parameters", "fingerprint": "questions, labels or feature values"}
    changed = [what for name, what in causes.items() if new[name] != old[name]]
    return "the predictions differ from the record's" + (
        f", and so do the {', '.join(changed)}" if changed else ""
    )
