"""Reading the warehouse with SQL, and writing the result out."""

DIALECTS = ("duckdb", "tsql")
