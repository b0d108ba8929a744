"""What dbt has built: each model's SQL, and the snapshots that its rows of each site come from."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date
from hashlib import sha256
from itertools import zip_longest
from typing import Any

from pyscore.warehouse.connection import Connection, has_table

SNAPSHOTS = "raw_snapshots"
# What training and scoring read.
QUESTION_MODELS = ("question_features", "question_terms")

_TABLES = """
create schema if not exists build;
create table if not exists build.models (
    name varchar, relation varchar, kind varchar, sql varchar, parents varchar[], tags varchar[],
    meta json, seeds varchar, project varchar
);
create table if not exists build.progress (
    model varchar, site varchar, code varchar, snapshots varchar[]
);
create table if not exists build.facts (name varchar, value varchar);
"""

# A site's snapshots in order, each as its date and its revision.
Revisions = list[str]


@dataclass
class Model:
    name: str
    relation: str
    kind: str  # dbt's materialisation
    sql: str | None  # for all rows, with no batch's filter; None for a seed or a Python model
    parents: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    meta: dict[str, Any] = field(default_factory=dict)
    seeds: str = ""  # the checksums of those among its parents
    project: str = ""  # a digest of the project's files, if they alone gave its SQL

    @property
    def grows_by(self) -> str | None:
        return self.meta.get("grows_by") if self.kind == "incremental" else None


@dataclass(frozen=True)
class Progress:
    code: str
    snapshots: Revisions


class Built:
    """The record as it is when this is made."""

    def __init__(self, connection: Connection) -> None:
        self.models: dict[str, Model] = {}
        self.progress: dict[str, dict[str, Progress]] = {}
        self.loaded: dict[str, Revisions] = {}
        self._codes: dict[str, str] = {}
        self._ancestors: dict[str, set[str]] = {}
        if not has_table(connection, "progress", "build"):
            return
        for row in connection.execute("from build.models").fetchall():
            name, relation, kind, sql, parents, tags, meta, seeds, project = row
            self.models[name] = Model(
                name, relation, kind, sql, parents, tags, json.loads(meta or "{}"), seeds, project
            )
        self.read_progress(connection)
        self.loaded = dict(
            connection.execute(
                """
                select site, list(snapshot_date || ' ' || revision order by snapshot_date)
                from raw.loaded_snapshots
                group by site
                order by site
                """
            ).fetchall()
        )

    def read_progress(self, connection: Connection) -> None:
        self.progress = {}
        for name, site, code, snapshots in connection.execute("from build.progress").fetchall():
            self.progress.setdefault(name, {})[site] = Progress(code, snapshots)

    def code_of(self, name: str) -> str:
        """A digest of the SQL and seeds that make a model's rows out of the loaded ones."""
        if name not in self._codes:
            model = self.models.get(name)
            # How rows were parsed shows in their snapshot's revision.
            is_made = model and model.kind != "seed" and not model.relation.startswith('"raw".')
            inputs = model and [model.sql, model.seeds, *map(self.code_of, sorted(model.parents))]
            self._codes[name] = digest(inputs if is_made else None)
        return self._codes[name]

    def ancestors(self, name: str) -> set[str]:
        if name not in self._ancestors:
            parents = self.models[name].parents if name in self.models else []
            self._ancestors[name] = set(parents).union(*map(self.ancestors, parents))
        return self._ancestors[name]

    def holds_rows_of_snapshots(self, name: str) -> bool:
        is_stored = name in self.models and self.models[name].kind in ("table", "incremental")
        return is_stored and SNAPSHOTS in self.ancestors(name)

    def goal(self, name: str, site: str) -> Progress | None:
        """What the model has of a site when it is up to date."""
        return Progress(self.code_of(name), self.loaded[site]) if site in self.loaded else None

    def behind(self, names: Collection[str]) -> set[str]:
        """The sites whose rows in any of these models are not those of the loaded snapshots."""
        return {
            site
            for name in filter(self.holds_rows_of_snapshots, names)
            for site in {*self.loaded, *self.progress.get(name, ())}
            if self.progress.get(name, {}).get(site) != self.goal(name, site)
        }

    def sites_behind(self) -> list[str]:
        """The sites whose labels or features need a build."""
        if not self.models.keys() >= set(QUESTION_MODELS):
            return list(self.loaded)
        return sorted(self.behind(self._question_inputs()))

    def questions_of(self, site: str) -> Progress | None:
        """What a site's labels and features come from. None while a build of them is half done."""
        inputs = sorted(filter(self.holds_rows_of_snapshots, self._question_inputs()))
        found = [self.progress.get(name, {}).get(site) for name in inputs]
        known = [each for each in found if each]
        if not known or len(known) < len(found):
            return None
        if any(each.snapshots != known[0].snapshots for each in known):
            return None
        return Progress(digest([each.code for each in known]), known[0].snapshots)

    def version_of(self, site: str) -> str:
        """Changes with the snapshots and the SQL behind a site's labels and features."""
        questions = self.questions_of(site)
        return digest(questions and [questions.code, questions.snapshots])

    def source_of(self, site: str, target: str) -> str:
        """Changes with all that a model for this target learns from, views included."""
        return digest(
            [self.version_of(site), self.code_of("question_frames"), self.code_of(target)]
        )

    def _question_inputs(self) -> set[str]:
        return set(QUESTION_MODELS).union(*map(self.ancestors, QUESTION_MODELS))


