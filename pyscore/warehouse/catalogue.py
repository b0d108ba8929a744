"""Database comments for the tables that Python writes, from their descriptions as dbt sources."""

from functools import cache
from typing import Any

from pyscore.bundle import BUNDLE
from pyscore.warehouse.connection import Connection
from pyscore.warehouse.quoting import identifier, literal

_FOLDER = BUNDLE / "dbt_project" / "models" / "results"

_COMMENTS = """
with tables as (
    select table_oid, table_name, comment from duckdb_tables()
    where database_name = current_database() and schema_name = 'main'
)

select table_name, null, comment from tables
union all
select table_name, column_name, comment from duckdb_columns() semi join tables using (table_oid)
"""

_FEATURE_COMMENTS = """
with commented as (
    select table_name, column_name, comment from duckdb_columns()
    where database_name = current_database()
)

select of_view.table_name, column_name, min(own.comment)
from commented as of_view
inner join commented as own using (column_name)
where of_view.table_name in ('question_features', 'question_frames') and of_view.comment is null
    and own.comment is not null
    and own.table_name in (
        select unnest((meta -> 'feature_models')::varchar[]) from build.models
        where name = 'question_features'
    )
group by all
"""


def describe(connection: Connection) -> None:
    """Comment the tables that exist, and their columns. Writes only the comments that differ."""
    wanted = {
        (name, None if part is table else part["name"]): part["description"]
        for name, table in sources().items()
        for part in (table, *table["columns"])
    }
    statements = []
    for table, column, comment in connection.execute(_COMMENTS).fetchall():
        if (text := wanted.get((table, column), comment)) != comment:
            name = f"main.{identifier(table)}"
            subject = f"column {name}.{identifier(column)}" if column else f"table {name}"
            statements.append(f"comment on {subject} is {literal(text)}")
    if statements:
        connection.execute(";\n".join(statements))


def describe_features(connection: Connection) -> None:
    """In the views that gather features, give each the comment that it has in its own model."""
    statements = [
        f"comment on column main.{view}.{identifier(column)} is {literal(text)}"
        for view, column, text in connection.execute(_FEATURE_COMMENTS).fetchall()
    ]
    if statements:
        connection.execute(";\n".join(statements))


@cache
def sources() -> dict[str, dict[str, Any]]:
    """Each table's declaration, by its name."""
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)  # PyYAML can be built without libyaml
    return {
        table["name"]: table
        for path in sorted(_FOLDER.glob("*.yml"))
        for source in yaml.load(path.read_bytes(), loader).get("sources", [])
        for table in source["tables"]
    }
