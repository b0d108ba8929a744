"""Options that several commands share."""

import click

from pyscore.formatting.tables import FORMATS
from pyscore.learning.catalog import TARGETS
from pyscore.workspace import Workspace

workspace_option = click.option(
    "-w",
    "--workspace",
    metavar="DIR",
    callback=lambda _context, _parameter, path: Workspace(path),
    help="The workspace.  [default: $PYSCORE_WORKSPACE, else ./workspace]",
)
site_option = click.option("--site", metavar="SITE", help="Only this site.")
target_option = click.option(
    "--target",
    type=click.Choice(TARGETS),
    help="What to predict.  [default: deleted where there are enough deletions, else low_quality]",
)
seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**31), default=0, help="The random seed."
)
saved_model_option = click.option(
    "--model", metavar="MODEL", help="A saved model other than the current one."
)
table_format_option = click.option(
    "--format", type=click.Choice(FORMATS), default="table", show_default=True
)
format_option = click.option(
    "--format",
    type=click.Choice([*FORMATS, "parquet"]),
    help="[default: by the suffix of -o, else text for reading]",
)
output_option = click.option("-o", "--output", metavar="FILE", help="Write to this file.")
