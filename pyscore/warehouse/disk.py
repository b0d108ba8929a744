"""A full disk, whichever library runs into it."""

from collections.abc import Iterator
from contextlib import contextmanager

from pyscore.errors import PyscoreError

_FULL = "The disk is full"


@contextmanager
def explaining_full_disk() -> Iterator[None]:
    """Turns any error that a full disk led to into a `PyscoreError` that says so."""
    try:
        yield
    except Exception as error:
        import duckdb

        from pyscore.warehouse.building.failures import explain

        # These may quote a query or a post, and posts are often about full disks.
        quoting = (PyscoreError, duckdb.DataError, duckdb.ProgrammingError)
        # The last error may be that of a rollback, or blame something else.
        cause: BaseException | None = error
        while cause and _FULL not in str(cause):
            message = explain(RuntimeError(str(cause)), None) or ""
            if message.startswith(_FULL) and not isinstance(cause, quoting):
                raise PyscoreError(message) from None
            cause = cause.__context__
        raise
