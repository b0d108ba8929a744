"""Commands: adding and removing snapshots, and building the warehouse."""

from collections.abc import Callable
from typing import Any

import click

from pyscore.cli.options import workspace_option
from pyscore.workspace import Workspace


def snapshot_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """The `site`, `date`, `whole` and `replace` of the files that a command adds."""
    site = click.option("--site", metavar="SITE", help="The site.  [default: from the names]")
    date = click.option(
        "--date",
        metavar="YYYY-MM-DD",
        help="The snapshot's date.  [default: from the names, else the newest timestamp inside]",
    )
    whole = click.option(
        "--whole/--partial",
        default=None,
        help="Whether a question that is absent was deleted.  [default: whole for Posts.*]",
    )
    replace = click.option(
        "--replace", is_flag=True, help="Take the place of a loaded snapshot of the same date."
    )
    return site(date(whole(replace(command))))


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@snapshot_options
@workspace_option
def add(workspace: Workspace, paths: tuple[str, ...], **options: Any) -> None:
    """Add archives, folders or files, and load their tables.

    PATH may be one snapshot, a site's folder of dated folders, or a folder of sites. The files
    are linked, not copied. If anything is refused, the workspace stays as it was.
    """
    workspace.add(*paths, **options)
    click.echo("Next, `pyscore build` brings the labels and features up to date.", err=True)


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("dbt_options", nargs=-1, type=click.UNPROCESSED)
@workspace_option
def build(workspace: Workspace, dbt_options: tuple[str, ...]) -> None:
    """Run `dbt build` on the workspace. Other options, such as --select, go to dbt."""
    workspace.build(*dbt_options)


@click.command()
@click.argument("site")
@click.argument("date", required=False)
@workspace_option
def remove(workspace: Workspace, site: str, date: str | None) -> None:
    """Drop the snapshot of SITE at DATE, or all of a site, and build without it."""
    site, _, joined_date = site.partition("/")
    workspace.remove(site, date or joined_date or None)
