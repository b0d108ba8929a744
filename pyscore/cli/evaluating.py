"""Commands: time-ordered evaluation and the DelPredictor study."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pyscore.cli.options import seed_option, table_format_option, target_option, workspace_option
from pyscore.errors import PyscoreError
from pyscore.formatting.tables import render
from pyscore.formatting.terminal import inert
from pyscore.workspace import Workspace

if TYPE_CHECKING:
    from pyscore.learning.evaluation.tables import Table

_SUFFIXES = {"table": "txt", "csv": "csv", "json": "json", "markdown": "md", "latex": "tex"}
_TITLES = {"table": "{}\n", "markdown": "### {}\n\n", "latex": "% {}\n"}
_PAPER_TABLES = [f"table-{number}" for number in range(2, 8)]
_TABLES = ["results", "intervals", "comparisons", "unscored", "undated", "folds", *_PAPER_TABLES]


@click.command()
@click.option(
    "--protocol",
    type=click.Choice(["rolling", "paper"]),
    default="rolling",
    show_default=True,
    help="rolling: five folds, each trained on all earlier questions. paper: DelPredictor's study.",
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
@click.option("--site", metavar="SITE", multiple=True, help="Only this site. Repeat for several.")
@click.option("--balance", is_flag=True, help="Sample negatives down to the paper's class balance.")
@click.option("--shuffle-labels", is_flag=True, help="A control, not saved: expect chance.")
@click.option(
    "--max-rows",
    type=int,
    help="Sample a larger site down to this many questions.  [default: 30000; paper: 100000]",
)
@seed_option
@click.option("--saved", is_flag=True, help="Fit nothing: use the saved predictions.")
@click.option("--table", type=click.Choice(_TABLES), metavar="NAME", help=f"{', '.join(_TABLES)}.")
@table_format_option
@click.option(
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write each table to a file in this folder.",
)
@workspace_option
def evaluate(
    workspace: Workspace,
    saved: bool,
    table: str | None,
    format: str,
    output: Path | None,
    **options: Any,
) -> None:
    """Test models on later questions, and write the figures to the warehouse.

    CSV and JSON hold one table: the results, unless --table or --output is given.
    """
    from pyscore.learning.evaluation.tables import overview, tables_of

    if table in _PAPER_TABLES and options["protocol"] != "paper":
        raise PyscoreError(f"{table} is part of the paper's study. Add --protocol paper.")
    fitting = {name: options.pop(name) for name in ("shuffle_labels", "max_rows", "seed")}
    if saved and any(fitting.values()):
        raise PyscoreError("--saved fits nothing. Drop --shuffle-labels, --max-rows and --seed.")
    found = workspace.evaluation(**options) if saved else workspace.evaluate(**options, **fitting)
    tables = tables_of(found)
    if table and table not in tables:
        raise PyscoreError(f"The table {table} has no rows. These have: {', '.join(tables)}.")
    if output:
        output.mkdir(parents=True, exist_ok=True)
        for name in [table] if table else tables:
            file = output / f"{name}.{_SUFFIXES[format]}"
            file.write_text(_text(tables[name], format) + "\n", encoding="utf-8")
            click.echo(inert(str(file)))
    else:
        names = [table] if table else overview(tables) if format in _TITLES else ["results"]
        click.echo("\n\n".join(_text(tables[name], format) for name in names))


def _text(table: "Table", format: str) -> str:
    if format not in _TITLES:
        return render(table.rows, format)
    title, rows = table.title, table.rows if table.condensed is None else table.condensed
    if format == "table":
        # To fit a terminal, a site or target that all rows share moves to the title.
        shared = [key for key in ("site", "target") if rows[key].nunique() == 1]
        title += f" ({', '.join(rows[shared].iloc[0])})" if shared else ""
        rows = rows.drop(columns=shared)
    return _TITLES[format].format(inert(title)) + render(rows, format)
