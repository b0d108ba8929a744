"""The alternating decision tree of Freund and Mason (1999)."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data


class ADTree(ClassifierMixin, BaseEstimator):
    """Boosting in which each round hangs one test under any prediction node made so far.

    Node 0 is the root. Round `r` tests `X[:, features_[r]] <= cuts_[r]` on the rows that reach
    node `parents_[r]`, and adds the nodes `2r + 1` (yes) and `2r + 2` (no). A row's margin is
    the sum of `values_` over every node that it reaches. Ten rounds is Weka's default.
    """

    def __init__(self, n_rounds: int = 10) -> None:
        self.n_rounds = n_rounds

    def fit(self, X: Any, y: Any) -> Self:
        check_scalar(self.n_rounds, "n_rounds", Integral, min_val=1)
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        if len(self.classes_) != 2:
            raise ValueError(
                "Only binary classification is supported. "
                f"The labels have {len(self.classes_)} class(es)."
            )
        is_positive = y == self.classes_[1]
        weights = np.ones(len(y))
        nodes, values, tests = [], [], []

        def add_node(order: np.ndarray) -> None:
            rows = order[0]
            signs = np.where(is_positive[rows], 1, -1)
            positive, negative = (weights[rows[signs == sign]].sum() for sign in (1, -1))
            values.append(np.log((positive + 1) / (negative + 1)) / 2)
            weights[rows] *= np.exp(-values[-1] * signs)
            nodes.append(_Node(X, order))

        add_node(np.argsort(X.T, axis=1, kind="stable"))
        for _ in range(self.n_rounds):
            by_class = weights * is_positive, weights * ~is_positive
            (change, feature, cut), parent = min(
                (node.best_test(*by_class), number) for number, node in enumerate(nodes)
            )
            if change == np.inf:  # every feature is constant
                break
            tests.append((parent, feature, cut))
            order = nodes[parent].order
            says_yes = (X[:, feature] <= cut)[order]
            add_node(order[says_yes].reshape(len(order), -1))
            add_node(order[~says_yes].reshape(len(order), -1))

        parents, features, self.cuts_ = np.array(tests).reshape(-1, 3).T
        self.parents_, self.features_ = parents.astype(int), features.astype(int)
        self.values_ = np.array(values)
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        reached = [np.ones(len(X), bool)]
        for parent, feature, cut in zip(self.parents_, self.features_, self.cuts_, strict=True):
            says_yes = X[:, feature] <= cut
            reached += [reached[parent] & says_yes, reached[parent] & ~says_yes]
        return np.sum(self.values_[:, None] * np.array(reached), axis=0)

    def predict_proba(self, X: Any) -> np.ndarray:
        # The margin that minimises exponential loss is half the log odds.
        positive = expit(2 * self.decision_function(X))
        return np.column_stack([1 - positive, positive])

    def predict(self, X: Any) -> np.ndarray:
        is_positive = self.decision_function(X) > 0
        return self.classes_[is_positive.astype(int)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class _Node:
    """A prediction node's rows, sorted once by each feature, and the tests that can part them."""

    def __init__(self, X: np.ndarray, order: np.ndarray) -> None:
        self.order = order
        ordered = np.take_along_axis(X.T, order, axis=1)
        self.features, self.places = np.nonzero(ordered[:, :-1] < ordered[:, 1:])
        below, above = (ordered[self.features, self.places + step] for step in (0, 1))
        # Halfway between neighbouring floats can round to the upper one.
        self.cuts = np.minimum(below / 2 + above / 2, np.nextafter(above, below))

    def best_test(self, positive: np.ndarray, negative: np.ndarray) -> tuple[float, int, float]:
        """The test with the lowest Z, as (Z less the total weight, feature, cut)."""
        if not len(self.cuts):
            return np.inf, 0, 0.0
        yes, no, weight = [], [], 0.0
        for weights in (positive, negative):
            running = np.cumsum(weights[self.order], axis=1)
            yes.append(running[self.features, self.places])
            no.append(running[self.features, -1] - yes[-1])
            weight += running[0, -1]
        # One is added to each weight, as in the nodes' values, so a tiny pure leaf is no prize.
        z = 2 * np.add(*(np.sqrt((side[0] + 1) * (side[1] + 1)) for side in (yes, no)))
        best = int(np.argmin(z))
        return z[best] - weight, int(self.features[best]), self.cuts[best]
