"""Taking a snapshot out of the warehouse, which only `remove` and `add --replace` do."""

from pyscore.warehouse.archive import records, versions
from pyscore.warehouse.archive.records import Load, LoadedSnapshot
from pyscore.warehouse.connection import Connection


def remove(connection: Connection, snapshot: LoadedSnapshot) -> None:
    records.erase(connection, snapshot)
    records.note_removal(connection, snapshot)
    versions.release(connection, snapshot.site, snapshot.loads.values())


def describe_loss(connection: Connection, going: list[Load], staying: list[Load]) -> str:
    """What goes with these loads of one site, given those that stay."""
    counts: dict[str, int] = {}
    for load in going:
        counts[load.table_name] = counts.get(load.table_name, 0) + load.row_count
    rows = ", ".join(f"{count:,} of {table}" for table, count in counts.items())
    posts, others = ([x for x in loads if x.table_name == "posts"] for loads in (going, staying))
    if not posts:
        return f"its rows ({rows})"
    elsewhere = f"except select post_id from ({versions.shown(others)})" if others else ""
    [(questions,)] = connection.execute(
        f"""
        select count(*) from (
            select distinct post_id from ({versions.shown(posts)}) where post_type_id = 1
            {elsewhere}
        )
        """
    ).fetchall()
    return f"its rows ({rows}), with {questions:,} questions that no other snapshot has"


def describe_removal(
    connection: Connection, going: list[LoadedSnapshot], staying: list[LoadedSnapshot]
) -> str:
    """For snapshots of one site."""
    loads = ([load for each in part for load in each.loads.values()] for part in (going, staying))
    what = going[0].label if len(going) == 1 else f"{going[0].site} ({len(going)} snapshots)"
    results = "" if staying else " Its models, predictions and evaluations go with it."
    return f"Removing {what} takes away {describe_loss(connection, *loads)}.{results}"
