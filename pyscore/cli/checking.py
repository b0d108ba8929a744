"""Commands: advice on a draft."""

import json
from typing import TextIO

import click

from pyscore.cli.options import saved_model_option, site_option, workspace_option
from pyscore.errors import PyscoreError
from pyscore.formatting.terminal import inert
from pyscore.workspace import Workspace

_MAX_CHARACTERS = 600_000


@click.command()
@click.argument("file", metavar="FILE|-", type=click.File(encoding="utf-8-sig"))
@site_option
@click.option("--tag", "tags", metavar="TAG", multiple=True, help="One of its tags.")
@saved_model_option
@click.option("--format", type=click.Choice(["text", "json"]), default="text", show_default=True)
@workspace_option
def check(
    workspace: Workspace,
    file: TextIO,
    site: str | None,
    tags: tuple[str, ...],
    model: str | None,
    format: str,
) -> None:
    """Give advice on a Markdown draft, whose first line is its title."""
    try:
        draft = file.read(_MAX_CHARACTERS)
    except UnicodeError:
        raise PyscoreError(f"{file.name} is not UTF-8 text. Save it as UTF-8.") from None
    found = workspace.check(draft, site=site, tags=tags, model=model)
    if format == "json":
        click.echo(json.dumps(found))
    else:
        lines = [f"- {sentence}" for sentence in found["advice"]] or [
            "There is nothing to suggest."
        ]
        click.echo(inert("\n".join(lines)))
