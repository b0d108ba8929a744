"""Commands: refining a review queue."""

from typing import TYPE_CHECKING, Any

import click

from pyscore.cli.options import seed_option, table_format_option, workspace_option
from pyscore.formatting.tables import render
from pyscore.formatting.terminal import inert
from pyscore.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

    from pyscore.learning.review_queue.study import Study

_TITLES = {
    "classes": "Tables I and II: quality classes, training set and test set",
    "distribution": "Table IV: the queue's test questions",
    "results": "Table V: refinements, on the queue's test questions (percentages)",
}
_HEADINGS = {
    "quality_class": "class",
    "queue_size": "RQ size",
    "hard_precision": "HP",
    "soft_precision": "SP",
    "queue_reduction": "RQ red.",
    "empty_sets": "empty",
    **{name.lower(): name for name in "ABCD"},
    **{f"{name.lower()}_reduction": f"{name} red." for name in "ABCD"},
}
# pdfLaTeX stops at these characters.
_LATEX_SIGNS = {ord("\N{UNION}"): r"$\cup$", ord("\N{INTERSECTION}"): r"$\cap$"}


def _tails(_context: Any, _parameter: Any, values: tuple[str, ...]) -> dict[str, str]:
    pairs = (value.partition("=") for value in values)
    return {name.replace("-", "_"): share for name, _, share in pairs}


@click.command()
@click.argument("queue", required=False)
@click.option("--site", metavar="SITE", multiple=True, help="Only this site. May be repeated.")
@click.option("--pool", is_flag=True, help="Learn from the sites together, and report them as one.")
@click.option(
    "--max-loss",
    metavar="SHARE",
    help="Choose the best refinement that loses at most this share of class D.  [default: 5%]",
)
@click.option(
    "--drop-best",
    metavar="SET=SHARE",
    multiple=True,
    callback=_tails,
    help="Instead, take out this A tail, as in popularity=0.25. The other sets are readability "
    "and stack_overflow. May be repeated.",
)
@click.option(
    "--keep-worst",
    metavar="SET=SHARE",
    multiple=True,
    callback=_tails,
    help="Instead, keep only this D tail. May be repeated.",
)
@seed_option
@click.option(
    "--table",
    type=click.Choice([*_TITLES, "weights", "queue", "refined_queue"]),
    help="Print only this table.  [default: the paper's; as CSV or JSON, results]",
)
@table_format_option
@workspace_option
def refine(workspace: Workspace, table: str | None, format: str, **options: Any) -> None:
    """Take good questions out of a review queue.

    QUEUE is a file of question ids or links (- for standard input): one a line, or a table with a
    question_id column and perhaps a site column. Without it, a stand-in queue is made. What is
    left is stored as the table refined_queue.
    """
    import pandas as pd

    studies = workspace.refine(**options)
    for study in studies:
        if table is None and format not in ("csv", "json"):
            _print_tables(study, format)
        click.echo(inert("\n".join(study.notes)), err=True)
    if table or format in ("csv", "json"):
        rows = [study.table(table or "results") for study in studies]
        click.echo(_render(pd.concat(rows), format))


def _print_tables(study: Study, format: str) -> None:
    for name, title in _TITLES.items():
        rows = getattr(study, name)
        if name == "results":
            models = rows["model"].mask(rows["is_chosen"], "chosen: " + rows["model"])
            unused = ["is_chosen"] if rows["empty_sets"].any() else ["is_chosen", "empty_sets"]
            rows = rows.assign(model=models).drop(columns=unused)
        heading = f"{title}, {study.site}" if name == "classes" else title
        click.echo(inert(f"% {heading}" if format == "latex" else heading) + "\n")
        click.echo(_render(rows.rename(columns=_HEADINGS), format, digits=2) + "\n")


def _render(rows: pd.DataFrame, format: str, digits: int = 3) -> str:
    text = render(rows, format, digits=digits)
    return text.translate(_LATEX_SIGNS) if format == "latex" else text
