"""One linear model over every view of a question, calibrated on held-out rows."""

from typing import Self, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from threadpoolctl import threadpool_limits

from pyscore.learning.stacked.explanations import TermWeights, top_reasons
from pyscore.learning.stacked.linear import (
    Block,
    base_rate,
    matching_intercept,
    platt_scaling,
    ridge,
    scores_by_block,
)
from pyscore.learning.stacked.views import CharacterNgrams, Embeddings, Numbers, Terms, View
from pyscore.learning.thresholds import Goal, choose_threshold

TEXTS = ("words", "tags", "title", "prose", "code")
WORDING = ("words", "title", "prose")
TERM_KINDS = {"words": "word", "tags": "tag"}
# Of each view's coefficients, in log-odds. A view's penalty is the inverse.
PRIOR_VARIANCE = {
    "numbers": 0.005,
    "words": 0.3,
    "tags": 0.05,
    "title": 0.3,
    "prose": 1.0,
    "code": 1.5,
    "meaning": 1.0,
}
FOLDS = 4
FULL_TEXT_ROWS = 10_000  # with more training rows, proportionally less of each text is read
LATEST_ROWS = (1_000, 10_000)  # bounds on the newest fifth
MIN_LATEST_PER_CLASS = 50
CHUNK = 10_000  # questions scored at a time


