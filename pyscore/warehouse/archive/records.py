"""The record of what is loaded: snapshots, and the load of each of their tables."""

import datetime
from collections.abc import Collection
from dataclasses import asdict, dataclass, field, fields
from typing import Any
from uuid import uuid4

from pyscore.warehouse.connection import Connection, has_table

Key = tuple[str, datetime.date]

_TABLES = """
create schema if not exists raw;
create sequence if not exists raw.load_ids;
create table if not exists raw.loaded_snapshots (
    site varchar, snapshot_date date, revision varchar, given_as_whole boolean,
    is_synthetic boolean, host varchar, file_names varchar[], digests varchar[],
    former_digests varchar[], earliest_date date, cut_tables varchar[]
);
create table if not exists raw.loaded_tables (
    site varchar, snapshot_date date, load_id integer, table_name varchar, label varchar,
    declared varchar[], supplied varchar[], row_count bigint, first_id bigint, newest_at timestamp,
    is_dump boolean, lists_deletions boolean, fetched_at timestamp, summary varchar,
    views bigint, digests varchar[]
);
create table if not exists raw.reused_rows (
    load_id integer, values_in integer, text_in integer, ids bigint[]
);
create table if not exists raw.removed_snapshots (
    site varchar, snapshot_date date, removed_at timestamp
);
"""


@dataclass
class Load:
    """One table of one snapshot."""

    load_id: int
    table_name: str
    label: str  # of its first file
    declared: list[str]  # the columns that were looked for, the key first
    supplied: list[str]
    row_count: int
    first_id: int | None
    newest_at: datetime.datetime | None
    is_dump: bool  # as opposed to an export, which may hold only some of the rows
    lists_deletions: bool
    fetched_at: datetime.datetime | None  # for API pages that say so
    # Sums that are the same for the same posts, in whichever form they were saved.
    summary: str
    views: int | None
    digests: list[str]  # of the files that it came from

    def is_within(self, digests: Collection[str]) -> bool:
        """Whether every file that it came from is among these."""
        return bool(self.digests) and set(self.digests).issubset(digests)


@dataclass
class LoadedSnapshot:
    site: str
    snapshot_date: datetime.date
    revision: str = ""  # new whenever what a build reads of the snapshot changes
    given_as_whole: bool | None = None
    is_synthetic: bool = False
    host: str | None = None
    file_names: list[str] = field(default_factory=list)
    digests: list[str] = field(default_factory=list)
    # Files that others have replaced. If they are still in `dumps/`, they are left alone.
    former_digests: list[str] = field(default_factory=list)
    earliest_date: datetime.date | None = None  # if it was dated by its newest timestamp
    cut_tables: list[str] = field(default_factory=list)
    loads: dict[str, Load] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return f"{self.site}/{self.snapshot_date}"

    @property
    def is_whole(self) -> bool:
        return self.loads["posts"].is_dump if self.given_as_whole is None else self.given_as_whole

    @property
    def is_undated(self) -> bool:
        """A dump's newest timestamp dates it well. An export may be of old questions."""
        return self.earliest_date is not None and not self.is_whole

    @property
    def settings(self) -> dict[str, Any]:
        """As `snapshot.json` would give them."""
        given = {"is_whole": self.given_as_whole, "host": self.host}
        given["is_synthetic"] = self.is_synthetic or None
        return {name: value for name, value in given.items() if value is not None}

    def knows(self, digest: str) -> bool:
        return digest in self.digests or digest in self.former_digests

    def renew(self) -> None:
        self.revision = uuid4().hex


def create_tables(connection: Connection) -> None:
    connection.execute(_TABLES)


def new_load_id(connection: Connection) -> int:
    return int(connection.execute("select nextval('raw.load_ids')").fetchall()[0][0])


def read(connection: Connection) -> dict[Key, LoadedSnapshot]:
    """Every loaded snapshot, in the order of sites and dates."""
    if not has_table(connection, "loaded_snapshots", "raw"):
        return {}
    rows = connection.sql("from raw.loaded_snapshots order by site, snapshot_date").to_dicts()
    loaded = {(row["site"], row["snapshot_date"]): LoadedSnapshot(**row) for row in rows}
    for row in connection.sql("from raw.loaded_tables").to_dicts():
        snapshot = loaded[row.pop("site"), row.pop("snapshot_date")]
        snapshot.loads[row["table_name"]] = Load(**row)
    return loaded


def write(connection: Connection, snapshot: LoadedSnapshot) -> None:
    erase(connection, snapshot)
    own = [getattr(snapshot, each.name) for each in fields(snapshot) if each.name != "loads"]
    key = own[:2]
    _insert(connection, "loaded_snapshots", [own])
    loads = [[*key, *asdict(load).values()] for load in snapshot.loads.values()]
    _insert(connection, "loaded_tables", loads)


def erase(connection: Connection, snapshot: LoadedSnapshot) -> None:
    for table in ("loaded_snapshots", "loaded_tables"):
        connection.execute(
            f"delete from raw.{table} where site = ? and snapshot_date = ?",
            [snapshot.site, snapshot.snapshot_date],
        )


def note_removal(connection: Connection, snapshot: LoadedSnapshot) -> None:
    if not snapshot.is_synthetic:
        now = datetime.datetime.now(datetime.UTC).replace(tzinfo=None)
        _insert(connection, "removed_snapshots", [[snapshot.site, snapshot.snapshot_date, now]])


def has_held_real_data(connection: Connection) -> bool:
    real = """
        select site from raw.loaded_snapshots where not is_synthetic
        union all select site from raw.removed_snapshots
    """
    return has_table(connection, "loaded_snapshots", "raw") and bool(
        connection.execute(real).fetchall()
    )


def _insert(connection: Connection, table: str, rows: list[list[Any]]) -> None:
    places = ", ".join(f"({', '.join('?' * len(row))})" for row in rows)
    values = [value for row in rows for value in row]
    connection.execute(f"insert into raw.{table} values {places}", values)
