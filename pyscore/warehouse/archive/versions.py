"""Storing each version of a row once, and each long text once."""

from collections.abc import Collection, Iterable

from pyscore.warehouse.archive import records
from pyscore.warehouse.archive.records import Load
from pyscore.warehouse.archive.tables import Table, relation_of
from pyscore.warehouse.connection import Connection
from pyscore.warehouse.quoting import identifier, literal

# These tell where a row was read. They are no part of a version.
_PLACE = ("load_id", "site", "text_in", "line_hash", "part", "position", "fault")
_IDS_A_ROW = 16_384
# A row that is changed after it was read loses its hash.
_IS_PARSED = "values_in is null or line_hash is null"
# Texts that seldom repeat, so that a dictionary of them gains nothing.
_VARIED = ("title", "revision_guid", "display_name", "website_url", "profile_image_url")


class Incoming:
    """The rows of one load, while they are read, checked and merged.

    A site's first rows go straight into the raw table. Later ones wait in a temporary table, less
    the long texts that are stored already, until `store` tells the new versions from the old.
    A line of XML that an earlier dump had is not parsed again: its hash names its version.
    """

    def __init__(self, connection: Connection, table: Table, site: str) -> None:
        self.connection, self.table = connection, table
        self.load_id = records.new_load_id(connection)
        self._stored = f"{table.relation} where site = {literal(site)}"
        self._is_first = not connection.execute(f"select 1 from {self._stored} limit 1").fetchall()
        self.relation = table.relation if self._is_first else f"incoming_{table.name}"
        self.rows = f"{self.relation} where load_id = {self.load_id}"
        if self._is_first:
            self._choose_compression()
        else:
            connection.execute(
                f"create temp table {self.relation} as "
                f"select *, null::integer as values_in from {table.relation} limit 0"
            )

    def insert(self, rows: str, *, skips_known_lines: bool = False) -> None:
        """Take the rows of a query with the raw model's columns."""
        key, text = self.table.key, self.table.long_text
        if text and not self._is_first:
            rows = f"""
                select arrived.* replace (
                    if(known.load_id is null, arrived.{text}, null) as {text},
                    known.load_id as text_in
                )
                from ({rows}) as arrived
                left join (
                    select load_id, {key}, text_hash from {self._stored} and text_in is null
                ) as known
                    on arrived.{key} = known.{key}
                    and if(arrived.{text} = '', null, arrived.text_hash) = known.text_hash
            """
        if skips_known_lines and not self._is_first:
            rows = self._with_known_lines_skipped(rows)
        # DuckDB takes a file for a few rows, and would hold all of it in memory for the join.
        self.connection.execute(
            f"""
            set disabled_optimizers = 'build_side_probe_side';
            insert into {self.relation} by name from ({rows});
            reset disabled_optimizers
            """
        )

    def _with_known_lines_skipped(self, rows: str) -> str:
        text = self.table.long_text
        return f"""
            with sifted as materialized (
                select
                    if(known.line_hash is null, line, null) as line, lines.line_hash, position,
                    known.line_hash is not null as is_known
                from temp.xml_lines as lines
                left join (select line_hash from {self._stored}) as known using (line_hash)
            ),

            xml_lines as (from sifted where not is_known)

            from ({rows})
            union all by name
            select
                * exclude ({text or "position"}) replace (
                    {self.load_id} as load_id,
                    getvariable('part') as part,
                    if(text_hash is null, null, coalesce(text_in, stored.load_id)) as text_in
                ),
                stored.load_id as values_in
            from (from {self._stored}) as stored
            semi join (select line_hash from sifted where is_known) using (line_hash)
        """

    def store(self) -> None:
        if self._is_first:
            return
        key, stored = self.table.key, self.table.relation
        parsed = f"(from {self.relation} where {_IS_PARSED})"
        is_same = " and ".join(
            f"arrived.{name} is not distinct from known.{name}"
            for name in map(identifier, self._columns())
            if name.strip('"') not in (*_PLACE, self.table.long_text)
        )
        self.connection.execute(
            f"""
            create temp table reused as
            select
                arrived.{key} as id,
                known.load_id as values_in,
                coalesce(known.text_in, known.load_id) as text_in,
                nullif(arrived.line_hash, known.line_hash) as new_hash
            from {parsed} as arrived
            inner join (from {self._stored}) as known on arrived.{key} = known.{key} and {is_same};

            update {stored} set line_hash = new_hash
            from reused
            where new_hash is not null and load_id = values_in and {key} = id;

            insert into {stored} by name
            select arrived.* exclude (values_in) from {parsed} as arrived
            anti join reused on arrived.{key} = reused.id;

            insert into raw.reused_rows
            select {self.load_id}, values_in, text_in, list_sort(list(id)) from (
                select id, values_in, text_in from reused
                union all
                select {key}, values_in, coalesce(text_in, values_in) from {self.relation}
                where not ({_IS_PARSED})
                union all
                select {key}, load_id, text_in from {stored}
                where load_id = {self.load_id} and text_in is not null
            )
            group by values_in, text_in, id // {_IDS_A_ROW}
            order by min(id);

            drop table reused;
            drop table {self.relation}
            """
        )

    def _columns(self) -> dict[str, str]:
        described = self.connection.execute(f"describe {self.table.relation}").fetchall()
        return {name: kind for name, kind, *_ in described}

    def _choose_compression(self) -> None:
        """dbt cannot say so when it creates the table. zstd is smaller, and quicker to write."""
        text, relation = self.table.long_text, self.table.relation
        if text and not self.connection.execute(f"select 1 from {relation} limit 1").fetchall():
            columns = (
                f"{identifier(name)} {kind}"
                + " using compression zstd" * (name in (text, *_VARIED))
                for name, kind in self._columns().items()
            )
            self.connection.execute(f"create or replace table {relation} ({', '.join(columns)})")


