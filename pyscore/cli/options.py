"""Options that several commands share."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import click

from pyscore.formatting.tables import FORMATS
from pyscore.learning.catalog import TARGETS
from pyscore.workspace import Workspace


def _together(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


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
    metavar="TARGET",
    help=f"What to predict: {', '.join(TARGETS)}, or a model in the dbt var target_models.  "
    "[default: deleted where there are enough deletions, else low_quality]",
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
subset_options = _together(
    click.option(
        "--where",
        metavar="SQL",
        help="Only the questions that meet this condition on question_features, question_text and "
        "question_labels.",
    ),
    click.option(
        "--without",
        metavar="NAME",
        multiple=True,
        help="Leave out a feature, a feature model, or `asker`: all that tells who asks.",
    ),
    click.option("--allow-leak", is_flag=True, help="Use features that fail the audit."),
)
split_options = _together(
    click.option(
        "--site", metavar="SITE", multiple=True, help="Only this site. Repeat for several."
    ),
    click.option(
        "--train-site",
        metavar="SITE",
        multiple=True,
        help="Train on this site, and test on the others. Repeat for several.",
    ),
    click.option("--balance", is_flag=True, help="Sample negatives down to the paper's balance."),
    click.option(
        "--max-rows",
        type=int,
        help="Use this many of a site's newest questions, or for the paper's protocol of all its "
        "years.  [default: 30000; paper: 100000]",
    ),
)
