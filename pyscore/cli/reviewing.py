"""Commands: the review queue and the HTML report."""

from typing import Any

import click

from pyscore.cli.options import (
    format_option,
    output_option,
    site_option,
    workspace_option,
)
from pyscore.formatting.terminal import inert
from pyscore.review import QUEUE_LENGTH
from pyscore.workspace import Workspace

_DAYS = click.FloatRange(0, 1e6)


@click.command()
@site_option
@click.option("--tag", "tags", metavar="TAG", multiple=True, help="Only this tag, or any of these.")
@click.option(
    "--max-age", type=_DAYS, metavar="DAYS", help="At most this old at the latest snapshot."
)
@click.option(
    "--min-age", type=_DAYS, metavar="DAYS", help="At least this old at the latest snapshot."
)
@click.option("--flagged", is_flag=True, help="Only questions at or above the model's threshold.")
@click.option("--model", metavar="MODEL", help="Another saved model than triage, such as stacked.")
@click.option(
    "-n",
    "--limit",
    type=click.IntRange(0, 10**9),
    metavar="N",
    default=QUEUE_LENGTH,
    help=f"How many questions; 0 for all.  [default: {QUEUE_LENGTH}]",
)
@format_option
@output_option
@workspace_option
def queue(workspace: Workspace, limit: int, **options: Any) -> None:
    """Rank the open questions by their risk now, with reasons and links."""
    workspace.export_queue(limit=limit or None, **options)


@click.command()
@site_option
@click.option(
    "-o", "--output", metavar="FILE", help="[default: reports/index.html in the workspace]"
)
@workspace_option
def report(workspace: Workspace, site: str | None, output: str | None) -> None:
    """Write the HTML report, one file that works offline, and print its path."""
    click.echo(inert(str(workspace.report(site, output))))
