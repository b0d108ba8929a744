"""Each piece of the model against scikit-learn's own, or against plain Python."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import expit
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge

from pyscore.learning import phrases
from pyscore.learning.calibration import platt_scaling
from pyscore.learning.linear import logistic, ridge
from pyscore.learning.stacked.views import CharacterNgrams, Terms


def test_ridge_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    dense = random.normal(size=(200, 5)).astype(np.float32)
    thin = sparse.random(200, 50, 0.1, "csr", np.float32, rng=random)
    targets, weights = random.normal(size=200), random.integers(0, 3, 200)
    fitted = np.concatenate(ridge([dense, thin], [100, 4], targets, weights))
    scale = np.r_[[0.1] * 5, [0.5] * 50]
    reference = Ridge(fit_intercept=False)
    reference.fit(np.c_[dense, thin.toarray()] * scale, targets, weights)
    assert fitted == pytest.approx(reference.coef_ * scale, abs=2e-3)


def test_platt_scaling_finds_the_true_slope_and_intercept():
    random = np.random.default_rng(0)
    scores = random.normal(size=100_000)
    labels = random.random(len(scores)) < expit(2 * scores - 1)
    assert platt_scaling(scores, labels) == pytest.approx((2, -1), abs=0.05)


def test_platt_scaling_never_reverses_the_ranking():
    scores = np.linspace(-3, 3, 500)
    slope, _ = platt_scaling(scores, scores < 0)
    assert slope > 0


def test_terms_are_weighted_as_in_scikit_learn(generate):
    questions, _, _ = generate(500)
    found = Terms(("body_terms",)).fit_transform(questions)
    reference = TfidfVectorizer(analyzer=list, sublinear_tf=True)
    expected = reference.fit_transform(questions["body_terms"].tolist())
    assert np.allclose(found[:, :-1].toarray(), expected.toarray(), atol=1e-6)


@given(st.lists(st.text("abя😀", max_size=12), min_size=1, max_size=5))
def test_a_text_has_one_entry_for_each_distinct_ngram_of_its_own(texts):
    matrix = CharacterNgrams("title", 3, 8).fit_transform(pd.DataFrame({"title": texts}))
    marked = [f"^{text[:8]}$" for text in texts]
    runs = [{text[at : at + 3] for at in range(len(text) - 2)} for text in marked]
    found = (matrix > 0).astype(int)
    assert (found @ found.T).toarray().tolist() == [[len(a & b) for b in runs] for a in runs]


def test_logistic_regression_agrees_with_scikit_learn_and_starts_from_its_offsets():
    random = np.random.default_rng(0)
    rows, weights = random.normal(size=(300, 3)), random.integers(1, 3, 300)
    labels = random.random(300) < expit(rows @ [1, -1, 0])
    reference = LogisticRegression(alpha=10, fit_intercept=False, tol=1e-8).fit(
        rows, labels, weights
    )
    [fitted] = logistic([rows], [10], labels, weights, np.zeros(300))
    assert fitted == pytest.approx(reference.coef_[0], abs=1e-3)
    [change] = logistic([rows], [1e-6], labels, weights, rows @ [5, 0, 0])
    [plain] = logistic([rows], [1e-6], labels, weights, np.zeros(300))
    assert change + np.array([5, 0, 0]) == pytest.approx(plain, abs=1e-2)


@given(
    st.lists(
        st.lists(st.sampled_from(["Why", "why", "not", "я", "?", "-"]), max_size=6), max_size=4
    )
)
def test_phrases_are_a_texts_words_marks_and_their_pairs(texts):
    texts = ["why", *map(" ".join, texts)]
    found = phrases.matrix(pa.array(texts), 100).sign()
    reference = CountVectorizer(ngram_range=(1, 2), token_pattern=r"\w+|\?", binary=True)
    expected = reference.fit_transform(texts)
    assert ((found @ found.T).toarray() == (expected @ expected.T).toarray()).all()
