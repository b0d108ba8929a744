"""The table `saved_models`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import datetime

from pyscore.errors import PyscoreError
from pyscore.tasks import Task, task_of
from pyscore.warehouse import results
from pyscore.warehouse.building.models import Built
from pyscore.warehouse.connection import Connection, has_table, transaction
from pyscore.warehouse.folder import Folder
from pyscore.warehouse.sites import chosen_sites, reading

_VERDICTS = {
    "proven": "better than chance on questions that it had not seen",
    "unproven": "unproven: there are too few outcomes to tell it from chance",
    "chance": "no better than chance, so do not rely on it",
}
IS_KEY = "site = $site and model = $model and target = $target"


@dataclass(frozen=True)
class SavedModel:
    """A row of `saved_models`, whose dbt source describes each field, and whether it is stale."""

    site: str
    model: str
    target: str
    model_version: str
    trained_at: datetime
    threshold: float
    goal: str
    is_goal_met: bool
    is_current: bool
    trained_on: str
    odds_shift: float
    is_default_target: bool
    training_rows: int
    positives: int
    first_asked_at: datetime
    last_asked_at: datetime
    held_out_precision: float | None
    held_out_recall: float | None
    held_out_flagged_share: float
    file: str
    trained_on_build: str
    verdict: str | None = None
    weights: str | None = None
    setup: str | None = None
    row_condition: str | None = None
    left_out: list[str] | None = None
    leaks: list[str] | None = None
    predicted_on_build: str | None = None
    is_stale: bool = False
    has_stale_predictions: bool = True

    @property
    def key(self) -> dict[str, str]:
        return {"site": self.site, "model": self.model, "target": self.target}

    @property
    def task(self) -> Task:
        return task_of(self.model)

    @property
    def verdict_in_words(self) -> str:
        return _VERDICTS.get(self.verdict or "", "")


def read(connection: Connection) -> list[SavedModel]:
    if not has_table(connection, "saved_models"):
        return []
    query, built = (
        "from saved_models order by site, is_current desc, model, target",
        Built(connection),
    )
    return [
        SavedModel(
            **row,
            is_stale=row["trained_on_build"] != built.source_of(row["site"], row["target"]),
            has_stale_predictions=row["predicted_on_build"] != built.version_of(row["site"]),
        )
        for row in connection.sql(query).to_dicts()
    ]


def find(models: Sequence[SavedModel], site: str, name: str | None = None) -> SavedModel:
    """The site's current model, or its newest of this name."""
    found = [m for m in models if m.site == site and (m.model == name if name else m.is_current)]
    if not found:
        what, option = (f"model {name}", f" --model {name}") if name else ("model", "")
        raise PyscoreError(f"The site {site} has no saved {what}. Run `pyscore train{option}`.")
    return max(found, key=lambda saved: saved.trained_at)


def verdicts(models: Sequence[SavedModel]) -> list[str]:
    """In words, with the sites that have the same together."""
    sites: dict[str, list[str]] = {}
    for saved in (each for each in models if each.verdict):
        namesakes = sum((each.site, each.model) == (saved.site, saved.model) for each in models)
        name = f"{saved.model} for {saved.target}" if namesakes > 1 else saved.model
        sites.setdefault(f"{name} is {saved.verdict_in_words}", []).append(saved.site)
    return [f"{', '.join(dict.fromkeys(names))}: {words}." for words, names in sites.items()]


@contextmanager
def changing(
    folder: Folder, site: str | list[str] | None
) -> Iterator[tuple[Connection, Connection, list[str]]]:
    """A connection to read from, one that writes in a single transaction, and the sites."""
    if not folder.warehouse.exists():
        folder.connect()  # refuses a folder that is no workspace, before locking it
    with folder.changing(), reading(folder, read_only=False) as reader, reader.cursor() as writer:
        sites = chosen_sites(reader, site)
        results.create_tables(writer)
        with transaction(writer):
            results.prune(writer)
            yield reader, writer, sites
            results.prune_predictions(writer)
        results.sweep(folder.models, {saved.file for saved in read(writer)})


def record(connection: Connection, saved: SavedModel) -> None:
    """Save it, in place of the same model for the same target or for an earlier default one."""
    # Training again on the same input gives the same version, whose predictions still hold.
    [(predicted_on_build,)] = connection.execute(
        f"""
        select any_value(predicted_on_build) from saved_models
        where {IS_KEY} and model_version = $version
        """,
        saved.key | {"version": saved.model_version},
    ).fetchall()
    connection.execute(
        """
        delete from saved_models
        where site = $site and model = $model
            and (target = $target or is_default_target and $is_default_target)
        """,
        {**saved.key, "is_default_target": saved.is_default_target},
    )
    row = asdict(saved) | {"predicted_on_build": predicted_on_build}
    table = connection.table("saved_models")
    table.insert([row.get(column) for column in table.columns])
    if saved.is_current:
        make_current(connection, saved)


def make_current(connection: Connection, saved: SavedModel) -> None:
    connection.execute(
        f"update saved_models set is_current = ({IS_KEY}) where site = $site", saved.key
    )


def delete(connection: Connection, saved: SavedModel) -> None:
    connection.execute(f"delete from saved_models where {IS_KEY}", saved.key)


def forget(folder: Folder, model: str, site: str | None, target: str | None) -> None:
    with changing(folder, site) as (_, writer, sites):
        models = [saved for saved in read(writer) if saved.site in sites]
        going = [s for s in models if s.model == model and target in (None, s.target)]
        if not going:
            raise PyscoreError(f"There is no such saved model {model!r}. See `pyscore status`.")
        served = {saved.site for saved in models if saved.is_current and saved not in going}
        for saved in sorted(models, key=lambda saved: saved.trained_at):
            if saved in going:
                delete(writer, saved)
            elif saved.site not in served and saved.task.is_at_asking:
                make_current(writer, saved)
