"""The rows that a model learns from and predicts on, for training and evaluation alike."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from pyscore.errors import PyscoreError
from pyscore.learning.catalog import Recipe, Setting
from pyscore.warehouse.connection import Connection
from pyscore.warehouse.inputs import embeddings, frames, outlook

# Shared equally among the other sites, so that a site's training does not grow with the workspace.
MAX_BORROWED_ROWS = 30_000


@dataclass(frozen=True)
class Dataset:
    """One site's questions, in the form that `recipe` needs."""

    connection: Connection
    workspace_path: Path
    recipe: Recipe
    site: str
    # What each site lends, by site and target. Share it among the sites of one run.
    lent: dict[tuple[str, str], pd.DataFrame] = field(default_factory=dict)

    def setting(self, seed: int = 0) -> Setting:
        return Setting(self.site, frames.feature_groups(self.connection), seed)

    def choose_target(self, asked: str | None = None) -> tuple[str | None, str]:
        """The target and the reason for it; None where the site has too little to learn from."""
        if self.recipe.is_outlook:
            if asked not in (None, "deleted"):
                raise PyscoreError(f"The outlook predicts deleted, not {asked}. Drop the target.")
            return "deleted", "the outlook is about deletions"
        return (asked, "as asked") if asked else frames.choose_target(self.connection, self.site)

    def labelled(self, target: str, max_rows: int | None = None) -> pd.DataFrame:
        """The site's own rows that are fit for `target`, in time order, with `label`."""
        limit = max_rows or frames.MAX_TRAINING_ROWS
        if self.recipe.is_outlook:
            return outlook.read_labelled(self.connection, self.site, limit)
        return self.complete(frames.read_labelled(self.connection, self.site, target, limit))

    def borrowed(self, target: str) -> pd.DataFrame | None:
        """Other sites' labelled rows, if the recipe borrows and there are any."""
        if self.recipe.is_outlook:
            return outlook.read_survivors(self.connection, self.site)
        others = [site for site in frames.sites(self.connection) if site != self.site]
        if not (self.recipe.borrows and others):
            return None
        share = MAX_BORROWED_ROWS // len(others)
        for site in others:
            if (site, target) not in self.lent:
                self.lent[site, target] = frames.read_labelled(self.connection, site, target, share)
        offered = (self.lent[site, target] for site in others)
        lent = [self.complete(rows) for rows in offered if rows["label"].nunique() == 2]
        return pd.concat(lent, ignore_index=True) if lent else None

    def batches(self, question_ids: np.ndarray) -> Iterator[pd.DataFrame]:
        """These questions, a bounded number at a time. The outlook takes all that are alive."""
        if self.recipe.is_outlook:
            return outlook.read_batches(self.connection, self.site)
        return map(self.complete, frames.read_batches(self.connection, self.site, question_ids))

    def complete(self, questions: pd.DataFrame) -> pd.DataFrame:
        """`questions` with the columns that SQL cannot compute."""
        if not self.recipe.needs_embeddings:
            return questions
        return embeddings.attach(questions, self.workspace_path)


def with_borrowed(
    own: pd.DataFrame, borrowed: pd.DataFrame | None, before: pd.Timestamp | None = None
) -> pd.DataFrame:
    """The rows to fit on, in time order: `own`, and the borrowed ones asked `before` a test."""
    if borrowed is None:
        return own
    if before is not None:
        borrowed = borrowed[borrowed["asked_at"] < before]
    return pd.concat([own, borrowed]).sort_values("asked_at", kind="stable", ignore_index=True)
