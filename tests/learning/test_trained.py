"""Serving any classifier, on made-up questions whose outcome has one known cause."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from pyscore import PyscoreError
from pyscore.learning.catalog import Setting
from pyscore.learning.own import named_recipe
from pyscore.learning.thresholds import Goal
from pyscore.learning.trained import NO_REASON, UNKNOWN_OWNER, TrainedModel
from pyscore.learning.verdicts import verdict_of

SETTING = Setting("site", {"model": ["cause", "noise", "rare", "absent"]})


@pytest.fixture
def questions():
    random, rows = np.random.default_rng(0), 300
    cause = random.normal(size=rows)
    return pd.DataFrame(
        {
            "site": "site",
            "question_id": np.arange(rows),
            "is_owner_unknown": False,
            "cause": cause,
            "noise": random.normal(size=rows),
            "rare": np.where(np.arange(rows) % 3, np.nan, 1),
            "absent": np.nan,
            "title": np.where(cause > 1, "urgent help", "fine words"),
            "tags": pd.array([["a"]] * rows, dtype=pd.ArrowDtype(pa.list_(pa.string()))),
            "label": cause > 1,
        }
    )


def fit(estimator, questions):
    return TrainedModel.fit(named_recipe(estimator)[1], SETTING, questions, Goal())


@pytest.mark.parametrize("estimator", [LogisticRegression(), LinearSVC()])
def test_the_first_reason_is_the_true_cause(estimator, questions):
    model = fit(estimator, questions)
    reasons = model.judge(questions)["reasons"]
    assert all(found[0].startswith("cause") for found in reasons[questions["label"]])
    assert model.importances()["name"][0] == "cause"


def test_a_pipeline_gets_the_text_that_it_names(questions):
    words = make_column_transformer((CountVectorizer(), "title"))
    judged = fit(make_pipeline(words, LogisticRegression()), questions).judge(questions)
    assert judged["is_flagged"].equals(questions["label"])
    assert set(judged["reasons"].map(tuple)) == {(NO_REASON,)}


def test_the_threshold_is_not_chosen_on_memorised_rows(questions):
    questions["label"] = np.random.default_rng(1).random(len(questions)) < 0.2
    model = fit(DecisionTreeClassifier(), questions)
    assert (model.estimator.predict(questions) == questions["label"]).all()
    assert model.point.precision < 0.4


class Rising(LogisticRegression):
    """Its scores rise with the number of rows that it was fitted on."""

    def fit(self, inputs, labels):
        super().fit(inputs, labels).intercept_ += len(labels) / 50
        return self


def test_a_budget_holds_when_the_final_fit_scores_on_another_scale(questions):
    questions["label"] = np.random.default_rng(1).random(len(questions)) < 0.2
    model = TrainedModel.fit(named_recipe(Rising())[1], SETTING, questions, Goal("budget", 0.1))
    assert 0.05 < model.judge(questions)["is_flagged"].mean() < 0.15


def test_positives_that_all_come_late_can_be_trained_on(questions):
    assert fit(LogisticRegression(), questions.sort_values("cause")).point.recall > 0.9


def test_an_unknown_owner_gets_the_training_medians_and_that_is_said(questions):
    model, first = fit(LogisticRegression(), questions), questions.head(1)
    judged = model.judge(first.assign(cause=np.nan, is_owner_unknown=True)).iloc[0]
    typical = model.judge(first.assign(cause=questions["cause"].median())).iloc[0]
    assert judged["probability"] == pytest.approx(typical["probability"])
    assert judged["reasons"][-1] == UNKNOWN_OWNER != typical["reasons"][-1]


@pytest.mark.parametrize(
    ("rows", "strength", "verdict"),
    [(2000, 1, "proven"), (2000, 0, "chance"), (60, 1, "unproven"), (150, 0, "unproven")],
)
def test_a_verdict_tells_skill_from_chance_and_both_from_too_little(rows, strength, verdict):
    found = []
    for seed in range(20):
        random = np.random.default_rng(seed)
        labels = random.random(rows) < 0.2
        found.append(verdict_of(labels, random.normal(size=rows) + strength * labels))
    assert max(set(found), key=found.count) == verdict
    assert strength or found.count("proven") <= 1


@pytest.mark.parametrize(
    "model", [LinearRegression(), LogisticRegression, ("stacked", LogisticRegression()), "nope"]
)
def test_what_is_no_classifier_or_takes_a_built_in_name_is_refused(model):
    with pytest.raises(PyscoreError):
        named_recipe(model)
