"""Converts the raw tables of format 1, which stored every snapshot whole. It needs no dump."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pyscore.dumps import names, snapshots
from pyscore.dumps.digests import Digests
from pyscore.dumps.snapshots import Snapshot
from pyscore.warehouse.archive import cuts, merging, records, undated
from pyscore.warehouse.archive.reading import PartRead
from pyscore.warehouse.archive.records import Load, LoadedSnapshot
from pyscore.warehouse.archive.tables import Table
from pyscore.warehouse.archive.versions import Incoming
from pyscore.warehouse.connection import Connection, has_table
from pyscore.warehouse.quoting import identifier, literal

Row = dict[str, Any]  # of format 1's `raw.raw_snapshots`

_ONLY_IN_PAGES = ["closed_reason", "locked_date", "migrated_to", "migrated_from"]
_RETIRED = """
drop table raw.raw_snapshots;
drop table if exists build.models;
drop view if exists intermediate.int_token_uses;
drop table if exists intermediate.int_tokens;
"""


def is_present(connection: Connection) -> bool:
    query = "from duckdb_tables() where schema_name = 'raw' and table_name = 'raw_snapshots'"
    return bool(connection.execute(query).fetchall())


def was_converted(connection: Connection) -> bool:
    return has_table(connection, "loaded_snapshots", "raw")


def convert(
    connection: Connection,
    long_texts: dict[str, tuple[str | None, str]],
    workspace: Path,
    say: Callable[[str], None],
) -> None:
    """`long_texts` has each table's long text, and SQL for its hash. Call it in a transaction."""
    rows = connection.sql("from raw.raw_snapshots order by site, snapshot_date").to_dicts()
    say(f"Upgrading {workspace} to format 2. This is done once, and takes as long as a build.")
    held = [name for name in long_texts if has_table(connection, name, "raw")]
    tables = [_create_table(connection, name, long_texts[name][0]) for name in held]
    inbox = snapshots.stored(workspace / "dumps") + snapshots.stored(workspace / "demo")
    with Digests(workspace) as digests:
        for row in rows:
            snapshot = LoadedSnapshot(row["site"], row["snapshot_date"], host=row["host"])
            snapshot.given_as_whole = row["is_whole"] if row["is_vouched_for"] else None
            snapshot.is_synthetic = row["is_synthetic"]
            for found in inbox:
                _recognise_files(snapshot, row["files_fingerprint"], found, digests)
            for table in tables:
                if load := _load(connection, table, long_texts[table.name][1], row):
                    load.digests = snapshot.digests
                    snapshot.loads[table.name] = load
            # The newest timestamp may have been in a row that a later one of its id overruled.
            if row["newest_at"] not in (load.newest_at for load in snapshot.loads.values()):
                snapshot.loads["posts"].newest_at = row["newest_at"]
            snapshot.cut_tables = cuts.cut_tables(connection, snapshot)
            if _may_be_undated_export(snapshot, row, links := _links(workspace, snapshot)):
                snapshot.earliest_date = snapshot.snapshot_date
                if links:
                    folder = links[0].parent
                    folder.rename(folder.with_name(f"{snapshots.UNDATED}{folder.name}"))
            snapshot.renew()
            records.write(connection, snapshot)
    loaded = list(records.read(connection).values())
    for site in {each.site for each in loaded}:
        undated.place_last(connection, [each for each in loaded if each.site == site])
    for export in (each for each in loaded if each.is_undated):
        say(undated.notice(export))
    connection.execute("".join(f"drop table raw.{name};" for name in held) + _RETIRED)
    # A command of format 1 that was killed left the files that it had set aside here.
    if (set_aside := workspace / "dumps" / ".undo").exists():
        (workspace / "removed").mkdir(exist_ok=True)
        shutil.move(set_aside, workspace / "removed" / "set-aside")


def _links(workspace: Path, snapshot: LoadedSnapshot) -> list[Path]:
    """What lies in the folder where `add` put the snapshot's links."""
    folder = workspace / "dumps" / snapshot.site / str(snapshot.snapshot_date)
    return sorted(file for file in folder.glob("*") if file.name != names.SETTINGS_FILE)


def _may_be_undated_export(snapshot: LoadedSnapshot, row: Row, links: list[Path]) -> bool:
    """Format 1 dated these by their newest timestamp, and did not record that it had."""
    day = snapshot.snapshot_date
    is_export = not snapshot.is_whole and row["posts_file"] != snapshot.label  # as pages have
    is_dated_by_name = any(
        not link.is_symlink() or day in map(names.date_in, link.readlink().parts) for link in links
    )
    return is_export and day == row["newest_at"].date() and not is_dated_by_name


def _create_table(connection: Connection, name: str, long_text: str | None) -> Table:
    described = connection.execute(
        f"describe select * exclude (site, snapshot_date, part, fault) from raw.{name}"
    ).fetchall()
    types = {column: kind.lower() for column, kind, *_ in described}
    table = Table(name, next(iter(types)), [], types, long_text)
    columns = ", ".join(f"{identifier(column)} {kind}" for column, kind in types.items())
    connection.execute(
        f"""
        create or replace table {table.relation} (
            load_id integer, site varchar, {columns}, text_hash ubigint, text_in integer,
            line_hash ubigint, part integer, position bigint, fault varchar
        )
        """
    )
    return table


def _load(connection: Connection, table: Table, text_hash: str, row: Row) -> Load | None:
    old = f"""
        raw.{table.name}
        where site = {literal(row["site"])} and snapshot_date = '{row["snapshot_date"]}'
    """
    is_listed = table.name in row["tables"]
    if not is_listed and not connection.execute(f"select 1 from {old} limit 1").fetchall():
        return None
    incoming = Incoming(connection, table, row["site"])
    incoming.insert(
        f"""
        select
            * exclude (snapshot_date), {incoming.load_id} as load_id, {text_hash} as text_hash,
            null::integer as text_in
        from {old}
        """
    )
    supplied = [c for c in table.types if not is_listed or f"{table.name}.{c}" in row["columns"]]
    part = PartRead(0, row["posts_file"], supplied, files=[])
    if table.name == "posts":
        part.is_dump, part.lists_deletions = row["is_whole"], row["lists_deletions"]
    load = merging.finish(incoming, [part], has_dump=False)
    if load.is_dump:  # It need not be read again for the columns that only the API has.
        load.declared += _ONLY_IN_PAGES
    incoming.store()
    return load


def _recognise_files(
    snapshot: LoadedSnapshot, fingerprint: str, found: Snapshot, digests: Digests
) -> None:
    if found.site != snapshot.site or found.date not in (None, snapshot.snapshot_date):
        return
    present = [file for file in found.files if file.exists()]
    if snapshots.format_1_fingerprint(found) == fingerprint:
        snapshot.digests = sorted({digests[file] for file in present})
    elif found.date:
        # They may be the loaded files or not, so they are left alone. A build reports a download
        # that has been written since it was linked. The fingerprint tells those that come back.
        snapshot.former_digests = [fingerprint] + [
            digests[file] for file in present if file.stat().st_mtime <= file.lstat().st_mtime
        ]
    else:
        return
    snapshot.file_names = [file.name for file in found.files]
