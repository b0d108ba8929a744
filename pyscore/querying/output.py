"""Writing results to a file or to standard output."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TextIO
from uuid import uuid4

from pyscore.errors import PyscoreError
from pyscore.formatting import tables
from pyscore.formatting.terminal import inert, unicode_stdout
from pyscore.querying.ad_hoc import interruptible, streamed
from pyscore.warehouse.connection import Connection
from pyscore.warehouse.disk import explaining_full_disk
from pyscore.warehouse.folder import Folder

TERMINAL_CELL_WIDTH = 80

_SUFFIXES = {
    ".csv": "csv",
    ".json": "json",
    ".parquet": "parquet",
    ".md": "markdown",
    ".tex": "latex",
    ".txt": "table",
}


def write(
    folder: Folder,
    connection: Connection,
    queries: list[str],
    output: str | Path | None,
    format: str,
) -> None:
    if output is None:
        with unicode_stdout():
            _write(connection, queries, sys.stdout, format)
        return
    with replacing(folder, output) as path:
        if format == "parquet":
            save = partial(connection.sql(queries[0]).write_parquet, compression="zstd")
            interruptible(connection, partial(save, str(path)))
        else:
            with path.open("w", encoding="utf-8", newline="") as out:
                _write(connection, queries, out, format)


def format_of(output: str | Path | None, format: str | None) -> str:
    if output is None and format == "parquet":
        raise PyscoreError("Parquet goes to a file. Name one with -o FILE.parquet.")
    chosen = format or (_SUFFIXES.get(Path(output).suffix.lower()) if output else "table")
    if chosen is None:
        raise PyscoreError(
            f"The name {output} does not tell its format. "
            f"End it in one of {', '.join(_SUFFIXES)}, or give --format."
        )
    return chosen


def output_folder(folder: Folder, output: str | Path) -> Path:
    """The folder, which is made if it is not there."""
    _refuse_own(folder, output, (path := Path(output).expanduser()) / "file")
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PyscoreError(f"{output} cannot be used as a folder: {error.strerror}.") from None
    return path


def _refuse_own(folder: Folder, output: str | Path, named: Path) -> None:
    folders = {*named.absolute().parents, *named.resolve().parents}  # dumps/ holds links
    if named.resolve() == folder.warehouse or {folder.dumps, folder.models} & folders:
        raise PyscoreError(f"{output} is among the workspace's own files. Choose another name.")


@contextmanager
def replacing(folder: Folder, output: str | Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `output` if all goes well."""
    named = Path(output).expanduser()
    path = named.resolve()
    _refuse_own(folder, output, named)
    if path.is_dir() or not path.parent.is_dir():
        raise PyscoreError(f"{output} cannot be written. Name a file in a folder that exists.")
    if named.exists() and not named.is_file():  # a device or a pipe
        yield named
        return
    draft = path.with_name(f".{uuid4().hex}.part")
    try:
        with explaining_full_disk():
            yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _write(connection: Connection, queries: list[str], out: TextIO, format: str) -> None:
    for number, query in enumerate(queries):
        columns, rows = streamed(connection, query)
        out.write("\n" if number else "")
        if columns == ["explain_key", "explain_value"] and format == "table":
            out.writelines(f"{inert(plan)}\n" for _, plan in rows)
            continue
        width = TERMINAL_CELL_WIDTH if out.isatty() and len(columns) > 1 else None
        tables.write(out, columns, rows, format, digits=None, width=width)
