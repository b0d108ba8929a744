"""The models and targets that can be trained and evaluated by name."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import TYPE_CHECKING, Protocol, Self

from pyscore.errors import PyscoreError

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from sklearn.base import BaseEstimator

TARGETS = ("deleted", "closed", "low_quality", "duplicate", "unanswered", "rejected")
DEFAULT_MODEL = "stacked"
QUEUE_MODEL = "triage"
BASELINES = ("delpredictor", "correa-sureka")

# As a user gives it: a name, a scikit-learn classifier, or a name for one.
type Model = str | BaseEstimator | tuple[str, BaseEstimator]


class Classifier(Protocol):
    """Every model: a scikit-learn classifier over a task's frame, whose rows are in time order.

    It may also offer `held_out_` (labels and out-of-fold scores), `explain` or `reasons`,
    `importances`, and `tuned` (what it chose for itself, which then
    includes its `threshold_`). pyscore works out whichever it lacks.
    """

    def fit(self, questions: pd.DataFrame, labels: np.ndarray, /) -> Self: ...
    def predict_proba(self, questions: pd.DataFrame, /) -> np.ndarray: ...
    def predict(self, questions: pd.DataFrame, /) -> np.ndarray: ...


@dataclass(frozen=True)
class Setting:
    """What a model is made for."""

    site: str
    features: Mapping[str, Sequence[str]]  # numeric columns, by the dbt model that defines them
    seed: int = 0
    left_out: tuple[str, ...] = ()  # the features that the user has taken out of `features`
    weights: str | None = None  # the shipped ones that suit the target, and never saw the site

    @property
    def columns(self) -> list[str]:
        return [column for columns in self.features.values() for column in columns]

    def without(self, features: Sequence[str]) -> Self:
        kept = {m: [n for n in names if n not in features] for m, names in self.features.items()}
        return replace(self, features=kept, left_out=tuple(sorted({*self.left_out, *features})))


@dataclass(frozen=True)
class Recipe:
    """How to make an unfitted model."""

    make: Callable[[Setting], Classifier]
    needs_embeddings: bool = False  # the frame needs an `embedding` column
    has_weights: bool = False  # it starts from shipped ones, and so needs no labels
    own: BaseEstimator | None = None  # the user's estimator that it wraps

    @property
    def is_custom(self) -> bool:
        return self.own is not None


# Each module has a dict `RECIPES`. They import scikit-learn, so they are read on use.
_MODULES = (
    "pyscore.learning.stacked",
    "pyscore.learning.papers",
    "pyscore.learning.outlook",
    "pyscore.learning.triage",
)


def recipes() -> dict[str, Recipe]:
    return {name: recipe for m in _MODULES for name, recipe in import_module(m).RECIPES.items()}


def recipe_of(name: str) -> Recipe:
    known = recipes()
    if name not in known:
        raise PyscoreError(f"There is no model {name!r}. Choose one of: {', '.join(known)}.")
    return known[name]
