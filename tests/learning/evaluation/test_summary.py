import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import roc_auc_score

from pyscore.errors import PyscoreError
from pyscore.learning.evaluation.protocols import folds_of
from pyscore.learning.evaluation.splits import Splits
from pyscore.learning.evaluation.study import conclude
from pyscore.learning.evaluation.trials import Entry, Trial, run_trials


class Column(ClassifierMixin, BaseEstimator):
    """Its probability is a column of the frame."""

    def __init__(self, name):
        self.name = name

    def fit(self, questions, labels):
        return self

    def predict_proba(self, questions):
        return np.column_stack([1 - questions[self.name], questions[self.name]])

    def predict(self, questions):
        return questions[self.name] >= 0.5


def site(count=1000, rate=0.3, seed=0):
    random = np.random.default_rng(seed)
    labels = random.random(count) < rate
    noise = random.normal(size=count)
    return pd.DataFrame(
        {
            "site": "a",
            "previous_questions": np.arange(count) % 3,
            "question_id": range(count),
            "asked_at": pd.date_range("2020-01-01", periods=count),
            "label": labels,
            "good": stats.norm.cdf(noise + labels),
            "nearly": stats.norm.cdf(noise + 0.9 * labels),
        }
    )


def evaluated(sites, models=("good", "nearly"), entries=None):
    keys = {"run": "r", "target": "closed", "protocol": "rolling", "is_outlook": False}
    entries = entries or [Entry(name, 0, Column(name)) for name in models]
    trials = [
        Trial({"site": name, **keys}, entries, Splits(rows, folds_of("rolling", rows["asked_at"])))
        for name, rows in sites.items()
    ]
    return conclude(list(run_trials(trials)), [t.keys for t in trials], [], list(models))


def auc_rows(table):
    return table[table["measure"] == "roc_auc"].set_index("site")


def test_a_result_is_the_mean_over_folds_with_an_interval_of_the_known_width():
    rows = site(4000)
    result = evaluated({"a": rows}).results.iloc[0]
    folds = [rows[start : start + 400] for start in range(2000, 4000, 400)]
    auc = np.mean([roc_auc_score(fold["label"], fold["good"]) for fold in folds])
    assert result["roc_auc"] == pytest.approx(auc)
    # Hanley and McNeil's standard error, and the binomial one.
    positives = rows["label"][2000:].sum()
    negatives = 2000 - positives
    spread = positives * (auc / (2 - auc) - auc**2) + negatives * (2 * auc**2 / (1 + auc) - auc**2)
    errors = {
        "roc_auc": np.sqrt(spread / positives / negatives),
        "recall": np.sqrt(result["recall"] * (1 - result["recall"]) / positives),
    }
    for name, error in errors.items():
        width = result[f"{name}_high"] - result[f"{name}_low"]
        assert width == pytest.approx(2 * 1.96 * error, rel=0.15)


def test_pairing_finds_a_small_difference_that_separate_intervals_hide():
    found = evaluated({"a": site()})
    good, nearly = found.results.itertuples()
    assert good.roc_auc_low < nearly.roc_auc < good.roc_auc
    paired = auc_rows(found.comparisons).loc["a"]
    assert paired["difference"] == pytest.approx(good.roc_auc - nearly.roc_auc)
    assert 0 < paired["low"] < paired["difference"] < paired["high"]


def test_pooling_gives_no_credit_for_telling_sites_apart():
    sites = {
        name: site(rate=rate, seed=seed).assign(prior=rate)
        for seed, (name, rate) in enumerate({"a": 0.1, "b": 0.6}.items())
    }
    found = evaluated(sites, ("good", "prior"))
    assert found.pooled.set_index("model")["roc_auc"]["prior"] == 0.5
    paired = auc_rows(found.comparisons)
    assert paired["difference"]["(pooled)"] == pytest.approx(
        paired["difference"][["a", "b"]].mean()
    )
    width = paired["high"] - paired["low"]
    assert width["(pooled)"] == pytest.approx(np.hypot(width["a"], width["b"]) / 2, rel=0.1)


def test_a_fold_with_one_class_is_named_and_left_out_of_the_mean():
    rows = site()
    rows.loc[900:, "label"] = False
    found = evaluated({"a": rows}, ("good",))
    assert list(found.folds["status"]) == ["scored"] * 4 + ["one class in test"]
    assert found.folds.iloc[4][["roc_auc", "f1", "precision"]].isna().all()
    assert found.results["scored_folds"][0] == 4
    assert found.results["f1"][0] == pytest.approx(found.folds["f1"][:4].mean())


def test_a_site_with_no_positives_has_no_figures():
    found = evaluated({"a": site(rate=0)})
    assert found.results[["roc_auc", "f1", "roc_auc_low"]].isna().all(axis=None)
    assert found.comparisons.empty


def test_a_model_cannot_read_the_label():
    with pytest.raises(KeyError, match="label"):
        evaluated({"a": site()}, ("label",))


def test_missing_probabilities_are_refused():
    with pytest.raises(PyscoreError, match="broken gave probabilities that are missing"):
        evaluated({"a": site().assign(broken=np.nan)}, ("broken",))


