"""Points the dbt source `inbox`, which the raw models read, at one file."""

from pyscore.dumps.parts import Part
from pyscore.dumps.streams import MAX_ROW_BYTES
from pyscore.warehouse.archive.tables import Table
from pyscore.warehouse.connection import Connection
from pyscore.warehouse.quoting import identifier, literal

_LIMITS = f"max_line_size = {MAX_ROW_BYTES}, buffer_size = {2 * MAX_ROW_BYTES}"
_PARQUET_TEXT = "nullif(#{number}::varchar, '')"
# Some databases have no NULL. They write a missing date as 1970-01-01, and a missing id as 0.
_NO_DATE = r"^(0$|1970-01-01|0?1[/.-]0?1[/.-]1970)"


def point_at_xml(connection: Connection, part: Part, path: str, table: Table, salt: int) -> None:
    """Lines have the same hash if they are the same, and `salt` says that they are parsed alike."""
    # Rows are numbered on one core. The quick reading is repeated if it finds a fault, so it
    # needs no numbers.
    position = "row_number() over ()" if part.is_careful else "null::bigint"
    line_hash = "null" if part.is_careful else f"xor(hash_of(line), {salt}::ubigint)"
    lines = f"""
        select line, {line_hash}::ubigint as line_hash, {position} as position
        from read_csv(
            {literal(path)}, columns = {{'line': 'varchar'}}, header = false, auto_detect = false,
            delim = chr(1), quote = '', escape = '', strict_mode = false, {_LIMITS},
            compression = '{"none" if part.lines_above else "zstd"}', skip = {part.lines_above},
            hive_partitioning = false
        )
        where line <> {literal(f"</{part.root}>")}
    """
    _define(connection, table, lines, {}, "(select '' as place, 0 as position where false)")


def point_at_cells(
    connection: Connection,
    part: Part,
    path: str,
    table: Table,
    texts: dict[str, str],
    *,
    needs_key: bool,
) -> None:
    """`texts` has the SQL of each column. With `needs_key`, rows that have no id are left out."""
    key = texts[table.key]
    conditions = [f"isfinite(try_cast({key} as double))" if needs_key else "true"]
    if part.format == "parquet":
        rows = f"""
            select {_numbered(part, _PARQUET_TEXT)}, file_row_number + 1 as position
            from read_parquet(
                {literal(path)}, hive_partitioning = false, file_row_number = true,
                binary_as_string = true
            )
        """
        rows = f"select *, null::varchar as place from ({rows}) where {conditions[0]}"
    else:
        if part.format == "csv":
            # Spreadsheets leave empty rows, and joined exports repeat their header.
            conditions.append("trim(concat(*columns(*)), ' |' || chr(30)) != ''")
            conditions.append(f"{key} is distinct from {literal(part.header[int(key[1:])])}")
        rows = f"""
            select *, row_number() over () as position
            from ({_csv(part, path) if part.format == "csv" else _json(part, path)})
            where {" and ".join(conditions)}
        """
    texts = {name: _without_stand_ins(table, name, text) for name, text in texts.items()}
    no_lines = "select '' as line, 0::ubigint as line_hash, 0 as position where false"
    _define(connection, table, no_lines, texts, f"({rows})")


def _without_stand_ins(table: Table, column: str, text: str) -> str:
    if table.types[column] == "timestamp" and column not in table.required:
        return f"if(regexp_matches({text}, '{_NO_DATE}'), null, {text})"
    is_reference = column.endswith("_id") and not column.endswith("type_id") and column != table.key
    return f"if({text} in ('0', '0.0'), null, {text})" if is_reference else text


def _csv(part: Part, path: str) -> str:
    # After a header of `a, b`, every value has a space in front.
    values = "nullif(trim(columns(*), ' '), '')" if part.header[-1].startswith(" ") else "*"
    columns = ", ".join(f"'c{number}': 'varchar'" for number in range(len(part.header)))
    # The parallel reader guesses where rows begin, and posts can look like CSV.
    return f"""
        select {values}, null::varchar as place from read_csv(
            {literal(path)}, header = true, auto_detect = false, compression = 'zstd',
            delim = {literal(part.delimiter)}, quote = '"', escape = '"', parallel = false,
            {_LIMITS}, columns = {{{columns}}}
        )
    """


def _json(part: Part, path: str) -> str:
    place = "coalesce(json ->> 'place', 'a recheck')" if part.format == "api" else "null::varchar"
    return f"""
        select
            {_numbered(part, "nullif(json ->> {name}, '')")},
            {place} as place
        from read_ndjson_objects({literal(path)}, compression = 'zstd')
    """


def _numbered(part: Part, value: str) -> str:
    return ", ".join(
        f"{value.format(number=number + 1, name=literal(name))} as c{number}"
        for number, name in enumerate(part.header)
    )


def _define(
    connection: Connection, table: Table, lines: str, texts: dict[str, str], rows: str
) -> None:
    columns = (
        f"({texts.get(name, 'null')})::varchar as {identifier(name)}" for name in table.types
    )
    connection.execute(
        f"""
        create or replace temp view xml_lines as {lines};
        create or replace temp view cells as
        select {", ".join(columns)}, place, null::ubigint as line_hash, position from {rows}
        """
    )
