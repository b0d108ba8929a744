import csv
import io
import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from pyscore.cli import cli
from pyscore.errors import PyscoreError, TooFewPositives
from pyscore.learning import papers
from pyscore.learning.catalog import Recipe

ONCE = "once"  # a site with one snapshot, and so with no deletions
QUICK = ["text-only-title", "random"]


def read(workspace, sql):
    with workspace.connect() as connection:
        return connection.execute(sql).df()


def command(workspace, *arguments):
    arguments = ["evaluate", "-w", workspace.path, *arguments]
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False).stdout


def test_the_default_is_the_default_model_beside_the_baselines(trained):
    results = read(trained, "from evaluation_results")
    assert list(results["model"]) == ["stacked", "delpredictor", "correa-sureka", "flag-all"]
    assert set(results["protocol"]) == {"rolling"}


def test_every_figure_can_be_recomputed_from_the_saved_predictions(trained):
    predictions = read(trained, "from evaluation_predictions")
    formulas = {
        "roc_auc": (metrics.roc_auc_score, "score"),
        "pr_auc": (metrics.average_precision_score, "score"),
        "brier": (metrics.brier_score_loss, "score"),
        "f1": (metrics.f1_score, "is_flagged"),
        "recall": (metrics.recall_score, "is_flagged"),
    }
    for result in read(trained, "from evaluation_results").to_dict("records"):
        folds = predictions[predictions["model"] == result["model"]].groupby("fold")
        for name, (formula, column) in formulas.items():
            expected = np.mean([formula(fold["label"], fold[column]) for _, fold in folds])
            assert result[name] == pytest.approx(expected)


