"""Commands: fetching questions from the Stack Exchange API."""

from typing import Any

import click

from pyscore.api import NEWEST, RECHECKED
from pyscore.cli.options import workspace_option
from pyscore.formatting.tables import render
from pyscore.workspace import Workspace

_SHOWN = 20
_TITLE_WIDTH = 70


@click.command()
@click.argument("site")
@click.option("--recheck", is_flag=True, help="Ask again for known questions, for their outcomes.")
@click.option(
    "--limit",
    type=int,
    metavar="N",
    help=f"At most this many questions.  [default: {NEWEST}; {RECHECKED} with --recheck]",
)
@click.option(
    "--round",
    "every",
    metavar="EVERY",
    help="Also recheck and retrain, within the quota of a job that runs this often, such as 10m.",
)
@click.option("--tag", help="Only questions with this tag.")
@click.option("--host", help="The site's address, if SITE is your own name for it.")
@click.option("--base-url", metavar="URL", help="The API's address.  [default: $PYSCORE_API_URL]")
@click.option(
    "--format",
    type=click.Choice(["table", "csv", "json"]),
    default="table",
    help=f"A table of the first {_SHOWN}, or every question as CSV or JSON.",
)
@workspace_option
def fetch(
    workspace: Workspace, format: str, recheck: bool, every: str | None, **options: Any
) -> None:
    """Fetch the newest questions of SITE from the Stack Exchange API, and score them.

    An API key, if you have one, goes in $PYSCORE_API_KEY.
    """
    if every is not None:
        if (
            recheck
            or format != "table"
            or (options.pop("limit"), options.pop("tag")) != (None, None)
        ):
            raise click.UsageError(
                "A round chooses its own questions and lists none. "
                "Leave out --recheck, --limit, --tag and --format."
            )
        workspace.refresh(every=every, **options)
        return
    questions = workspace.fetch(recheck=recheck, **options)
    if format != "table":
        click.echo(render(questions, format, digits=None))
        return
    is_new = questions["previous_state"] == "new"
    changed = questions[~is_new & (questions["state"] != questions["previous_state"])]
    columns = ["question_id", "state", "probability", "title"]
    shown = changed if recheck else questions
    if len(shown):
        click.echo(render(shown[columns].head(_SHOWN), width=_TITLE_WIDTH) + "\n")
    counts = [
        f"{is_new.sum():,} new",
        *(f"{n:,} now {state}" for state, n in changed["state"].value_counts().items()),
    ]
    if not recheck and questions["is_flagged"].notna().any():
        counts.append(f"{questions['is_flagged'].sum():,} flagged")
    click.echo(f"{len(questions):,} questions: {', '.join(counts)}.")
