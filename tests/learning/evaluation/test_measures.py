import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from pyscore.learning.evaluation import MEASURES
from pyscore.learning.evaluation.information import gain_in_deciles, information_gain
from pyscore.learning.evaluation.measures import Measures


def measured(labels, scores, flags=None, weights=None):
    labels, scores = np.array(labels, bool), np.array(scores, float)
    weights = np.ones(len(labels)) if weights is None else np.array(weights, float)
    model = Measures(labels, scores, scores >= 0.5 if flags is None else np.array(flags))
    return dict(zip(MEASURES, model.under(weights[:, None])[:, 0], strict=True))


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 8), st.booleans(), st.integers(0, 3))))
def test_measures_agree_with_scikit_learn_under_ties_and_resampling(rows):
    labels, eighths, flags, weights = map(
        np.array, zip(*rows, (True, 3, True, 1), (False, 5, False, 1), strict=True)
    )
    ours = measured(labels, eighths / 8, flags, weights)
    labels, scores, flags = (np.repeat(each, weights) for each in (labels, eighths / 8, flags))
    expected = {
        "base_rate": labels.mean(),
        "precision": metrics.precision_score(labels, flags),
        "recall": metrics.recall_score(labels, flags),
        "f1": metrics.f1_score(labels, flags),
        "roc_auc": metrics.roc_auc_score(labels, scores),
        "pr_auc": metrics.average_precision_score(labels, scores),
        "brier": metrics.brier_score_loss(labels, scores),
    }
    assert {name: ours[name] for name in expected} == pytest.approx(expected)


def test_flagging_all_of_the_papers_questions_has_the_known_f1():
    figures = measured([1, 0], [1, 1], weights=[194_130, 223_555])
    assert (round(figures["f1"], 3), figures["roc_auc"]) == (0.635, 0.5)


def test_rows_tied_at_the_edge_of_the_top_tenth_share_its_last_places():
    # Three places: one sure positive, then two shared by four rows of which one is positive.
    figures = measured([1, 1, 0, 0, 0] + [1] * 25, [0.9] + [0.8] * 4 + [0.1] * 25)
    assert figures["precision_at_top"] == pytest.approx((1 + 2 / 4) / 3)


def test_calibration_error_weighs_each_bins_gap_by_its_rows():
    figures = measured([1, 0, 0, 0, 1, 0], [0.15] * 4 + [1.0, 0.9])
    assert figures["calibration_error"] == pytest.approx(4 / 6 * 0.10 + 2 / 6 * 0.45)


def test_flagging_nothing_has_no_precision_and_an_f1_of_zero():
    figures = measured([1, 0], [0.2, 0.1])
    assert np.isnan(figures["precision"])
    assert figures["f1"] == figures["recall"] == 0


def test_a_resample_with_no_positive_lacks_only_the_figures_that_need_one():
    figures = measured([1, 0], [0.5, 0.6], weights=[0, 2])
    assert {name for name in figures if np.isnan(figures[name])} == {"recall", "roc_auc", "pr_auc"}
    assert (figures["base_rate"], figures["brier"]) == pytest.approx((0, 0.36))


def test_information_gain_is_in_bits_and_nil_for_noise():
    values = np.arange(400.0)
    assert information_gain(values, values >= 200) == pytest.approx(1)
    assert information_gain(values, (values >= 100) & (values < 200)) == pytest.approx(0.811278)
    assert information_gain(values, np.random.default_rng(0).random(400) < 0.5) == 0
    assert information_gain(np.zeros(400), values >= 200) == 0


def test_information_gain_of_a_binary_feature_is_its_mutual_information():
    random = np.random.default_rng(0)
    labels = random.random(2000) < 0.3
    values = labels ^ (random.random(2000) < 0.25)
    expected = metrics.mutual_info_score(labels, values) / np.log(2)
    assert information_gain(values.astype(float), labels) == pytest.approx(expected)


def test_gain_in_deciles_is_the_mutual_information_with_ten_equal_bins():
    labels = np.random.default_rng(0).random(1000) < np.linspace(0.1, 0.5, 1000)
    expected = metrics.mutual_info_score(labels, np.arange(1000) // 100) / np.log(2)
    assert gain_in_deciles(np.arange(1000.0) ** 2, labels) == pytest.approx(expected)