def test_the_tested_questions_are_the_later_half_with_their_true_labels(sites):
    tested = sites.evaluate("flag-all", site=ONCE).predictions
    labelled = read(
        sites,
        f"""select question_id, is_low_quality as label from question_labels
        where site = '{ONCE}' and is_fit_for_low_quality order by asked_at, question_id""",
    )
    later = labelled[len(labelled) // 2 :].reset_index(drop=True)
    pd.testing.assert_frame_equal(tested[["question_id", "label"]], later)


def test_a_users_estimator_is_paired_with_a_saved_baseline(sites):
    own = make_pipeline(StandardScaler(), LogisticRegression(alpha=100))
    sites.evaluate("random", site=ONCE)
    result = sites.evaluate(("mine", own), site=ONCE).results.iloc[0]
    again = sites.evaluation(["mine", "random"], site=ONCE)
    assert again.results["roc_auc_low"][0] == result["roc_auc_low"] > 0.5
    paired = again.comparisons.set_index("measure").loc["roc_auc"]
    assert (paired["model"], paired["baseline"]) == ("mine", "random")


def test_pooled_figures_last_until_one_of_their_sites_changes(sites):
    sites.evaluate(QUICK, target="closed", site=["north", "once"])
    assert list(read(sites, "from evaluation_pooled")["sites"][0]) == ["north", "once"]
    sites.evaluate("random", target="closed", site="once")
    assert read(sites, "from evaluation_pooled").empty
    assert read(sites, "from evaluation_comparisons where site = '(pooled)'").empty


def test_results_of_shuffled_labels_are_not_saved(sites):
    true, control = (
        sites.evaluate("text-only-title", site=ONCE, shuffle_labels=shuffle)
        for shuffle in (False, True)
    )
    assert not control.predictions["label"].equals(true.predictions["label"])
    saved = sites.evaluation("text-only-title", site=ONCE, target="low_quality")
    assert saved.results.equals(true.results[:1])


def test_shuffled_labels_bring_a_model_to_chance_on_a_large_real_site(real, copy_of):
    sites = copy_of(real)
    true, control = (
        sites.evaluate("text-only-title", site="travel", max_rows=6000, shuffle_labels=shuffle)
        for shuffle in (False, True)
    )
    assert control.results["roc_auc_low"][0] < 0.5 < control.results["roc_auc_high"][0]
    assert true.results["roc_auc_low"][0] > 0.55


def test_the_outlook_stands_beside_its_rules_and_apart_from_posting_time_models(sites):
    found = sites.evaluate(["outlook", "random"], target="deleted", site="north")
    pairs = set(zip(found.comparisons["model"], found.comparisons["baseline"], strict=True))
    assert pairs == {
        ("outlook", "outlook-rules"),
        ("outlook", "outlook-flag-all"),
        ("random", "flag-all"),
    }


def test_the_study_gives_tables_2_to_7_in_every_format(sites, tmp_path, monkeypatch):
    # Few trees and rounds: this is about the tables.
    for name, recipe in papers.RECIPES.items():

        def small(setting, make=recipe.make):
            model = make(setting)
            sizes = [p for p in model.get_params() if p.endswith(("n_estimators", "n_trees"))]
            return model.set_params(**dict.fromkeys(sizes, 3))

        monkeypatch.setitem(papers.RECIPES, name, Recipe(small))
    study = ["--protocol", "paper", "--site", ONCE, "--balance"]
    printed = command(sites, *study)
    assert all(f"Table {number}:" in printed for number in ("II", "III", "IV", "V", "VI", "VII"))

    command(sites, *study, "--saved", "--format", "csv", "--output", tmp_path)
    tables = {number: pd.read_csv(tmp_path / f"table-{number}.csv") for number in range(2, 8)}
    assert [len(table) for table in tables.values()] == [1, 12, 10, 51, 10, 21]
    positives = sites.labels(ONCE).query("is_fit_for_low_quality")["is_low_quality"].sum()
    assert tables[2]["positives"][0] == positives
    assert round(positives / tables[2]["questions"][0], 3) == pytest.approx(0.465, abs=0.002)
    assert tables[5]["bits"].is_monotonic_decreasing
    assert tables[6][["alpha", "text_threshold", "meta_threshold"]].stack().between(0, 1).all()

    f1 = tables[3]["f1"][0]
    assert f"{f1:.3f}" in printed

    def export(format):
        return command(sites, *study, "--saved", "--model", "delpredictor", "--format", format)

    assert json.loads(export("json"))[0]["f1"] == pytest.approx(f1)
    assert float(next(csv.DictReader(io.StringIO(export("csv"))))["f1"]) == pytest.approx(f1)
    assert f"{f1:.3f} |" in export("markdown")
    assert f"{f1:.3f} &" in export("latex")


def test_folds_with_one_class_are_printed_as_such(sites):
    printed = command(sites, "--site", "tiny", "--target", "closed", "--model", "random")
    assert "one class in" in printed
    assert "scored_folds" in printed


def test_two_processes_give_the_figures_of_one(sites, monkeypatch):
    alone = sites.evaluate(QUICK, site=ONCE)
    monkeypatch.setenv("PYSCORE_THREADS", "2")
    monkeypatch.setattr("pyscore.evaluation.workers.WORTH_STARTING", 0)
    assert sites.evaluate(QUICK, site=ONCE).predictions.equals(alone.predictions)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": "stack"}, "no model 'stack'"),
        ({"models": [LogisticRegression(), LogisticRegression(alpha=2)]}, "Two models are called"),
        ({"protocol": "random"}, "no protocol 'random'"),
        ({"target": "spam"}, "no target 'spam'"),
        ({"site": "bear"}, "no site 'bear'"),
        ({"max_rows": 0}, "too few"),
        ({"balance": True}, "Add --protocol paper"),
    ],
)
def test_a_wrong_option_is_named(sites, options, message):
    with pytest.raises(PyscoreError, match=message):
        sites.evaluate(**options)


def test_a_site_with_no_labels_for_the_target_is_refused(sites):
    with pytest.raises(TooFewPositives):
        sites.evaluate("random", target="deleted", site=ONCE)


def test_asking_for_an_evaluation_that_was_never_made_says_how_to_make_it(sites):
    with pytest.raises(PyscoreError, match="No rolling evaluation of single is saved"):
        sites.evaluation("single", site=ONCE)


def test_an_open_reader_is_named_before_any_fitting(sites):
    with (
        sites.connect(),
        pytest.raises(PyscoreError, match="held open"),
    ):
        sites.evaluate(LogisticRegression(alpha=-1), site=ONCE)
