"""The DuckDB file: its connection, its archive, its build, and the frames read from it."""
