"""Reading the warehouse with SQL."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from pyscore.errors import PyscoreError
from pyscore.formatting.terminal import inert, unicode_stdout
from pyscore.warehouse.disk import explaining_full_disk
from pyscore.workspace.models import Models

if TYPE_CHECKING:
    import pandas as pd

    from pyscore.warehouse.connection import Connection

DIALECTS = ("duckdb", "tsql")
TERMINAL_CELL_WIDTH = 80

_SUFFIXES = {
    ".csv": "csv",
    ".json": "json",
    ".parquet": "parquet",
    ".md": "markdown",
    ".tex": "latex",
    ".txt": "table",
}
_MAKERS = {
    "predictions": "pyscore train`, then `pyscore predict",
    "saved_models": "pyscore train",
    "evaluation_": "pyscore evaluate",
    "question_": "pyscore build",
}


class Querying(Models):
    def analyses(self) -> dict[str, str]:
        """What each ready analysis shows, by its name."""
        from pyscore.querying import ad_hoc

        return {name: ad_hoc.description(path) for name, path in ad_hoc.analyses().items()}

    def query(
        self,
        sql: str | Path,
        *,
        dialect: str = "duckdb",
        site: str | None = None,
        params: Mapping[str, object] | None = None,
    ) -> "pd.DataFrame":
        """The result of `sql`: a query, a file of SQL, or the name of an analysis. Only reads.

        With `dialect="tsql"` it is a Data Explorer query. `params` fills its `##name##`
        parameters, or DuckDB's `$name`. With `site`, the tables hold that site's rows only.
        """
        from pyscore.querying.ad_hoc import interruptible

        with self._results(sql, dialect, site, params) as (connection, results):
            return interruptible(connection, lambda: connection.execute(self._last(results)).df())

    def export(
        self,
        sql: str | Path,
        output: str | Path | None = None,
        format: str | None = None,
        *,
        dialect: str = "duckdb",
        site: str | None = None,
        params: Mapping[str, object] | None = None,
    ) -> None:
        """Like `query`, but streams the result to a file, or else to standard output.

        The format follows the file's suffix unless it is given. A file appears only when whole.
        """
        from pyscore.querying.ad_hoc import interruptible

        format = self._format_of(output, format)
        with self._results(sql, dialect, site, params) as (connection, results):
            chosen = results if format == "table" else [self._last(results)]
            if output is None:
                with unicode_stdout():
                    _write(connection, chosen, sys.stdout, format)
                return
            with self._output(output) as path:
                if format == "parquet":
                    save = partial(connection.sql(chosen[0]).write_parquet, compression="zstd")
                    interruptible(connection, partial(save, str(path)))
                else:
                    with path.open("w", encoding="utf-8", newline="") as out:
                        _write(connection, chosen, out, format)

    def _format_of(self, output: str | Path | None, format: str | None) -> str:
        if output is None and format == "parquet":
            raise PyscoreError("Parquet goes to a file. Name one with -o FILE.parquet.")
        chosen = format or (_SUFFIXES.get(Path(output).suffix.lower()) if output else "table")
        if chosen is None:
            raise PyscoreError(
                f"The name {output} does not tell its format. "
                f"End it in one of {', '.join(_SUFFIXES)}, or give --format."
            )
        return chosen

    @contextmanager
    def _output(self, output: str | Path) -> Iterator[Path]:
        """A path to write to, which takes the place of `output` if all goes well."""
        from uuid import uuid4

        named = Path(output).expanduser()
        path = named.resolve()
        folders = {*named.absolute().parents, *path.parents}  # dumps/ holds links
        if path == self.warehouse_path or {self.dumps_path, self.models_path} & folders:
            raise PyscoreError(f"{output} is among the workspace's own files. Choose another name.")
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

    def _last(self, results: list[str]) -> str:
        if len(results) > 1:
            self._say(f"This is the last of {len(results)} results. A table shows them all.")
        return results[-1]

    @contextmanager
    def _results(
        self, sql: str | Path, dialect: str, site: str | None, params: Mapping[str, object] | None
    ) -> "Iterator[tuple[Connection, list[str]]]":
        """A read-only connection, and a DuckDB query on it for each result of `sql`."""
        import duckdb

        from pyscore.querying import ad_hoc

        if dialect not in DIALECTS:
            raise PyscoreError(f"There is no dialect {dialect!r}. Choose duckdb or tsql.")
        text = ad_hoc.text_of(sql)
        origin = "The query" if text == sql else str(sql)
        with explaining_full_disk(), self.connect() as connection:
            self._say_if_unbuilt(connection)
            try:
                if dialect == "tsql":
                    from pyscore.tsql.script import Script

                    script = Script(connection, self._one_site(connection, site), self._say)
                    run = partial(script.run, text, params or {})
                else:
                    ad_hoc.require_results(connection, sql)
                    if site is not None:
                        ad_hoc.keep_site(connection, self._one_site(connection, site), text)
                    run = partial(ad_hoc.run, connection, text, params or {})
                results = ad_hoc.interruptible(connection, run)
                if not results:
                    raise PyscoreError("It has no SELECT that gives a result.")
                yield connection, results
            except (duckdb.Error, PyscoreError) as error:
                raise PyscoreError(f"{origin} failed. {_explained(error, dialect)}") from None

    def _one_site(self, connection: "Connection", site: str | None) -> str:
        sites = self._sites(connection, site)
        if len(sites) > 1:
            raise PyscoreError(f"Name a site with --site: {', '.join(sites)}.")
        return sites[0]


def _explained(error: Exception, dialect: str) -> str:
    message = str(error)
    if dialect == "tsql":
        from pyscore.tsql.errors import reworded

        return reworded(message)
    for table, command in _MAKERS.items():
        if f"Table with name {table}" in message.replace('"', ""):
            return f"{message}\nTables like it are written by `{command}`."
    if "Parser Error" in message or "Table with name" in message:
        return f"{message}\nFor a Data Explorer query, add --dialect tsql."
    return message


def _write(connection: "Connection", queries: list[str], out: TextIO, format: str) -> None:
    from pyscore.formatting import tables
    from pyscore.querying.ad_hoc import streamed

    for number, query in enumerate(queries):
        columns, rows = streamed(connection, query)
        out.write("\n" if number else "")
        if columns == ["explain_key", "explain_value"] and format == "table":
            out.writelines(f"{inert(plan)}\n" for _, plan in rows)
            continue
        width = TERMINAL_CELL_WIDTH if out.isatty() and len(columns) > 1 else None
        tables.write(out, columns, rows, format, digits=None, width=width)
