"""Commands: saved runs, and taking a data set away."""

import json
from typing import Any

import click

from pyscore.cli.options import (
    seed_option,
    split_options,
    subset_options,
    table_format_option,
    target_option,
    workspace_option,
)
from pyscore.formatting.tables import render
from pyscore.formatting.terminal import inert
from pyscore.workspace import Workspace


@click.command()
@click.argument("run", required=False)
@click.option("--delete", is_flag=True, help="Delete RUN, with its predictions and figures.")
@table_format_option
@workspace_option
def runs(workspace: Workspace, run: str | None, delete: bool, format: str) -> None:
    """List the saved runs, or print the record of RUN as JSON.

    `pyscore evaluate --repeat` takes a run's name, or a file with its record.
    """
    if delete and run is None:
        raise click.UsageError("Name the RUN to delete.")
    if run is None:
        found = workspace.runs()
        if format not in ("csv", "json"):
            found = found.drop(columns=["is_named", "models"])
            found["evaluated_at"] = found["evaluated_at"].dt.strftime("%Y-%m-%d %H:%M")
        click.echo(render(found, format, width=30))
    elif delete:
        workspace.forget_run(run)
        click.echo(inert(f"Deleted the run {run}."), err=True)
    else:
        click.echo(json.dumps(workspace.record(run), indent=2))


@click.command()
@click.argument("run")
@click.argument("baseline", metavar="RUN")
@table_format_option
@workspace_option
def compare(workspace: Workspace, run: str, baseline: str, format: str) -> None:
    """Compare two runs, with paired tests, on the questions that both tested."""
    from pyscore.evaluation.publishing import text_of
    from pyscore.learning.evaluation.tables import comparisons_table

    click.echo(text_of(comparisons_table(workspace.compare(run, baseline)), format))


@click.command()
@click.argument("output", metavar="DIR")
@click.option(
    "--protocol", type=click.Choice(["rolling", "paper"]), default="rolling", show_default=True
)
@target_option
@split_options
@subset_options
@seed_option
@workspace_option
def export(workspace: Workspace, output: str, **options: Any) -> None:
    """Write questions.parquet, folds.parquet and card.json to DIR, for other tools.

    The rows and folds are those that `pyscore evaluate` uses with the same options.
    """
    click.echo(inert(str(workspace.export_dataset(output, **options))))
