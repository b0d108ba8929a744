"""Data Explorer's tables of codes, which no dump holds. The schema `lookups` has them."""

from pyscore.errors import PyscoreError
from pyscore.warehouse.connection import Connection, has_table

TABLES = {
    "PostTypes": "post_types",
    "VoteTypes": "vote_types",
    "PostHistoryTypes": "post_history_types",
    "CloseReasonTypes": "close_reason_types",
    "LinkTypes": "link_types",
}


def definition(connection: Connection, name: str) -> str:
    """The query for one of the TABLES, with Data Explorer's columns."""
    table = TABLES[name]
    if not has_table(connection, table, "lookups"):
        raise PyscoreError(f"The warehouse has no table lookups.{table} yet. Run `pyscore build`.")
    key = f"{table.removesuffix('s')}_id"
    return f"select cast({key} as integer) as Id, name as Name from lookups.{table}"
