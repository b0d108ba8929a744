"""One linear model over every view of a question, calibrated on held-out rows."""

from typing import Self, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from threadpoolctl import threadpool_limits

from pyscore.learning import calibration, shipped
from pyscore.learning.linear import Block, ridge, scores_by_block
from pyscore.learning.reasons import Reason, of_features, strongest
from pyscore.learning.stacked.start import Start
from pyscore.learning.stacked.telling import TellingTerms
from pyscore.learning.stacked.views import CharacterNgrams, Embeddings, Numbers, Terms, View
from pyscore.learning.thresholds import Goal, choose_threshold

TEXTS = ("words", "tags", "title", "prose", "code")
WORDING = ("words", "title", "prose")
TERM_KINDS = {"words": "word", "tags": "tag"}
SHIPPED = "shipped"
# Of each view's coefficients, in log-odds. A view's penalty is the inverse.
PRIOR_VARIANCE = {
    "numbers": 0.005,
    "words": 0.3,
    "tags": 0.05,
    "title": 0.3,
    "prose": 1.0,
    "code": 1.5,
    "meaning": 1.0,
    SHIPPED: 0.05,
}
FULL_TEXT_ROWS = 10_000  # with more training rows, proportionally less of each text is read
CHUNK = 10_000  # questions scored at a time


