"""Commands: time-ordered evaluation and the DelPredictor study."""

from pathlib import Path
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
from pyscore.errors import PyscoreError
from pyscore.formatting.terminal import inert
from pyscore.workspace import Workspace

_PAPER_TABLES = [f"table-{number}" for number in range(2, 8)]
_TABLES = "results intervals comparisons seeds askers without-asker unscored undated folds".split()
_TABLES += _PAPER_TABLES
_CHOOSING_SAVED = ("models", "protocol", "target", "site", "balance", "name")
_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.option(
    "--protocol",
    type=click.Choice(["rolling", "paper", "replay"]),
    help="rolling: five folds, each trained on all earlier questions. paper: DelPredictor's study. "
    "replay: the queue, day by day, beside newest first and lowest score first.  "
    "[default: rolling]",
)
@click.option(
    "--model",
    "models",
    metavar="MODEL",
    multiple=True,
    help="Repeat for several; the first is compared with the others.  [default: the default model "
    "and its baselines, or every model of the paper]",
)
@target_option
@split_options
@subset_options
@click.option("--name", metavar="RUN", help="Keep the run under this name.")
@click.option(
    "--per-day", type=int, metavar="N", help="Questions that a replay shows.  [default: 1]"
)
@click.option("--shuffle-labels", is_flag=True, help="A control, not saved: expect chance.")
@seed_option
@click.option("--seeds", type=int, metavar="N", help="Repeat with N seeds, counted from --seed.")
@click.option("--saved", is_flag=True, help="Fit nothing: use the latest run, or that of --name.")
@click.option("--repeat", metavar="RUN|FILE", help="Make a run again, from its name or its record.")
@click.option("--table", type=click.Choice(_TABLES), metavar="NAME", help=f"{', '.join(_TABLES)}.")
@table_format_option
@click.option("--output", type=_FOLDER, metavar="DIR", help="Write each table to a file in DIR.")
@click.option(
    "--figures",
    type=_FOLDER,
    metavar="DIR",
    help="Write figures (PDF, SVG), tables (LaTeX, CSV), the record and the attribution to DIR.",
)
@workspace_option
def evaluate(
    workspace: Workspace,
    saved: bool,
    repeat: str | None,
    table: str | None,
    format: str,
    output: Path | None,
    figures: Path | None,
    **options: Any,
) -> None:
    """Test models on later questions, and keep the figures in the warehouse as a run.

    CSV and JSON hold one table: the results, unless --table or --output is given.
    """
    from pyscore.evaluation.publishing import SUFFIXES, TITLES, text_of
    from pyscore.learning.evaluation.tables import overview, tables_of

    given = {name: value for name, value in options.items() if value not in (None, ())}
    given = {
        name: value
        for name, value in given.items()
        if value or name in ("seeds", "max_rows", "per_day", "name")
    }
    if table in _PAPER_TABLES and given.get("protocol") != "paper" and not (repeat or saved):
        raise PyscoreError(f"{table} is part of the paper's study. Add --protocol paper.")
    if repeat:
        _refuse_others(given, ["name"], "--repeat takes its options from the record")
        found = workspace.repeat(repeat, **given)
    elif saved:
        _refuse_others(given, _CHOOSING_SAVED, "--saved fits nothing")
        found = workspace.evaluation(**given)
    else:
        found = workspace.evaluate(**given)
    tables = tables_of(found)
    if table and table not in tables:
        raise PyscoreError(f"The table {table} has no rows. These have: {', '.join(tables)}.")
    files = workspace.export_results(found, figures) if figures else []
    if output:
        output.mkdir(parents=True, exist_ok=True)
        for name in [table] if table else tables:
            files.append(output / f"{name}.{SUFFIXES[format]}")
            files[-1].write_text(text_of(tables[name], format) + "\n", encoding="utf-8")
    if files:
        click.echo(inert("\n".join(map(str, files))))
    else:
        names = [table] if table else overview(tables) if format in TITLES else ["results"]
        click.echo("\n\n".join(text_of(tables[name], format) for name in names))


def _refuse_others(given: dict[str, Any], allowed: Any, reason: str) -> None:
    if others := [
        name.replace("_", "-").replace("models", "model") for name in given if name not in allowed
    ]:
        raise PyscoreError(f"{reason}. Drop --{', --'.join(others)}.")
