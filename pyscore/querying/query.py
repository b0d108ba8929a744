"""A user's query in either dialect, and whole tables as frames."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from pyscore.errors import PyscoreError
from pyscore.querying import DIALECTS, ad_hoc, output
from pyscore.tsql.errors import reworded
from pyscore.warehouse.connection import Connection, has_table
from pyscore.warehouse.disk import explaining_full_disk
from pyscore.warehouse.folder import Folder
from pyscore.warehouse.sites import chosen_sites, one_site, reading

if TYPE_CHECKING:
    import pandas as pd

_MAKERS = {
    "predictions": "pyscore train`, then `pyscore predict",
    "saved_models": "pyscore train",
    "evaluation_": "pyscore evaluate",
    "question_": "pyscore build",
}


@dataclass(frozen=True)
class Query:
    folder: Folder
    sql: str | Path
    dialect: str
    site: str | None
    params: Mapping[str, object] | None

    def frame(self) -> pd.DataFrame:
        with self._results() as (connection, results):
            return ad_hoc.frame(connection, self._last(results))

    def export(self, file: str | Path | None, format: str | None) -> None:
        format = output.format_of(file, format)
        with self._results() as (connection, results):
            chosen = results if format == "table" else [self._last(results)]
            output.write(self.folder, connection, chosen, file, format)

    def _last(self, results: list[str]) -> str:
        if len(results) > 1:
            self.folder.say(f"This is the last of {len(results)} results. A table shows them all.")
        return results[-1]

    @contextmanager
    def _results(self) -> Iterator[tuple[Connection, list[str]]]:
        """A read-only connection, and a DuckDB query on it for each result."""
        sql, dialect, site, params = self.sql, self.dialect, self.site, self.params
        if dialect not in DIALECTS:
            raise PyscoreError(f"There is no dialect {dialect!r}. Choose duckdb or tsql.")
        text = ad_hoc.text_of(sql)
        origin = "The query" if text == sql else str(sql)
        with explaining_full_disk(), reading(self.folder) as connection:
            try:
                if dialect == "tsql":
                    from pyscore.tsql.script import Script  # sqlglot is slow to import

                    script = Script(connection, one_site(connection, site), self.folder.say)
                    run = partial(script.run, text, params or {})
                else:
                    ad_hoc.require_results(connection, sql)
                    if site is not None:
                        ad_hoc.keep_site(connection, one_site(connection, site), text)
                    run = partial(ad_hoc.run, connection, text, params or {})
                results = ad_hoc.interruptible(connection, run)
                if not results:
                    raise PyscoreError("It has no SELECT that gives a result.")
                yield connection, results
            except (duckdb.Error, PyscoreError) as error:
                raise PyscoreError(f"{origin} failed. {_explained(error, dialect)}") from None


def questions(folder: Folder, table: str, site: str | None) -> pd.DataFrame:
    with reading(folder) as connection:
        sites = chosen_sites(connection, site)
        if not has_table(connection, table):
            raise PyscoreError(f"The warehouse has no table {table} yet. Run `pyscore build`.")
        query = f"select * from {table} where site in ? order by site, question_id"
        return connection.execute(query, [sites]).df()


def predictions(folder: Folder, site: str | None) -> pd.DataFrame:
    if (found := questions(folder, "predictions", site)).empty:
        folder.say("There are no predictions yet. Run `pyscore train`, then `pyscore predict`.")
    return found


def _explained(error: Exception, dialect: str) -> str:
    message = str(error)
    if dialect == "tsql":
        return reworded(message)
    for table, command in _MAKERS.items():
        if f"Table with name {table}" in message.replace('"', ""):
            return f"{message}\nTables like it are written by `{command}`."
    if "Parser Error" in message or "Table with name" in message:
        return f"{message}\nFor a Data Explorer query, add --dialect tsql."
    return message
