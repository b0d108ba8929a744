"""The warehouse as the archive of all that was loaded: each version of a row, stored once.

The raw dbt models parse and type rows. This package decides which files they read and in what way,
checks the result, and keeps the record of which snapshot shows which row.
"""
