"""A warehouse's contents, for comparing two of them."""

import duckdb

_DERIVED = """
select table_schema || '.' || table_name from information_schema.tables
where table_schema in ('main', 'staging', 'intermediate')
    and not regexp_matches(table_name, '^(saved_models|predictions|evaluation_|refine)')
"""


def derived_tables(path, names=None):
    """The rows of every table and view that comes from the snapshots, or of those named."""
    with duckdb.connect(path, read_only=True) as connection:
        names = names or [name for (name,) in connection.execute(_DERIVED).fetchall()]
        return {name: connection.execute(f"from {name} order by all").fetchall() for name in names}


def differing(one, other):
    return sorted(name for name in one.keys() | other.keys() if one.get(name) != other.get(name))