def test_paired_tests_are_scipys_and_the_correction_is_benjamini_and_hochbergs():
    noise = np.random.default_rng(1).random(1000)
    rows = site().assign(noise=noise, close=lambda rows: 0.9 * rows["good"] + 0.1 * noise)
    found = evaluated({"a": rows}, ("good", "nearly", "noise", "close"))
    paired = found.comparisons.query("measure == 'roc_auc'").set_index("baseline")
    by_fold = found.folds.pivot(index="fold", columns="model", values="roc_auc")
    for baseline, row in paired.iterrows():
        gaps = by_fold["good"] - by_fold[baseline]
        assert row["wilcoxon_p"] == pytest.approx(stats.wilcoxon(gaps).pvalue)
        assert row["effect_size"] == pytest.approx(stats.ttest_1samp(gaps, 0).statistic / 5**0.5)
        assert (row["p_value"] < 0.05) == (row["low"] > 0)
    ranked = paired.sort_values("p_value")
    scaled = ranked["p_value"] * 3 / [1, 2, 3]
    assert list(ranked["p_adjusted"]) == pytest.approx(list(scaled[::-1].cummin()[::-1]))


def test_p_values_of_equally_good_models_are_seldom_small():
    sites = {
        str(seed): site(300, seed=seed).assign(
            twin=lambda rows, seed=seed: stats.norm.cdf(
                np.random.default_rng(seed + 100).normal(size=300) + rows["label"]
            )
        )
        for seed in range(30)
    }
    found = auc_rows(evaluated(sites, ("good", "twin")).comparisons)
    assert (found["p_value"] < 0.05).mean() <= 0.1 and found["p_value"].min() < 0.2
    assert (found["p_adjusted"] > 0.05).all()


def test_a_handful_of_positives_gives_figures_but_no_interval_or_p_value():
    rows = site().assign(label=lambda rows: rows["question_id"] % 100 == 50)
    found = evaluated({"a": rows})
    assert found.results["roc_auc"].notna().all()
    assert found.results.filter(regex="_(low|high)$").isna().all(axis=None)
    assert found.comparisons[["low", "p_value", "p_adjusted", "wilcoxon_p"]].isna().all(axis=None)


def test_the_luck_of_the_seed_widens_the_interval():
    rows = site().assign(noise=np.random.default_rng(1).random(1000))
    steady, shaky = (
        evaluated(
            {"a": rows}, ("m",), [Entry("m", seed, Column(name)) for seed, name in enumerate(names)]
        ).results.iloc[0]
        for names in (["good", "good"], ["good", "noise"])
    )
    alone = evaluated({"a": rows}, ("good", "noise")).results["roc_auc"]
    assert (shaky["roc_auc"], shaky["roc_auc_sd"]) == pytest.approx((alone.mean(), alone.std()))
    assert (shaky["seeds"], shaky["test_rows"], steady["roc_auc_sd"]) == (2, 500, 0)
    widths = [each["roc_auc_high"] - each["roc_auc_low"] for each in (steady, shaky)]
    assert widths[1] > 2 * widths[0]


def test_mistakes_are_counted_for_newcomers_and_others_with_and_without_the_asker():
    rows = site()
    found = evaluated({"a": rows}, ("good",), [Entry("good", 0, Column("good"), Column("nearly"))])
    tested = rows[500:]
    assert len(found.groups) == 4
    for group in found.groups.itertuples():
        own = tested[(tested["previous_questions"] == 0) == (group.askers == "newcomers")]
        scores = own["nearly" if group.is_without_asker else "good"]
        assert group.false_alarm_rate == pytest.approx((scores[~own["label"]] >= 0.5).mean())
        assert group.miss_rate == pytest.approx((scores[own["label"]] < 0.5).mean())
        assert (group.mean_score, group.questions) == pytest.approx((scores.mean(), len(own)))
    blind = evaluated({"a": rows}, ("nearly",)).results["roc_auc"][0]
    assert found.results["roc_auc_without_asker"][0] == pytest.approx(blind)


def test_folds_with_one_or_two_positives_do_not_skew_the_intervals():
    counts = (2, 10, 2, 1, 9)
    ids = [750 + 150 * fold + n for fold, count in enumerate(counts) for n in range(count)]
    rows = site(1500).assign(label=lambda rows: rows["question_id"].isin([0, *ids]))
    rows["rare"] = np.where(rows["question_id"] == 1200, 0.9, 0.03)
    result = evaluated({"a": rows}, ("rare",)).results.iloc[0]
    binomial = stats.binom.interval(0.95, 750, 24 / 750)
    ends = [result["base_rate_low"], result["base_rate_high"]]
    assert ends == pytest.approx(np.divide(binomial, 750), abs=0.002)
    assert (result["brier_low"] + result["brier_high"]) / 2 == pytest.approx(
        result["brier"], abs=0.002
    )


def test_calibration_error_is_that_of_all_test_rows_as_for_a_group():
    rows = site().assign(previous_questions=0)
    found, tested = evaluated({"a": rows}, ("good",)), rows[500:]
    gaps = (tested["good"] - tested["label"]).groupby(tested["good"] * 10 // 1).sum()
    result = found.results.iloc[0]
    assert result["calibration_error"] == pytest.approx(gaps.abs().sum() / 500)
    assert found.groups["calibration_error"][0] == pytest.approx(result["calibration_error"])
    assert result["calibration_error_low"] < result["calibration_error"]
