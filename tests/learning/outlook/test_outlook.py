import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from pyscore.learning.evaluation.protocols import folds_of
from pyscore.learning.outlook.model import Outlook
from pyscore.tasks import task_of


@pytest.fixture(scope="module")
def states(real):
    with real.connect() as connection:
        return {
            site: task_of("outlook").labelled(connection, site, "deleted", 100_000)
            for site in ("ai", "datascience")
        }


def test_question_is_never_on_both_sides_of_a_fold(states):
    ids = states["ai"]["question_id"]
    assert ids.duplicated().any()
    for protocol in ("rolling", "paper"):
        for fold in folds_of(protocol, states["ai"]["asked_at"]):
            assert set(ids.iloc[fold.train]).isdisjoint(ids.iloc[fold.test])


def test_shuffled_labels_give_chance(states):
    rows = states["datascience"]
    labels = np.random.default_rng(0).permutation(rows["label"])
    risk = Outlook().fit(rows[:3000], labels[:3000]).predict_proba(rows[3000:])[:, 1]
    assert roc_auc_score(labels[3000:], risk) == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("positives", [1, 2])
def test_fold_with_hardly_a_deletion_still_gives_probabilities(states, positives):
    rows = states["ai"][:200]
    model = Outlook().fit(rows, np.arange(200) < positives)
    risk = model.predict_proba(rows)[:, 1]
    assert 0 < risk.min() <= risk.max() < 0.5
    assert risk == pytest.approx(expit(model.contributions(rows).sum(axis=1) + model.intercept_))


def test_outlook_beats_the_rules_and_is_saved_apart_from_posting_time_models(real, copy_of):
    workspace = copy_of(real)
    found = workspace.evaluate(["outlook"], site="datascience")
    pr_auc = found.results.set_index("model")["pr_auc"]
    assert pr_auc["outlook"] > 0.90 > pr_auc["outlook-rules"] > 0.7
    assert found.results["is_outlook"].all()

    assert not workspace.train("outlook", site="ai")["is_current"].any()
    workspace.predict("ai")
    predictions = workspace.predictions("ai").merge(workspace.labels("ai"), on="question_id")
    assert len(predictions) == 2184 - 33
    assert not predictions["is_deleted"].any()
    riskiest = predictions.nlargest(1, "probability").iloc[0]
    assert any("due for automatic deletion" in reason for reason in riskiest["reasons"])