def create_tables(connection: Connection) -> None:
    connection.execute(_TABLES)


def record(connection: Connection, model: Model) -> None:
    row = tuple((vars(model) | {"meta": json.dumps(model.meta, default=str)}).values())
    known = connection.execute("from build.models where name = ?", [model.name]).fetchall()
    # A bare `dbt build` tells of no digest. The old one holds for as long as the model is the same.
    if known != [row] and (model.project or [each[:-1] for each in known] != [row[:-1]]):
        connection.execute("delete from build.models where name = ?", [model.name])
        connection.execute(f"insert into build.models values ({', '.join('?' * len(row))})", row)


def record_progress(connection: Connection, name: str, sites: dict[str, Progress | None]) -> None:
    """None for a site of which the model has no rows that hold."""
    if not sites:
        return
    connection.execute("delete from build.progress where model = ? and site in ?", [name, [*sites]])
    rows = [[name, site, done.code, done.snapshots] for site, done in sites.items() if done]
    if rows:
        places = ", ".join(["(?, ?, ?, ?)"] * len(rows))
        values = [value for row in rows for value in row]
        connection.execute(f"insert into build.progress values {places}", values)


def first_change(done: Progress | None, goal: Progress | None) -> date:
    """The date of the first snapshot whose rows are to be made, or made again.

    A row depends on no later snapshot than its own, so those before this date stand.
    """
    if done and goal and done.code == goal.code:
        for number, pair in enumerate(zip_longest(done.snapshots, goal.snapshots)):
            if pair[0] != pair[1]:
                return min(map(date_of, filter(None, pair))) if number else date.min
        return date.max
    return date.min


def date_of(revision: str) -> date:
    return date.fromisoformat(revision[:10])


def facts(connection: Connection) -> dict[str, str]:
    is_there = has_table(connection, "facts", "build")
    return dict(connection.execute("from build.facts").fetchall()) if is_there else {}


def record_fact(connection: Connection, name: str, value: str | None) -> bool:
    """Gives whether that changed it."""
    if is_changed := facts(connection).get(name) != value:
        connection.execute("delete from build.facts where name = ?", [name])
        if value is not None:
            connection.execute("insert into build.facts values (?, ?)", [name, value])
    return is_changed


def digest(value: object) -> str:
    return sha256(json.dumps(value).encode()).hexdigest()[:32]
