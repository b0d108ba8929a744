"""A user's own scikit-learn estimator, as a model like any other."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline

from pyscore.errors import PyscoreError
from pyscore.learning.catalog import Model, Recipe, recipe_of, recipes
from pyscore.learning.terms import TermCounts

TEXT_COLUMNS = ("title", "prose", "code", "tags", "title_terms", "body_terms")


class OwnEstimator(ClassifierMixin, BaseEstimator):
    """Gives `estimator` the numeric `columns`, with training medians for missing values.

    It also gets each text column that a `ColumnTransformer` or `TermCounts` inside it names, and
    zeros for each of the features `left_out` that they name.
    """

    # For one that was saved in format 1.
    left_out: Sequence[str] = ()
    zeros_: Sequence[str] = ()

    def __init__(
        self, estimator: Any, columns: Sequence[str], seed: int = 0, left_out: Sequence[str] = ()
    ) -> None:
        self.estimator = estimator
        self.columns = columns
        self.seed = seed
        self.left_out = left_out

    def fit(self, questions: pd.DataFrame, labels: Any) -> Self:
        estimator = clone(self.estimator)
        unseeded = [
            name
            for name, value in estimator.get_params().items()
            if name.split("__")[-1] == "random_state" and value is None
        ]
        estimator.set_params(**dict.fromkeys(unseeded, self.seed))
        named = set(_named_columns(estimator))
        self.text_columns_ = [column for column in TEXT_COLUMNS if column in named]
        self.zeros_ = [column for column in self.left_out if column in named]
        self.medians_ = questions[list(self.columns)].median().fillna(0).to_numpy(float)
        if not hasattr(estimator, "predict_proba"):
            estimator = CalibratedClassifierCV(estimator, cv=3, ensemble=False)
        self.estimator_ = estimator.fit(self._inputs(questions), np.asarray(labels, dtype=bool))
        self.classes_ = self.estimator_.classes_
        return self

    def predict_proba(self, questions: pd.DataFrame) -> np.ndarray:
        return self.estimator_.predict_proba(self._inputs(questions))

    def predict(self, questions: pd.DataFrame) -> np.ndarray:
        return self.estimator_.predict(self._inputs(questions))

    def _inputs(self, questions: pd.DataFrame) -> pd.DataFrame:
        columns = list(self.columns)
        numbers = questions[columns].to_numpy(float)
        imputed = np.where(np.isfinite(numbers), numbers, self.medians_)
        return pd.DataFrame(imputed, index=questions.index, columns=columns).assign(
            **{column: questions[column] for column in self.text_columns_},
            **dict.fromkeys(self.zeros_, 0.0),
        )


def named_recipe(model: Model) -> tuple[str, Recipe]:
    """The name and recipe of a model's name, an estimator, or a pair `(name, estimator)`."""
    if isinstance(model, str):
        return model, recipe_of(model)
    name, estimator = model if isinstance(model, tuple) else (None, model)
    if not isinstance(estimator, BaseEstimator) or not is_classifier(estimator):
        raise PyscoreError(
            f"{estimator!r} is neither a model's name nor a scikit-learn classifier. "
            "Pass an instance, such as LogisticRegression()."
        )
    name = name or type(estimator[-1] if isinstance(estimator, Pipeline) else estimator).__name__
    if name in recipes():
        raise PyscoreError(f"{name!r} is a built-in model. Give your estimator another name.")
    return name, Recipe(
        lambda setting: OwnEstimator(estimator, setting.columns, setting.seed, setting.left_out),
        own=estimator,
    )


def _named_columns(estimator: Any) -> Iterator[Any]:
    for part in [estimator, *estimator.get_params().values()]:
        if isinstance(part, TermCounts):
            yield from part.columns
        elif isinstance(part, ColumnTransformer):
            for _name, _transformer, columns in part.transformers:
                yield from np.ravel(columns)
