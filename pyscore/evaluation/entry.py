"""Making, repeating and reading a run, whatever its protocol."""

from functools import partial
from typing import Any

from pyscore.evaluation import repeating, replaying, runs
from pyscore.evaluation.evaluate import evaluate, listed
from pyscore.evaluation.experiment import Experiment, Names
from pyscore.learning.evaluation import caveats
from pyscore.learning.evaluation.replay import Replay
from pyscore.registry.registry import Registry
from pyscore.warehouse.folder import Folder
from pyscore.warehouse.sites import chosen_sites


def make(folder: Folder, experiment: Experiment, models: Any) -> Any:
    if experiment.study.protocol == "replay":
        return replaying.run(folder, experiment, listed(models))
    return evaluate(folder, experiment, models)


def repeat(registry: Registry, record: repeating.Record, name: str | None, models: Any) -> Any:
    made = repeating.repeat(registry, record, name, listed(models), partial(make, registry.folder))
    run, protocol = made.runs[["run", "protocol"]].iloc[-1]
    return made if protocol.endswith("-shuffled") else _load(registry.folder, run, protocol)


def saved(
    folder: Folder,
    run: str | None,
    protocol: str | None,
    target: str | None = None,
    site: Names = None,
    models: Names = None,
) -> Any:
    found = _load(folder, run, protocol, target, site, models)
    for warning in caveats.of_runs(found.runs):
        folder.say(warning)
    if isinstance(found, Replay):
        replaying.warn_if_quiet(folder, found)
    return found


def _load(
    folder: Folder,
    run: str | None,
    protocol: str | None,
    target: str | None = None,
    site: Names = None,
    models: Names = None,
) -> Any:
    with folder.connect() as connection:
        # A named run outlives its sites.
        sites = listed(site) if run or not site else chosen_sites(connection, site)
        found = runs.find(connection, run, protocol, target, sites, listed(models))
        if found[0]["protocol"] == "replay":
            return Replay.of(*(runs.read(connection, found, name) for name in ("runs", "replay")))
        return runs.load(connection, found, listed(models))
