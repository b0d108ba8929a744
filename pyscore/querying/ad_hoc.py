"""A user's DuckDB SQL: finding it, and running it without changing anything."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import chain
from pathlib import Path
from typing import Any

import duckdb

from pyscore.bundle import BUNDLE
from pyscore.errors import PyscoreError
from pyscore.warehouse.connection import Connection, has_table
from pyscore.warehouse.quoting import identifier, literal

# A read-only connection still lets COPY, EXPORT and ATTACH write files, so statements are let
# through by their first words. EXPLAIN ANALYZE runs the statement that it is given.
_READS = re.compile(
    r"(explain (analy[sz]e )?)?(\( )*"
    r"(select|from|with|values|table|pivot|unpivot|describe|desc|summarize|show) "
)
_PREPARES = re.compile(r"set variable |create (or replace )?temp(orary)? (table|view|macro) ")
_READS_RESULTS = re.compile(r"\b(?:from|join)\s+(saved_models|predictions|evaluation_\w+)")


def analyses() -> dict[str, Path]:
    return {path.stem: path for path in sorted((BUNDLE / "sql").glob("*.sql"))}


def descriptions() -> dict[str, str]:
    """An analysis says what it shows in its first line."""
    return {
        name: text_of(path).partition("\n")[0].lstrip("- ") for name, path in analyses().items()
    }


def decoded(content: bytes, name: str | Path) -> str:
    try:
        return content.decode(json.detect_encoding(content)).replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise PyscoreError(f"{name} is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None


def text_of(source: str | Path) -> str:
    """The SQL that `source` is, or that the file or analysis of that name holds."""
    if os.path.isfile(source):  # noqa: PTH113, since Path.is_file fails on a long query
        return decoded(Path(source).read_bytes(), source)
    if isinstance(source, str) and not re.fullmatch(r"[\w./\\~-]+|[^\n]*\.sql", source):
        return source
    if path := _analysis(source):
        return text_of(path)
    raise PyscoreError(
        f"{source} is no file, analysis or query. `pyscore query --list` names the analyses."
    )


def require_results(connection: Connection, source: str | Path) -> None:
    """Refuse a ready analysis of results that nothing has written yet. Other SQL may read them."""
    if os.path.isfile(source) or not (path := _analysis(source)):  # noqa: PTH113
        return
    for table in _READS_RESULTS.findall(text_of(path)):
        if has_table(connection, table) and not connection.sql(f"from {table} limit 1").fetchall():
            raise PyscoreError(f"Table with name {table} is empty.")


def _analysis(name: str | Path) -> Path | None:
    return analyses().get(str(name).removesuffix(".sql").replace("-", "_"))


def keep_site(connection: Connection, site: str, text: str) -> None:
    """Hide other sites' rows from `text`, behind temporary views of the tables that it names."""
    tables = connection.execute(
        f"""
        select database_name, table_name from duckdb_columns()
        where schema_name = 'main' and column_name = 'site'
            and contains({literal(text.lower())}, lower(table_name))
        """
    ).fetchall()
    for database, table in tables:
        if ("temp", table) in tables:  # the decisions, which are a temporary copy already
            connection.execute(f"delete from temp.{identifier(table)} where site <> ?", [site])
            continue
        connection.execute(
            f"create temp view {identifier(table)} as "
            f"from {identifier(database)}.main.{identifier(table)} where site = {literal(site)}"
        )


def run(connection: Connection, text: str, params: Mapping[str, object]) -> list[str]:
    """Run all but the last query of `text`, and return a query for each result that it gives."""
    statements = connection.extract_statements(text)
    wanted = {name.lower() for statement in statements for name in statement.named_parameters}
    given = {name.lower(): value for name, value in params.items()}
    if unknown := sorted(given.keys() - wanted):
        raise PyscoreError(f"The query has no parameter ${unknown[0]}.")
    for name, value in given.items():
        connection.execute(f"set variable {identifier(name)} = ?", [value])
    queries = [statement.query.strip().removesuffix(";") for statement in statements]
    results: list[str] = []
    for number, query in enumerate(queries, 1):
        words = _first_words(query)
        if _PREPARES.match(words):
            connection.execute(query)
        elif not _READS.match(words):
            raise PyscoreError(
                f"`pyscore query` only reads, so it does not run {words.split()[0].upper()}. "
                "Use `create temp table` for a step, and -o FILE to save a result."
            )
        elif number == len(queries):
            results.append(query)
        else:
            connection.execute(f'create temp table "result {number}" as from ({query}\n)')
            results.append(f'from "result {number}"')
    return results


def interruptible[T](connection: Connection, work: Callable[[], T]) -> T:
    """The result of `work`, done in a thread, since DuckDB heeds Ctrl-C in only some calls."""
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work)
        try:
            return future.result()
        finally:
            while not future.done():
                connection.interrupt()
                wait([future], timeout=0.02)


def frame(connection: Connection, query: str) -> Any:
    return interruptible(connection, lambda: connection.execute(query).df())


def streamed(connection: Connection, query: str) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
    """The names of the columns, and the rows as they come."""
    described = interruptible(connection, lambda: connection.execute(query).description)
    batches = iter(lambda: interruptible(connection, lambda: connection.fetchmany(2048)), [])
    return [column[0] for column in described], chain.from_iterable(batches)


def _first_words(query: str) -> str:
    content = query.encode()
    tokens = [start for start, kind in duckdb.tokenize(query) if kind != duckdb.token_type.comment]
    words = (re.match(rb"\w+|.", content[start:], re.DOTALL) for start in tokens[:32])
    return "".join(word[0].decode(errors="replace").lower() + " " for word in words if word)
