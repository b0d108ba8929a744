"""Commands: the main job from end to end, and the workspace's state."""

import os
from pathlib import Path
from typing import Any

import click

from pyscore import bundle
from pyscore.cli.loading import snapshot_options
from pyscore.cli.options import target_option, workspace_option
from pyscore.formatting.terminal import inert
from pyscore.workspace import Workspace


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1)
@snapshot_options
@click.option("--model", metavar="MODEL", help="The model to train.  [default: stacked]")
@target_option
@workspace_option
def run(workspace: Workspace, paths: tuple[str, ...], **options: Any) -> None:
    """Add dumps, build, train, predict and report: the main job.

    PATH may be one snapshot, a site's folder of dated folders, or a folder of sites. With no PATH,
    it runs on the dumps that the workspace has.
    """
    if not paths and not workspace.has_dumps():
        raise click.UsageError("Give the PATH of a dump, or try `pyscore demo`.")
    click.echo(workspace.run(*paths, **options))


@click.command()
@click.option(
    "-w",
    "--workspace",
    "path",
    metavar="DIR",
    help="The workspace.  [default: $PYSCORE_WORKSPACE, else ./demo-workspace]",
)
def demo(path: str | None) -> None:
    """Run the main job on a generated, synthetic site, in a workspace of its own."""
    click.echo(Workspace(path or os.environ.get("PYSCORE_WORKSPACE") or "demo-workspace").demo())


@click.command()
@workspace_option
def status(workspace: Workspace) -> None:
    """Show snapshots, labels and models, what is stale, and what to do next."""
    click.echo(workspace.status())


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def init(folder: Path) -> None:
    """Copy the dbt project and the ready analyses to DIR, to edit and build."""
    bundle.copy_project(folder)
    click.echo(
        inert(f"The dbt project is in {folder}. ")
        + "`dbt build` and pyscore's commands use it when they are run there.",
        err=True,
    )