def shown(loads: Collection[Load]) -> str:
    """A query for the versions that these loads of one table show, each with `shown_in`.

    Where a version's `text_in` is set, its long text is not there.
    """
    first = next(iter(loads))
    stored, key = relation_of(first.table_name), first.declared[0]
    ids = ", ".join(str(load.load_id) for load in loads)
    return f"""
        select load_id as shown_in, * from {stored} where load_id in ({ids}) and text_in is null
        union all
        select reused.load_id, versions.*
        from (
            select load_id, values_in, unnest(ids) as id from raw.reused_rows
            where load_id in ({ids})
        ) as reused
        inner join {stored} as versions
            on reused.values_in = versions.load_id and reused.id = versions.{key}
    """


def have_same_rows(connection: Connection, one: Load, other: Load) -> bool:
    if one.row_count != other.row_count:
        return False
    differing = f"""
        select 1 from ({shown([one, other])})
        group by {one.declared[0]}, load_id
        having count(*) = 1
        limit 1
    """
    return not connection.execute(differing).fetchall()


def release(connection: Connection, site: str, loads: Iterable[Load]) -> None:
    """Delete what only these loads showed. They must be off the record by now."""
    keys = {}
    for load in loads:
        connection.execute("delete from raw.reused_rows where load_id = ?", [load.load_id])
        keys[load.table_name] = load.declared[0]
    for table, key in keys.items():
        recorded = (
            "select load_id from raw.loaded_tables where site = $site and table_name = $table"
        )
        connection.execute(
            f"""
            delete from {relation_of(table)}
            where site = $site and load_id not in ({recorded}) and not exists (
                from (
                    select stored_in, unnest(ids) as id
                    from (select *, unnest([values_in, text_in]) as stored_in from raw.reused_rows)
                    where load_id in ({recorded}) and stored_in not in ({recorded})
                )
                where stored_in = load_id and id = {key}
            )
            """,
            {"site": site, "table": table},
        )
