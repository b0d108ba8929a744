import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from pyscore.learning.evaluation.protocols import folds_of
from pyscore.learning.outlook.model import Outlook
from pyscore.tasks import task_of
from pyscore.tasks.targets import Target
from tests import sites


@pytest.fixture(scope="module")
def states(north):
    with north.connect() as connection:
        return task_of("outlook").labelled(connection, "north", Target("deleted"), 100_000)


def test_question_is_never_on_both_sides_of_a_fold(states):
    ids = states["question_id"]
    assert ids.duplicated().any()
    for protocol in ("rolling", "paper"):
        for fold in folds_of(protocol, states["asked_at"]):
            assert set(ids.iloc[fold.train]).isdisjoint(ids.iloc[fold.test])


def test_shuffled_labels_give_chance(states):
    half, areas = len(states) // 2, []
    for seed in range(10):
        labels = np.random.default_rng(seed).permutation(states["label"])
        model = Outlook().fit(states[:half], labels[:half])
        areas.append(roc_auc_score(labels[half:], model.predict_proba(states[half:])[:, 1]))
    assert np.mean(areas) == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("positives", [1, 2])
def test_fold_with_hardly_a_deletion_still_gives_probabilities(states, positives):
    rows = states[:200]
    model = Outlook().fit(rows, np.arange(200) < positives)
    risk = model.predict_proba(rows)[:, 1]
    assert 0 < risk.min() <= risk.max() < 0.5
    assert risk == pytest.approx(expit(model.contributions(rows).sum(axis=1) + model.intercept_))


def test_outlook_beats_the_rules_on_real_deletions(real, copy_of):
    workspace = copy_of(real)
    found = workspace.evaluate(["outlook"], site="datascience")
    pr_auc = found.results.set_index("model")["pr_auc"]
    assert pr_auc["outlook"] > 0.90 > pr_auc["outlook-rules"] > 0.7
    assert found.results["is_outlook"].all()


def test_outlook_is_saved_apart_from_posting_time_models(north, dumps, copy_of):
    workspace = copy_of(north)
    assert not workspace.train("outlook")["is_current"].any()
    workspace.predict()
    predictions = workspace.predictions()
    live = sites.questions(dumps / "north").query("not is_deleted")
    assert sorted(predictions["question_id"]) == list(live.index)
    riskiest = predictions.nlargest(10, "probability")["reasons"].explode()
    assert riskiest.str.contains("due for automatic deletion").any()
