"""Commands: reading the warehouse with SQL."""

import sys
from typing import Any

import click

from pyscore.cli.options import format_option, output_option, site_option, workspace_option
from pyscore.formatting import tables
from pyscore.querying import DIALECTS
from pyscore.workspace import Workspace


def _pairs(_context: object, _parameter: object, given: tuple[str, ...]) -> dict[str, str]:
    if bad := [pair for pair in given if "=" not in pair]:
        raise click.BadParameter(f"{bad[0]!r} is not of the form NAME=VALUE.")
    return dict(pair.split("=", 1) for pair in given)


# A query may start with a comment, which looks like an option.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("sql", metavar="SQL|FILE|NAME", required=False)
@click.option("--dialect", type=click.Choice(DIALECTS), default="duckdb", show_default=True)
@site_option
@click.option(
    "--param",
    "params",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_pairs,
    help="A value for Data Explorer's ##NAME##, or for DuckDB's $NAME.",
)
@format_option
@output_option
@click.option("--list", "lists", is_flag=True, help="Name the ready analyses.")
@workspace_option
def query(
    workspace: Workspace, sql: str | None, format: str | None, lists: bool, **options: Any
) -> None:
    """Run SQL, a file or a ready analysis, read-only.

    `-` reads the query from standard input. With `--dialect tsql` it is a Stack Exchange Data
    Explorer query, on Data Explorer's tables for one site.
    """
    if lists:
        tables.write(sys.stdout, ["name", "shows"], workspace.analyses().items(), format or "table")
        return
    if sql is None:
        raise click.UsageError("Give a query, a file, or one of the analyses that --list names.")
    if sql == "-":
        from pyscore.querying.ad_hoc import decoded

        sql = decoded(sys.stdin.buffer.read(), "Standard input")
    workspace.export(sql, format=format, **options)
