"""Reviewers' decisions. They are kept in `desk/`, since a build locks the warehouse.

The warehouse's table `decisions` is a copy, which each writer renews. A reader sees it through a
temporary table of the same name, which is never behind.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from pyscore.errors import PyscoreError
from pyscore.warehouse.connection import Connection, has_table, transaction

DECISIONS = ("keep", "close", "delete", "skip")
FILE = Path("desk", "decisions.sqlite")

_TABLES = """
pragma journal_mode = wal;
create table if not exists log (
    number integer primary key autoincrement,
    site text not null,
    question_id integer not null,
    decision text not null,
    decided_at text not null,
    state text
);
create index if not exists log_by_question on log (site, question_id);
create view if not exists latest as
select site, question_id, decision, decided_at, state, max(number) as number
from log group by site, question_id;
create table if not exists shown (
    site text, question_id integer, shown_at text, probability real,
    primary key (site, question_id)
);
"""
_COLUMNS = "site, question_id, decision, decided_at, state"
_ROWS = f"""
select {_COLUMNS} from (
    select unnest(from_json(?, '[{{
        "site": "varchar", "question_id": "bigint", "decision": "varchar",
        "decided_at": "timestamp", "state": "varchar"
    }}]'), recursive := true)
)
"""


@contextmanager
def opened(workspace: Path) -> Iterator[sqlite3.Connection]:
    """In one transaction, which is on the disk when it ends."""
    path = workspace / FILE
    try:
        path.parent.mkdir(exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60)) as store:
            store.row_factory = sqlite3.Row
            if not store.execute("select 1 from sqlite_master where name = 'shown'").fetchall():
                store.executescript(_TABLES)
            with store:
                yield store
    except sqlite3.Error as error:
        raise PyscoreError(
            f"{path} cannot be used: {error}. Check that the disk has room and that it can be "
            "written. If it is damaged, move it away: the warehouse has a copy from the last build."
        ) from None


def record(workspace: Path, site: str, question_id: int, decision: str, state: str) -> int:
    """Gives the decision's number, by which it can be undone."""
    with opened(workspace) as store:
        row = (site, question_id, decision, now(), state)
        return (
            store.execute(f"insert into log ({_COLUMNS}) values (?, ?, ?, ?, ?)", row).lastrowid
            or 0
        )


def undo(workspace: Path, number: int) -> None:
    with opened(workspace) as store:
        store.execute("delete from log where number = ?", [number])


def now() -> str:
    return datetime.now(UTC).replace(tzinfo=None).isoformat(" ")


def start_from(connection: Connection, workspace: Path) -> None:
    """A workspace that came without `desk/` keeps the decisions that its warehouse has."""
    if not (workspace / FILE).exists() and has_table(connection, "decisions"):
        columns = _COLUMNS.replace("decided_at", "decided_at::varchar")
        rows = connection.execute(f"select {columns} from decisions order by decided_at").fetchall()
        with opened(workspace) as store:
            store.executemany(f"insert into log ({_COLUMNS}) values (?, ?, ?, ?, ?)", rows)


def copy_into(connection: Connection, workspace: Path) -> None:
    if (rows := _as_json(connection, workspace)) is None:
        return
    stored = f"select {_COLUMNS} from decisions"
    differences = f"(({stored}) except ({_ROWS})) union all (({_ROWS}) except ({stored})) limit 1"
    if connection.execute(differences, [rows, rows]).fetchall():
        with transaction(connection):
            connection.execute("delete from decisions")
            connection.execute(f"insert into decisions by name {_ROWS}", [rows])


def show_in(connection: Connection, workspace: Path) -> None:
    if (rows := _as_json(connection, workspace)) is not None:
        connection.execute(f"create temp table decisions as {_ROWS}", [rows])


def _as_json(connection: Connection, workspace: Path) -> str | None:
    if not ((workspace / FILE).exists() and has_table(connection, "decisions")):
        return None
    with opened(workspace) as store:
        return json.dumps([dict(row) for row in store.execute("select * from latest")])
