"""Writing a run to the `evaluation_*` tables."""

import json
from collections.abc import Mapping

import pandas as pd

from pyscore.errors import PyscoreError
from pyscore.evaluation.records import BY_MODEL
from pyscore.learning.evaluation import KEYS, POOLED
from pyscore.learning.evaluation.trials import Row
from pyscore.warehouse import results
from pyscore.warehouse.connection import Connection, transaction
from pyscore.warehouse.folder import Folder

_KEYS = ", ".join(KEYS)
# Models whose runs agree in these were tested alike.
_CONDITIONS = {
    "row_condition": "--where",
    "train_sites": "--train-site",
    "features": "features",
    "seeds": "seeds",
    "per_day": "--per-day",
    "fingerprint": "questions, labels or feature values",
}
_BY_MODEL = ("predictions", "folds", "results", "comparisons", "groups")


def prepare(folder: Folder) -> None:
    with folder.connect(read_only=False) as connection:
        results.create_tables(connection)


def refuse_to_displace(connection: Connection, new: Row) -> None:
    """A named run may be made again, or gain sites and models. Nothing in it changes."""
    if not new["is_named"]:
        return
    for old in connection.sql("from evaluation_runs where run = ?", params=[new["run"]]).to_dicts():
        is_same_set = all(old[key] == new[key] for key in KEYS)
        compared = _CONDITIONS if is_same_set else ("row_condition", "features", "seeds")
        changes = [_CONDITIONS[name] for name in compared if old[name] != new[name]]
        before, now = (json.loads(row["parameters"]) for row in (old, new))
        changes += [
            f"parameters of {m}" for m in now if is_same_set and before.get(m, now[m]) != now[m]
        ]
        changes += ["protocol"] * (old["protocol"] != new["protocol"])
        if changes:
            raise PyscoreError(
                f"The run {new['run']} is saved with other {changes[0]}. Choose another --name, or "
                f"delete it with `pyscore runs {new['run']} --delete`."
            )


def save(folder: Folder, frames: Mapping[str, pd.DataFrame]) -> None:
    """In one transaction, in the place of the same models' rows in the same run.

    Other models' rows stay while they were tested alike, so that all in a run can be compared.
    """
    with folder.connect(read_only=False) as connection, transaction(connection):
        runs = [_make_room(folder, connection, row) for row in frames["runs"].to_dict("records")]
        for name, frame in {**frames, "runs": pd.DataFrame(runs)}.items():
            if len(frame):
                connection.register("new_rows", frame)
                connection.execute(f"insert into evaluation_{name} by name from new_rows")
    folder.say(f"Saved as the run {runs[0]['run']}.")


def _make_room(folder: Folder, connection: Connection, new: Row) -> Row:
    """Delete what `new` replaces, and give it with the models that stay."""
    keys = [new[key] for key in KEYS]
    is_set = f"({_KEYS}) = ({', '.join('?' * len(KEYS))})"
    kept: list[str] = []
    for old in connection.sql(f"from evaluation_runs where {is_set}", params=keys).to_dicts():
        changes = [what for name, what in _CONDITIONS.items() if old[name] != _plain(new[name])]
        if changes:
            folder.say(
                f"{new['site']}: this takes the place of the run {new['run']} of "
                f"{old['evaluated_at']:%Y-%m-%d}, which had other {changes[0]}. A run with a "
                "--name is kept."
            )
        else:
            kept = [model for model in old["models"] if model not in new["models"]]
            merged = {n: json.dumps(json.loads(old[n]) | json.loads(new[n])) for n in BY_MODEL}
            new = new | merged | {"models": [*new["models"], *kept]}
    for table in results.evaluation_tables():
        name = table.removeprefix("evaluation_")
        stays = "list_contains(?::varchar[], model)" if name in _BY_MODEL else "false"
        if name == "comparisons":
            stays = "list_has_all(?::varchar[], [model, baseline])"
        parameters = [*keys, kept] if name in _BY_MODEL else keys
        connection.execute(f"delete from {table} where {is_set} and not {stays}", parameters)
    pooled = [POOLED if key == "site" else new[key] for key in KEYS]
    for table in ("evaluation_pooled", "evaluation_comparisons"):
        connection.execute(f"delete from {table} where {is_set}", pooled)
    return new


def _plain(value: object) -> object:
    return None if pd.isna(value) is True else value
