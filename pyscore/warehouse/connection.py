"""Opening the warehouse, with the same settings for dbt and for Python."""

import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb

from pyscore.errors import PyscoreError, WarehouseHeld
from pyscore.warehouse import version

Connection = duckdb.DuckDBPyConnection

# A writer touches this file in the workspace, and the desk then keeps out of its way.
WANTED = Path("desk", ".wanted")

_SECONDS_OF_PATIENCE = 30
_SECONDS_OF_SILENCE = 0.5
# As DuckDB says it on Linux and macOS, and on Windows.
_IS_LOCKED = re.compile("Could not set lock|being used by another process|File is already open in")
# DuckDB's limit covers its own buffers. The rest is for dbt, unpacking and the models.
_SHARE = 0.6


def settings() -> dict[str, Any]:
    """DuckDB's configuration. Memory and threads follow the machine unless they are set."""
    memory, threads = os.environ.get("PYSCORE_MEMORY"), os.environ.get("PYSCORE_THREADS")
    return {
        # DuckDB 2's own format does not open in 1.4 and 1.5 clients.
        "storage_compatibility_version": "v1.4.0",
        # A small table takes a whole block, and so does each change to one.
        "default_block_size": 65_536,
        # Where DuckDB expects few rows it compares every pair, and its guess can be far too low.
        "asof_loop_join_threshold": 0,
        "autoinstall_known_extensions": False,
        "memory_limit": f"{_bytes(memory) * _SHARE:.0f}B" if memory else f"{_SHARE:.0%}",
        **({"threads": threads} if threads else {}),
    }


def _bytes(size: str) -> int:
    with duckdb.connect() as parser:
        return int(parser.execute("select parse_formatted_bytes(?)", [size]).fetchall()[0][0])


def memory_budget() -> int:
    """The bytes that all of pyscore may use."""
    with duckdb.connect(config=settings()) as connection:
        return int(memory_limit(connection) / _SHARE)


def memory_limit(connection: Connection) -> int:
    query = "select parse_formatted_bytes(current_setting('memory_limit'))"
    return int(connection.execute(query).fetchall()[0][0])


def connect(
    path: Path,
    *,
    read_only: bool = True,
    say: Callable[[str], None] = lambda _: None,
    is_changing: Callable[[], bool] = lambda: False,
) -> Connection:
    """A writer waits for other programs to let go, and a reader while pyscore `is_changing` it."""
    with opening(path, must_exist=read_only):
        # A checkpoint would otherwise rewrite every table, to merge the build's small row groups.
        config = settings() | {"max_vacuum_tasks": 0}
        if not read_only:
            _make_room_for_log(path)
        started, has_said = time.monotonic(), False
        while True:
            try:
                if not read_only:
                    with suppress(OSError):  # There is no such folder without a desk.
                        (path.parent / WANTED).touch()
                return duckdb.connect(path, read_only=read_only, config=config)
            except duckdb.ConnectionException:
                if not read_only:
                    raise
                # This process has it open with other settings, and DuckDB allows only one set.
                return duckdb.connect(path, read_only=True)
            except duckdb.IOException as error:
                waited = time.monotonic() - started
                patience = _patience() if not read_only or is_changing() else 0
                if not _IS_LOCKED.search(str(error)) or waited >= patience:
                    raise
                if waited > _SECONDS_OF_SILENCE and not has_said:
                    say(f"Waiting up to {patience:g} s for {_holder(error)} to let go of {path}.")
                    has_said = True
                time.sleep(0.1)


def _make_room_for_log(path: Path) -> None:
    """DuckDB takes a ? for the end of a path, and puts its log's ending in front of that."""
    before, mark, after = str(path.resolve()).partition("?")
    for ending in (".wal", ".wal.checkpoint", ".wal.recovery") if mark else ():
        Path(f"{before}{ending}?{after}").parent.mkdir(parents=True, exist_ok=True)


def _patience() -> float:
    try:
        return float(os.environ.get("PYSCORE_WAIT") or _SECONDS_OF_PATIENCE)
    except ValueError:
        raise PyscoreError("PYSCORE_WAIT takes a number of seconds, such as 60.") from None


def _holder(error: Exception) -> str:
    named = re.search(r"(?:held|open) in\s+(.*?\(PID \d+\))", str(error), re.DOTALL)
    return named[1] if named else "another connection"


@contextmanager
def opening(path: Path, *, must_exist: bool = True) -> Iterator[None]:
    """Around the opening or attaching of a warehouse: says why that fails, if it does."""
    version.check(path.parent)
    if must_exist and not path.exists():
        raise PyscoreError(
            f"There is no warehouse at {path}. Run `pyscore run PATH` on a dump, "
            "or `pyscore fetch SITE`, or name another workspace with -w."
        )
    try:
        yield
    except (duckdb.IOException, duckdb.ConnectionException, duckdb.ResourceInUseException) as error:
        if not isinstance(error, duckdb.IOException) or _IS_LOCKED.search(str(error)):
            raise WarehouseHeld(
                f"{path} is held open by {_holder(error)}, such as a notebook, a DuckDB client or "
                "a running build. Nothing was changed. Close it, then try again."
            ) from None
        raise PyscoreError(
            f"{path} cannot be opened: {error}\n"
            "If it is damaged, put a backup in its place. Or keep it under another name, and "
            "`pyscore run` makes a new one from the files that dumps/ still has."
        ) from None
    except (duckdb.InvalidInputException, duckdb.ParserException, duckdb.SyntaxException) as error:
        raise PyscoreError(
            f"{error}\nPYSCORE_MEMORY takes a size such as 4GB, and PYSCORE_THREADS a number."
        ) from None


@contextmanager
def transaction(connection: Connection) -> Iterator[Connection]:
    connection.begin()
    try:
        yield connection
    except BaseException:
        connection.rollback()
        raise
    connection.commit()


def has_table(connection: Connection, name: str, schema: str = "main") -> bool:
    """Whether a table or view of this name exists."""
    found = connection.execute(
        "select 1 from information_schema.tables where table_schema = ? and table_name = ?",
        [schema, name],
    )
    return bool(found.fetchall())
