"""Targets: a dbt model, or a user's frame, with a label for each question."""

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import duckdb

from pyscore.errors import PyscoreError
from pyscore.learning.catalog import TARGETS
from pyscore.warehouse import frames
from pyscore.warehouse.connection import Connection
from pyscore.warehouse.sites import chosen_sites

if TYPE_CHECKING:
    import pandas as pd

type Given = str | pd.Series | pd.DataFrame | Target | None

_NEEDED = ("site", "question_id", "label")
_SHAPE = "It needs site, question_id and a boolean label, and may have known_at."


@dataclass(frozen=True, eq=False)
class Target:
    name: str
    labels: pd.DataFrame | None = None  # in the place of a dbt model

    def __str__(self) -> str:
        return self.name

    @property
    def is_own(self) -> bool:
        return self.labels is not None or self.name not in TARGETS

    def query(self, connection: Connection) -> str:
        """SQL for its rows that may be learned from, with `asked_at`, `known_at`, `settled_at`."""
        settings = frames.settings(connection)
        relation = self._relation(connection, settings["target_models"])
        names = [name.lower() for name in connection.sql(f"from {relation}").columns]
        if missing := [name for name in _NEEDED if name not in names]:
            raise PyscoreError(f"The target {self} has no column {missing[0]}. {_SHAPE}")
        rows = f"""
            select
                site, question_id, asked_at, given.label::boolean as label,
                {"given.known_at" if "known_at" in names else "null"}::timestamp as known_at,
                asked_at + to_days({int(settings["settling_days"])}) as settled_at
            from (select site, question_id, asked_at from question_labels where is_fit)
            inner join (
                select columns('^(?i)(site|question_id|label|known_at)$') from {relation}
            ) as given using (site, question_id)
            where given.label is not null
        """
        if self.is_own:
            self._check(connection, relation, rows)
        return rows

    def _relation(self, connection: Connection, listed: list[str]) -> str:
        if self.labels is not None:
            connection.register("own_target", self.labels)
            return "own_target"
        if self.name not in (known := list(dict.fromkeys([*TARGETS, *listed]))):
            raise PyscoreError(
                f"There is no target {self.name!r}. Choose one of: {', '.join(known)}. A dbt model "
                "of your own becomes one when you add it to the var target_models, and then run a "
                "build with no --select."
            )
        return frames.relation_of(connection, self.name)

    def _check(self, connection: Connection, relation: str, rows: str) -> None:
        try:
            [(odd, repeated)] = connection.execute(
                f"""
                select
                    min(label::varchar) filter (
                        lower(label::varchar) not in ('true', 'false', '0', '1', '0.0', '1.0')
                    ),
                    count(*) - count(distinct (site, question_id))
                from {relation} where label is not null
                """
            ).fetchall()
            if odd is None:
                connection.execute(f"select max(known_at) from ({rows})").fetchall()
        except duckdb.Error as error:
            raise PyscoreError(f"The target {self} cannot be read: {error}\n{_SHAPE}") from None
        if odd is not None:
            raise PyscoreError(f"The target {self} has the label {odd!r:.40}. {_SHAPE}")
        if repeated:
            raise PyscoreError(
                f"The target {self} has {repeated:,} rows that repeat a site and question_id. "
                "Give each question one row."
            )
        named = f"select distinct site::varchar from {relation} where site is not null order by 1"
        sites = [site for (site,) in connection.execute(named).fetchall()]
        if sites and not set(sites) & set(loaded := chosen_sites(connection)):
            raise PyscoreError(
                f"The sites of the target {self} ({', '.join(sites):.80}) match no loaded site. "
                f"Its `site` must be one of: {', '.join(loaded)}."
            )

    def to_json(self) -> str | None:
        return (
            None if self.labels is None else self.labels.to_json(date_format="iso", orient="split")
        )

    @classmethod
    def from_json(cls, name: str, text: str | None) -> Target:
        import pandas as pd

        return cls(name, None if text is None else pd.DataFrame(**json.loads(text)))


def resolve(connection: Connection, given: Given, sites: list[str]) -> Target | None:
    """A frame that names no site is about the only one of `sites`."""
    if given is None or isinstance(given, Target):
        return given
    if isinstance(given, str):
        return Target(given)
    name, labels = _as_frame(given)
    if name in (*TARGETS, *frames.settings(connection)["target_models"]):
        name = f"own_{name}"
    if "site" not in labels:
        if len(sites) > 1:
            raise PyscoreError("The target names no site. Give it a `site`, or pass site=.")
        labels = labels.assign(site=sites[0])
    if missing := [column for column in _NEEDED if column not in labels]:
        raise PyscoreError(f"The target {name} has no column {missing[0]}. {_SHAPE}")
    labels = labels[[column for column in (*_NEEDED, "known_at") if column in labels]]
    connection.register("own_target", labels)
    [(strangers,)] = connection.execute(
        """
        select count(*)
        from (select site, try_cast(question_id as bigint) as question_id from own_target)
        anti join question_labels using (site, question_id)
        """
    ).fetchall()
    # A Series that was cut from a frame is indexed by row number, which would pass for ids.
    if strangers and given.ndim == 1 and "question_id" not in given.index.names:
        raise PyscoreError(
            f"The index of the target {name} is not question ids. Index it by `question_id`, or by "
            '`site` and `question_id`, as `frame.set_index(["site", "question_id"])` does.'
        )
    return Target(name, labels)


def own_labels_as_text(given: Given) -> str | None:
    """None for a target that is given by its name."""
    if given is None or isinstance(given, str):
        return None
    return (given if isinstance(given, Target) else Target(*_as_frame(given))).to_json()


def _as_frame(given: Any) -> tuple[str, pd.DataFrame]:
    import pandas as pd

    if isinstance(given, pd.Series):
        levels = list(given.index.names)
        if not any(levels):
            levels = ["site", "question_id"][-len(levels) :]
        name = given.name if isinstance(given.name, str) and given.name != "label" else "own"
        return name, given.rename("label").rename_axis(levels).reset_index()
    if isinstance(given, pd.DataFrame):
        has_keys_in_index = "question_id" not in given and any(given.index.names)
        return "own", given.reset_index(drop=not has_keys_in_index)
    raise PyscoreError(f"A target is a name, a Series or a data frame, not {given!r:.40}.")
