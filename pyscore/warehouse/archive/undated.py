"""Where an export with no date stands among a site's snapshots.

Its newest timestamp is only the earliest that it can be from. So it comes after every dated
snapshot, and moves on when a later one is added.
"""

from datetime import date, timedelta

from pyscore.warehouse.archive import records
from pyscore.warehouse.archive.records import LoadedSnapshot
from pyscore.warehouse.connection import Connection


def place_last(connection: Connection, snapshots: list[LoadedSnapshot]) -> None:
    """`snapshots` are all of one site's. Those that move get their new dates."""
    undated = sorted(
        (each for each in snapshots if each.is_undated),
        key=lambda each: (each.earliest_date, each.loads["posts"].summary, each.digests),
    )
    day = max((each.snapshot_date for each in snapshots if not each.is_undated), default=date.min)
    moves = []
    for snapshot in undated:
        day = max(day + timedelta(1), snapshot.earliest_date or date.min)
        if day != snapshot.snapshot_date:
            moves.append((snapshot, day))
    move(connection, moves)


def notice(export: LoadedSnapshot) -> str:
    return (
        f"{export.loads['posts'].label} has no date, so it counts as the latest snapshot, "
        f"{export.label}, and its view counts reach no feature. Adding it with --date says when "
        "it is from."
    )


def move(connection: Connection, moves: list[tuple[LoadedSnapshot, date]]) -> None:
    for snapshot, _ in moves:
        records.erase(connection, snapshot)
    for snapshot, day in moves:
        snapshot.snapshot_date = day
        records.write(connection, snapshot)
