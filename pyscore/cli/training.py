"""Commands: training models and applying them."""

import json
import sys
from typing import Any

import click

from pyscore.cli.options import (
    saved_model_option,
    seed_option,
    site_option,
    subset_options,
    target_option,
    workspace_option,
)
from pyscore.formatting.tables import render
from pyscore.learning.catalog import DEFAULT_MODEL
from pyscore.workspace import Workspace

_SHOWN = {
    "site": "site",
    "model": "model",
    "target": "target",
    "training_rows": "questions",
    "positives": "positives",
    "verdict": "verdict",
    "goal": "goal",
    "is_goal_met": "met",
    "threshold": "threshold",
    "held_out_precision": "precision",
    "held_out_recall": "recall",
    "held_out_flagged_share": "flagged",
}


@click.command()
@click.option(
    "--model",
    metavar="MODEL",
    help="stacked, semantic, triage, outlook, delpredictor, or a baseline such as correa-sureka.  "
    f"[default: {DEFAULT_MODEL}]",
)
@target_option
@site_option
@subset_options
@click.option("--precision", metavar="SHARE", help="Flag all that keeps this precision, as in 0.8.")
@click.option("--recall", metavar="SHARE", help="Flag enough to reach this recall, as in 0.9.")
@click.option("--budget", metavar="SHARE", help="Flag at most this share of questions, as in 5%.")
@seed_option
@workspace_option
def train(workspace: Workspace, **options: Any) -> None:
    """Fit and save a model for each site.

    The threshold is the one with the best F1, unless a goal is given. It is chosen out of sample,
    and the precision, recall and flagged share that are printed are from those rows.
    """
    click.echo(render(workspace.train(**options)[list(_SHOWN)].rename(columns=_SHOWN)))
    click.echo("Saved. Run `pyscore predict` to write the predictions.", err=True)


@click.command()
@site_option
@click.option("--model", metavar="MODEL", help="Only this saved model.")
@workspace_option
def predict(workspace: Workspace, site: str | None, model: str | None) -> None:
    """Write the predictions table, from the saved models."""
    click.echo(render(workspace.predict(site, model)))


@click.command()
@click.argument("model")
@site_option
@click.option("--target", metavar="TARGET", help="Only the model for this target.")
@workspace_option
def forget(workspace: Workspace, model: str, site: str | None, target: str | None) -> None:
    """Delete a saved model and its predictions."""
    workspace.forget(model, site, target)


@click.command()
@click.argument("file", metavar="FILE|-")
@click.option("--site", metavar="SITE", help="The site of questions that name none.")
@saved_model_option
@workspace_option
def score(workspace: Workspace, file: str, site: str | None, model: str | None) -> None:
    """Score new questions, from JSON Lines to JSON Lines, in order.

    Each has site, title, body (HTML) or body_markdown, and tags; and if they are known,
    owner_user_id and asked_at. Each answer has probability, is_flagged, reasons,
    is_junk and advice.
    """
    questions = sys.stdin.buffer if file == "-" else file
    for batch in workspace.score_batches(questions, site=site, model=model):
        click.echo("\n".join(map(json.dumps, batch)))