class Stacked(ClassifierMixin, BaseEstimator):
    """Reads the numeric `columns` and the views named in `texts`, from rows in time order.

    It starts from the shipped weights named `weights`, and learns how the site differs. A label
    may be NaN: its row then only shows what is usual on the site. The newest row weighs `recency`
    times the oldest. No step is random.
    """

    is_thread_safe = True

    def __init__(
        self,
        columns: tuple[str, ...] = (),
        texts: tuple[str, ...] = TEXTS,
        *,
        weights: str | None = None,
        recency: float = 2.0,
    ) -> None:
        self.columns = columns
        self.texts = texts
        self.weights = weights
        self.recency = recency

    def fit(self, questions: pd.DataFrame, labels: ArrayLike) -> Self:
        self._fit(questions, np.asarray(labels, float), holds_out_all=False)
        return self

    def fit_held_out(self, questions: pd.DataFrame, labels: ArrayLike) -> np.ndarray:
        """Fit, and give each row's log-odds, less `intercept_`, from a fit without its label."""
        return self._fit(questions, np.asarray(labels, float), holds_out_all=True)

    def contributions(self, questions: pd.DataFrame) -> pd.DataFrame:
        """What each feature and text adds to the log-odds, which are their sum + `intercept_`."""
        added = [self._contributions(self._transform(chunk)) for chunk in _chunks(questions)]
        return pd.DataFrame(np.concatenate(added), questions.index, self._names())

    def predict_proba(self, questions: pd.DataFrame) -> np.ndarray:
        risk = self._risk(self.contributions(questions).to_numpy().sum(axis=1))
        return np.c_[1 - risk, risk]

    def predict(self, questions: pd.DataFrame) -> np.ndarray:
        return self.predict_proba(questions)[:, 1] >= self.threshold_

    def explain(self, questions: pd.DataFrame) -> tuple[np.ndarray, list[list[str]]]:
        """Each question's probability, and what raises it most, in plain words."""
        risks, reasons = [], []
        for chunk in _chunks(questions):
            odds, found = self.odds_and_reasons(chunk)
            risks.append(self._risk(odds))
            reasons += strongest(found, len(chunk))
        return np.concatenate(risks), reasons

    def odds_and_reasons(self, questions: pd.DataFrame) -> tuple[np.ndarray, list[Reason]]:
        blocks = self._transform(questions)
        added = pd.DataFrame(self._contributions(blocks), columns=self._names())
        found = of_features(questions, added.iloc[:, : len(self.numbers_.names_)])
        for name, terms in self.telling_.items():
            weight = added[[n for n in (WORDING if name == "words" else [name]) if n in self.texts]]
            found.append(terms.reason(questions, blocks[name], weight.sum(axis=1).to_numpy()))
        return added.to_numpy().sum(axis=1), found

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

    def _fit(
        self, questions: pd.DataFrame, given: np.ndarray, *, holds_out_all: bool
    ) -> np.ndarray:
        self.classes_ = np.array([False, True])
        self.numbers_ = Numbers(self.columns)
        self.views_ = {"numbers": self.numbers_, **_text_views(self.texts, len(given))}
        known = np.flatnonzero(np.isfinite(given))
        labels, latest = (
            np.nan_to_num(given),
            known[len(known) - calibration.latest_count(given[known]) :],
        )
        weights, folds = np.zeros(len(given)), np.full(len(given), -1)
        weights[known] = self.recency ** np.linspace(0, 1, len(known))
        weights *= len(known) / max(weights.sum(), 1)
        folds[known] = calibration.stretches(len(known))
        with threadpool_limits(1):  # more threads gain little here, and stall on a busy machine
            blocks = {name: view.fit_transform(questions) for name, view in self.views_.items()}
            start = self._start(questions, blocks["numbers"])
            fitted, scores = self._regress([*blocks.values(), start], labels, weights)
            self.means_ = scores.mean(axis=0)
            held_out = (scores - self.means_).sum(axis=1)
            held = np.unique(folds[known if holds_out_all else latest])
            for fold in held:
                _, of_fold = self._regress(
                    [*blocks.values(), start], labels, weights * (folds != fold)
                )
                held_out[folds == fold] = (of_fold - of_fold.mean(axis=0))[folds == fold].sum(
                    axis=1
                )
            *self.coefficients_, [self.trust_] = fitted
            self._weigh_terms(blocks, (scores - self.means_)[:, :-1], given)
        del blocks
        # Those of the latest rows alone would be too few to tell the slope.
        is_held = np.isin(folds, held)
        self.slope_, _ = calibration.platt_scaling(held_out[is_held], labels[is_held])
        self._set_level(questions, self.slope_ * held_out, labels, latest)
        return self.slope_ * held_out

    def _start(self, questions: pd.DataFrame, numbers: np.ndarray) -> np.ndarray:
        """The shipped weights' score, as a block of one column with a mean of 0."""
        self.start_, self.text_start_ = None, 0.0
        if self.weights is None:
            return np.zeros((len(questions), 1), np.float32)
        embedded_by = questions["embedded_by"].iloc[0] if "meaning" in self.texts else None
        self.start_ = Start(shipped.load(self.weights), self.numbers_.names_, embedded_by)
        of_text = self.start_.of_text(questions)
        self.text_start_ = of_text.mean()
        scores = numbers @ self.start_.numbers + of_text - self.text_start_
        return scores.astype(np.float32)[:, None]

    def _regress(
        self, blocks: list[Block], labels: np.ndarray, weights: np.ndarray
    ) -> tuple[list[np.ndarray], np.ndarray]:
        """Each block's coefficients, and its score for every row. The last is `_start`'s."""
        # So scaled, a ridge regression is logistic regression's first Newton step: its scores are
        # log-odds, and the fewer the positives, the heavier the penalty.
        rate = calibration.base_rate(labels[weights > 0])
        variance = rate * (1 - rate)
        penalties = [1 / (PRIOR_VARIANCE[name] * variance) for name in (*self.views_, SHIPPED)]
        targets = labels / variance - blocks[-1][:, 0]
        targets -= targets @ weights / max(weights.sum(), 1e-9)
        coefficients = ridge(blocks, penalties, targets, weights)
        coefficients[-1] = coefficients[-1] + 1
        return coefficients, scores_by_block(blocks, coefficients).astype(float)

    def _weigh_terms(
        self, blocks: dict[str, Block], scores: np.ndarray, labels: np.ndarray
    ) -> None:
        """Weigh each word by its share of the whole wording's score, by least squares.

        Its own coefficient would mislead, since its character n-grams take much of its credit.
        """
        pairs = zip(blocks, self.coefficients_, strict=True)
        self.term_weights_ = {name: weights for name, weights in pairs if name in TERM_KINDS}
        if "words" in blocks:
            wording = scores[:, [name in WORDING for name in blocks]].sum(axis=1)
            [shares] = ridge([blocks["words"]], [1], wording, np.ones(len(wording)))
            self.term_weights_["words"] = shares
        self.telling_ = {
            name: TellingTerms(
                TERM_KINDS[name], self._vocabulary(name), blocks[name], labels, weights
            )
            for name, weights in self.term_weights_.items()
        }

    def _set_level(
        self, questions: pd.DataFrame, held_out: np.ndarray, labels: np.ndarray, latest: np.ndarray
    ) -> None:
        """Sites drift, so the latest questions set the intercept and the threshold."""
        rate, outcomes = calibration.base_rate(labels[latest]), labels[latest].astype(bool)
        if is_guessed := self.weights is not None and calibration.are_few(outcomes):
            rate = calibration.guessed_rate(outcomes)
            latest = np.arange(len(questions))[-calibration.LATEST_ROWS[0] :]
        # The final model has seen them, and may have learned part of the drift already.
        added = self.contributions(questions.iloc[latest]).to_numpy()
        odds = held_out[latest] + added.sum(axis=1).mean() - held_out[latest].mean()
        self.intercept_ = calibration.matching_intercept(odds, rate)
        risks = expit(odds + self.intercept_)
        self.held_out_ = (risks if is_guessed else outcomes, risks)
        self.threshold_ = choose_threshold(Goal(), *self.held_out_).threshold
        self.influence_ = np.abs(added).mean(axis=0)

    def _transform(self, questions: pd.DataFrame) -> dict[str, Block]:
        blocks = {name: view.transform(questions) for name, view in self.views_.items()}
        of_text = self.start_.of_text(questions) if self.start_ else np.zeros(len(questions))
        return blocks | {SHIPPED: of_text - self.text_start_}

    def _contributions(self, blocks: dict[str, Block]) -> np.ndarray:
        numbers, *texts, start = blocks.values()
        of_numbers, *of_texts = (part.astype(float) for part in self.coefficients_)
        of_numbers += self.trust_ * self.start_.numbers if self.start_ else 0
        by_value, by_distance = np.hsplit(numbers * of_numbers, 2)
        by_text = scores_by_block(texts, of_texts).reshape(len(numbers), len(texts))
        parts = [by_value + by_distance, by_text - self.means_[1:-1], self.trust_ * start]
        return self.slope_ * np.column_stack(parts)

    def _vocabulary(self, name: str) -> np.ndarray:
        return cast(Terms, self.views_[name]).counts_.get_feature_names_out()

    def _terms(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """A view's terms, and their weights in log-odds."""
        return self._vocabulary(name), self.slope_ * self.term_weights_[name]

    def _names(self) -> list[str]:
        return [*self.numbers_.names_.tolist(), *self.texts, SHIPPED]

    def _risk(self, odds: np.ndarray) -> np.ndarray:
        return expit(odds + self.intercept_)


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


def _chunks(questions: pd.DataFrame) -> list[pd.DataFrame]:
    return [questions.iloc[row : row + CHUNK] for row in range(0, max(len(questions), 1), CHUNK)]
