"""Commands: the review desk, and decisions."""

from typing import Any

import click

from pyscore.cli.options import workspace_option
from pyscore.desk import PORT, TOKEN_VARIABLE
from pyscore.formatting.terminal import inert
from pyscore.workspace import Workspace


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=PORT, show_default=True, metavar="N")
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help=f"Any but a loopback address needs a token in ${TOKEN_VARIABLE}.",
)
@click.option(
    "--fetch-every", metavar="TIME", help="Fetch, recheck and score this often, as in 10m."
)
@click.option(
    "--site",
    metavar="SITE",
    multiple=True,
    help="Fetch only this site. Repeat for several.  [default: each that has an address]",
)
@workspace_option
def serve(workspace: Workspace, **options: Any) -> None:
    """Start the review desk: pages for reviewers and askers, and JSON for bots."""
    workspace.serve(**options)


@click.command()
@click.argument("site")
@click.argument("question_id", metavar="ID", type=click.IntRange(0, 2**63 - 1))
@click.argument(
    "decision", type=click.Choice(["keep", "close", "delete", "skip"], case_sensitive=False)
)
@workspace_option
def decide(workspace: Workspace, site: str, question_id: int, decision: str) -> None:
    """Record a decision, which takes the question out of the queue until it changes."""
    workspace.decide(site, question_id, decision)
    click.echo(
        inert(f"Recorded {decision} for {site} {question_id}. The site is not told."), err=True
    )
