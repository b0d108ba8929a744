"""Each fold's training and test rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pyscore.learning.evaluation.protocols import Fold
from pyscore.learning.labels import as_known, joined


@dataclass(frozen=True)
class Splits:
    questions: pd.DataFrame  # one site's, with `label`, in time order
    folds: Sequence[Fold]
    training_only: pd.DataFrame | None = None  # more of the site's rows, which are never tested
    other_sites: Sequence[pd.DataFrame] = ()
    trains_on_own: bool = True

    def test(self, fold: Fold) -> pd.DataFrame:
        return self.questions.take(np.array(fold.test, int))

    def train(self, fold: Fold) -> pd.DataFrame:
        """With the labels as they were known when the fold begins, where they are dated."""
        others = self.other_sites if self.borrows_from_later else self._others_before(fold)
        own = self.questions.take(np.array(fold.train if self.trains_on_own else [], int))
        return joined(_known(own, self.questions, self._start(fold)), *others)

    def borrowed(self, fold: Fold) -> pd.DataFrame | None:
        more = self.training_only
        return None if more is None else more[more["asked_at"] < self._start(fold)]

    @cached_property
    def borrows_from_later(self) -> bool:
        """Whether the other sites began too late to teach the first fold. They are taken whole."""
        if not self.other_sites:
            return False
        return joined(*self._others_before(self.folds[0]))["label"].nunique() < 2

    def _others_before(self, fold: Fold) -> list[pd.DataFrame]:
        start = self._start(fold)
        return [_known(rows[rows["asked_at"] < start], rows, start) for rows in self.other_sites]

    def _start(self, fold: Fold) -> pd.Timestamp:
        return self.questions["asked_at"].iloc[fold.test.start : fold.test.stop].min()


def _known(rows: pd.DataFrame, of_site: pd.DataFrame, moment: pd.Timestamp) -> pd.DataFrame:
    is_dated = "known_at" in of_site and of_site["known_at"].notna().any()
    return as_known(rows, moment) if is_dated else rows