class Stacked(ClassifierMixin, BaseEstimator):
    """Reads the numeric `columns` and the views named in `texts`, from rows in time order.

    The newest row weighs `recency` times the oldest. No step is random.
    """

    def __init__(
        self,
        columns: tuple[str, ...] = (),
        texts: tuple[str, ...] = TEXTS,
        *,
        recency: float = 2.0,
    ) -> None:
        self.columns = columns
        self.texts = texts
        self.recency = recency

    def fit(self, questions: pd.DataFrame, labels: ArrayLike) -> Self:
        labels = np.asarray(labels, float)
        self.classes_ = np.array([False, True])
        self.numbers_ = Numbers(self.columns)
        self.views_ = {"numbers": self.numbers_, **_text_views(self.texts, len(labels))}
        weights = self.recency ** np.linspace(0, 1, len(labels))
        weights /= weights.mean()
        # Each fold is a stretch of time. Only those that hold the latest rows are needed.
        folds, latest = np.arange(len(labels)) * FOLDS // len(labels), _latest_count(labels)
        held_out = []
        with threadpool_limits(1):  # more threads gain little here, and stall on a busy machine
            blocks = [view.fit_transform(questions) for view in self.views_.values()]
            for fold in np.unique(folds[-latest:]):
                _, scores, means = self._regress(blocks, labels, weights * (folds != fold))
                held_out.append((scores - means)[folds == fold].sum(axis=1, dtype=float))
            self.coefficients_, scores, self.means_ = self._regress(blocks, labels, weights)
            self._weigh_terms(dict(zip(self.views_, blocks, strict=True)), scores - self.means_)
        del blocks
        self._calibrate(np.concatenate(held_out), labels, questions.iloc[-latest:])
        return self

    def contributions(self, questions: pd.DataFrame) -> pd.DataFrame:
        """What each feature and text adds to the log-odds, which are their sum + `intercept_`."""
        added = [self._contributions(self._transform(chunk)) for chunk in _chunks(questions)]
        return pd.DataFrame(np.concatenate(added), questions.index, self._names())

    def predict_proba(self, questions: pd.DataFrame) -> np.ndarray:
        risk = self._risk(self.contributions(questions).to_numpy())
        return np.c_[1 - risk, risk]

    def predict(self, questions: pd.DataFrame) -> np.ndarray:
        return self.predict_proba(questions)[:, 1] >= self.threshold_

    def explain(self, questions: pd.DataFrame) -> tuple[np.ndarray, list[list[str]]]:
        """Each question's probability, and what raises it most, in plain words."""
        risks, reasons = [], []
        for chunk in _chunks(questions):
            blocks = self._transform(chunk)
            added = self._contributions(blocks)
            terms = {n: TermWeights(*self._terms(n), blocks[n]) for n in self.term_weights_}
            risks.append(self._risk(added))
            reasons += top_reasons(chunk, added, self._names(), len(self.numbers_.names_), terms)
        return np.concatenate(risks), reasons

    def reasons(self, questions: pd.DataFrame) -> list[list[str]]:
        return self.explain(questions)[1]

    def importances(self) -> pd.DataFrame:
        """Features by their mean absolute contribution; words and tags by their weight."""
        features = self.numbers_.names_
        found = {"feature": (features, self.influence_[: len(features)])}
        found |= {TERM_KINDS[name]: self._terms(name) for name in self.term_weights_}
        table = pd.concat(
            pd.DataFrame({"kind": kind, "name": names, "weight": weights})
            for kind, (names, weights) in found.items()
        )
        table = table[table["name"] != ""]
        return table.sort_values("weight", ascending=False, kind="stable", ignore_index=True)

    def _regress(
        self, blocks: list[Block], labels: np.ndarray, weights: np.ndarray
    ) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
        """Each view's coefficients, its score for every row, and its mean score in training."""
        # So scaled, a ridge regression is logistic regression's first Newton step: its scores are
        # log-odds, and the fewer the positives, the heavier the penalty.
        variance = base_rate(labels) * (1 - base_rate(labels))
        penalties = [1 / (PRIOR_VARIANCE[name] * variance) for name in self.views_]
        targets = (labels - np.average(labels, weights=weights)) / variance
        coefficients = ridge(blocks, penalties, targets, weights)
        scores = scores_by_block(blocks, coefficients)
        return coefficients, scores, np.average(scores, axis=0, weights=weights)

    def _weigh_terms(self, blocks: dict[str, Block], scores: np.ndarray) -> None:
        """Weigh each word by its share of the whole wording's score, by least squares.

        Its own coefficient would mislead, since its character n-grams take much of its credit.
        """
        pairs = zip(blocks, self.coefficients_, strict=True)
        self.term_weights_ = {name: weights for name, weights in pairs if name in TERM_KINDS}
        if "words" in blocks:
            wording = scores[:, [name in WORDING for name in blocks]].sum(axis=1)
            [shares] = ridge([blocks["words"]], [1], wording, np.ones(len(wording)))
            self.term_weights_["words"] = shares

    def _calibrate(self, held_out: np.ndarray, labels: np.ndarray, latest: pd.DataFrame) -> None:
        """`held_out` scores the last of the `labels`, those of the `latest` questions included."""
        self.slope_, _ = platt_scaling(held_out, labels[-len(held_out) :])
        # Sites drift, so the latest questions set the intercept and the threshold. The final model
        # has seen them, and may have learned part of the drift already.
        odds, labels = self.slope_ * held_out[-len(latest) :], labels[-len(latest) :]
        added = self.contributions(latest).to_numpy()
        odds += added.sum(axis=1).mean() - odds.mean()
        self.intercept_ = matching_intercept(odds, labels)
        self.held_out_ = (labels.astype(bool), expit(odds + self.intercept_))
        self.threshold_ = choose_threshold(Goal(), *self.held_out_).threshold
        self.influence_ = np.abs(added).mean(axis=0)

    def _transform(self, questions: pd.DataFrame) -> dict[str, Block]:
        return {name: view.transform(questions) for name, view in self.views_.items()}

    def _contributions(self, blocks: dict[str, Block]) -> np.ndarray:
        numbers, *texts = blocks.values()
        of_numbers, *of_texts = (part.astype(float) for part in self.coefficients_)
        by_value, by_distance = np.hsplit(numbers * of_numbers, 2)
        by_text = scores_by_block(texts, of_texts).reshape(len(numbers), len(texts))
        return self.slope_ * np.hstack([by_value + by_distance, by_text - self.means_[1:]])

    def _terms(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """A view's terms, and their weights in log-odds."""
        view = cast(Terms, self.views_[name])
        return view.counts_.get_feature_names_out(), self.slope_ * self.term_weights_[name]

    def _names(self) -> list[str]:
        return [*self.numbers_.names_.tolist(), *self.texts]

    def _risk(self, added: np.ndarray) -> np.ndarray:
        return expit(added.sum(axis=1) + self.intercept_)


def _text_views(names: tuple[str, ...], rows: int) -> dict[str, View]:
    share = min(1, FULL_TEXT_ROWS / rows)
    views: dict[str, View] = {
        "words": Terms(("title_terms", "body_terms")),
        "tags": Terms(("tags",)),
        "title": CharacterNgrams("title", 3, 150),
        "prose": CharacterNgrams("prose", 3, round(2000 * share)),
        "code": CharacterNgrams("code", 4, round(1000 * share)),
        "meaning": Embeddings(),
    }
    return {name: views[name] for name in names}


def _latest_count(labels: np.ndarray) -> int:
    """The newest fifth, within bounds, or as many more as it takes to hold both classes."""
    positives = labels[::-1].cumsum()
    rarer_class = np.minimum(positives, np.arange(1, len(labels) + 1) - positives)
    needed = (rarer_class < MIN_LATEST_PER_CLASS).sum() + 1
    return int(max(np.clip(len(labels) / 5, *LATEST_ROWS), needed))


def _chunks(questions: pd.DataFrame) -> list[pd.DataFrame]:
    return [questions.iloc[row : row + CHUNK] for row in range(0, max(len(questions), 1), CHUNK)]
