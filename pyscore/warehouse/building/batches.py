"""The work that an incremental model has left, in batches of bounded size.

A model's `grows_by` names the column that tells which of its rows a change of snapshots undoes:

- `site`: all of the site's;
- `snapshot_date` or `seen_on`: those of the first changed snapshot, and of later ones;
- `question_id`: those of the questions that these snapshots are the first to show;
- `known_at`: running totals after the last moment of the snapshots before them.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime
from itertools import groupby

from pyscore.errors import PyscoreError
from pyscore.warehouse.building.models import Built, Model, Progress, date_of, first_change
from pyscore.warehouse.connection import Connection, memory_limit

FIRST_SIGHTINGS = "intermediate.int_first_sightings"
MAX_QUESTIONS = 200_000
_BYTES_A_QUESTION = 30_000
_POSTS_A_QUESTION = 3
_BYTES_OF_EVENTS_A_QUESTION = 8_000

_UNDONE = {
    "site": "true",
    "snapshot_date": "snapshot_date >= '{since}'",
    "seen_on": "seen_on >= '{since}'",
    "known_at": "known_at > '{settled_at}'",
    "question_id": f"""question_id not in (
        select question_id from {FIRST_SIGHTINGS} where site = $site and snapshot_date < '{{since}}'
    )""",
}


def for_first_batch(sql: str) -> str:
    """Without what the macro `for_later_batch` has added."""
    return re.sub(r"(?s)/\* <later> \*/.*?/\* </later> \*/", "", sql)


def for_all_rows(sql: str) -> str:
    return re.sub(r"(?s)/\* <batch> \*/.*?/\* </batch> \*/", "", for_first_batch(sql))


@dataclass(frozen=True)
class Batch:
    sites: tuple[str, ...] = ()
    since: date = date.min
    settled_at: datetime = datetime.min
    first_id: int = -(2**63)
    last_id: int = 2**63 - 1
    is_one_snapshot: bool = False  # for each site
    parts: int = 1
    part_number: int = 0

    def open(self, connection: Connection, model: Model) -> None:
        """Set what the macros of `batches.sql` read."""
        values = vars(self) | {"sites": list(self.sites)}
        kinds = (
            "varchar[]",
            "date",
            "timestamp",
            "bigint",
            "bigint",
            "boolean",
            "uint32",
            "uint32",
        )
        for (name, value), kind in zip(values.items(), kinds, strict=True):
            connection.execute(f"set variable {name} = ?::{kind}", [value])
        # DuckDB's own choice for long texts takes five times as long to write as zstd.
        connection.execute("set force_compression = ?", [model.meta.get("compression", "auto")])
        # No earlier row with a lower id than a table's first new one can be the same row.
        connection.execute(
            """
            set variable first_ids = (
                select map(list(table_name), list(first_id)) from (
                    select table_name, min(first_id) as first_id from raw.loaded_tables
                    where site in getvariable('sites') and snapshot_date >= getvariable('since')
                    group by table_name
                )
            )
            """
        )
        if model.grows_by == "question_id":
            connection.execute(
                f"""
                create or replace temp table batch_questions as
                select site, question_id from {FIRST_SIGHTINGS}
                where site in getvariable('sites') and snapshot_date >= getvariable('since')
                    and question_id between getvariable('first_id') and getvariable('last_id')
                """
            )


class Work:
    """Brings one model up to date, for the sites whose rows in its ancestors are."""

    def __init__(self, connection: Connection, built: Built, model: Model, *, is_new: bool) -> None:
        self._connection, self._built, self._model = connection, built, model
        self._done = {} if is_new else built.progress.get(model.name, {})
        waiting = built.behind(built.ancestors(model.name))
        self.goals: dict[str, Progress | None] = {}
        if is_new or any(done.code != built.code_of(model.name) for done in self._done.values()):
            self.goals, self._done = dict.fromkeys(built.progress.get(model.name, ())), {}
        for site in sorted({*built.loaded, *self._done} - waiting):
            if self._done.get(site) != (goal := built.goal(model.name, site)):
                self.goals[site] = goal
        self._starts = {site: self._start_of(site) for site in self.goals}

    @property
    def starts_over(self) -> bool:
        """Whether none of the table's rows stand. Its columns may have changed, too."""
        starts = (self._starts.get(site) for site in self._done)
        return all(start and start.since == date.min for start in starts)

    def delete_undone(self) -> None:
        column = self._model.grows_by
        if column not in _UNDONE:
            raise PyscoreError(f"{self._model.name} must grow by one of: {', '.join(_UNDONE)}.")
        for site in self._starts.keys() & self._done.keys():
            start = self._starts[site]
            is_added_to = date_of(self._done[site].snapshots[-1]) < start.since
            if not is_added_to or column == "known_at":
                undone = (
                    _UNDONE[column].format_map(vars(start)) if start.since > date.min else "true"
                )
                self._connection.execute(
                    f"delete from {self._model.relation} where site = $site and {undone}",
                    {"site": site},
                )

    def insert(self, batches: Iterable[Batch], sql: str) -> None:
        for batch in batches:
            batch.open(self._connection, self._model)
            self._connection.execute(f"insert into {self._model.relation} by name from ({sql})")
        self._connection.execute("reset force_compression")

    def batches(self) -> Iterator[Batch]:
        """Small sites share their first batch. Others are split by id, if it grows by question."""
        memory = memory_limit(self._connection)
        limit = min(MAX_QUESTIONS, 1 + memory // _BYTES_A_QUESTION)
        starts = [(self._starts[site], site) for site, goal in self.goals.items() if goal]
        starts.sort(key=lambda pair: (pair[0].since, pair[0].settled_at))
        for start, pairs in groupby(starts, key=lambda pair: pair[0]):
            shared: list[str] = []
            size = 0
            for site, questions in self._sizes([site for _, site in pairs], start.since):
                if self._model.grows_by == "question_id" and (
                    questions > limit or start.since > date.min
                ):
                    yield from self._split(replace(start, sites=(site,)), -(-questions // limit))
                    continue
                parts = 1 + questions * _BYTES_OF_EVENTS_A_QUESTION // memory
                if parts > 1 and self._model.meta.get("has_parts"):
                    whole = replace(self._batch(start, [site]), parts=parts)
                    yield from (replace(whole, part_number=number) for number in range(parts))
                    continue
                if shared and size + questions > limit:
                    yield self._batch(start, shared)
                    shared, size = [], 0
                shared.append(site)
                size += questions
            if shared:
                yield self._batch(start, shared)

    def _batch(self, start: Batch, sites: list[str]) -> Batch:
        new = (sum(date_of(each) >= start.since for each in self._built.loaded[s]) for s in sites)
        return replace(start, sites=tuple(sites), is_one_snapshot=max(new) <= 1)

    def _start_of(self, site: str) -> Batch:
        since = first_change(self._done.get(site), self.goals[site])
        if self._model.grows_by == "site" or since == date.min:
            return Batch()
        [(settled_at, follows_whole, brings_whole)] = self._connection.execute(
            """
            select
                max(moment) filter (where snapshot_date < $since),
                count_if(is_whole and not is_copy and snapshot_date < $since),
                count_if(is_whole and snapshot_date >= $since)
            from staging.stg_snapshots
            where site = $site
            """,
            {"site": site, "since": since},
        ).fetchall()
        # Running totals start again with the first whole snapshot, which may have come or gone.
        is_undone = date_of(self._done[site].snapshots[-1]) >= since
        if self._model.grows_by == "known_at" and not follows_whole and (brings_whole or is_undone):
            return Batch()
        return Batch(since=since, settled_at=settled_at)

    def _sizes(self, sites: list[str], since: date) -> list[tuple[str, int]]:
        """The number of questions to do for each site; an estimate, where they are not counted."""
        if self._model.grows_by == "question_id":
            counted = f"select site, count(*) from {FIRST_SIGHTINGS} where true"
        else:
            counted = f"""
                select site, sum(row_count) // {_POSTS_A_QUESTION} from raw.loaded_tables
                where table_name = 'posts'
            """
        found = self._connection.execute(
            f"{counted} and site in ? and snapshot_date >= ? group by site", [sites, since]
        )
        sizes = dict(found.fetchall())
        return [(site, sizes.get(site, 0)) for site in sites]

    def _split(self, batch: Batch, parts: int) -> Iterator[Batch]:
        ranges = self._connection.execute(
            f"""
            select min(question_id), max(question_id)
            from (
                select question_id, ntile({max(parts, 1)}) over (order by question_id) as part
                from {FIRST_SIGHTINGS}
                where site = ? and snapshot_date >= ?
            )
            group by part
            order by part
            """,
            [batch.sites[0], batch.since],
        )
        return (replace(batch, first_id=first, last_id=last) for first, last in ranges.fetchall())
