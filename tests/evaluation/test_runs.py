"""Runs are kept, listed, compared, repeated and deleted."""

import json

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import ExtraTreeClassifier

from pyscore import PyscoreError, Workspace
from pyscore.cli import cli

QUICK = ["text-only-title", "random"]


class Homemade(GaussianNB):
    pass


def command(workspace, *words):
    words = [*map(str, words), "-w", str(workspace.path)]
    return CliRunner().invoke(cli, words, catch_exceptions=False).stdout


def saved(workspace, run):
    query = "from evaluation_predictions where run = $run order by all"
    return workspace.query(query, params={"run": run})


def test_a_quick_trial_leaves_the_saved_results(sites):
    sites.evaluate(QUICK, site="bare")
    before = saved(sites, "unnamed")
    trial = sites.evaluate("random", site="bare", max_rows=500)
    assert saved(sites, "unnamed").equals(before)
    assert sites.evaluation(site="bare").results["run"][0] == trial.results["run"][0] != "unnamed"
    assert sites.evaluation("text-only-title", site="bare").results["run"][0] == "unnamed"


def test_evaluating_again_replaces_only_its_own_models_rows(sites):
    sites.evaluate(QUICK, site="south")
    sites.evaluate("random", site="south")
    models = sites.query("select model from evaluation_results where site = 'south'")["model"]
    assert sorted(models) == ["flag-all", "random", "text-only-title"]


def test_a_named_run_changes_only_when_it_is_deleted(sites):
    tree = ExtraTreeClassifier(max_depth=3)
    sites.evaluate(tree, site="once", name="kept")
    before = saved(sites, "kept")
    sites.evaluate("random", site="once")
    sites.evaluate(tree, site="once", name="kept")
    for other in ({"max_rows": 500}, {"without": "asker"}, {"seeds": 2}, {"protocol": "paper"}):
        with pytest.raises(PyscoreError, match="kept is saved with other"):
            sites.evaluate(tree, site="once", name="kept", **other)
    with pytest.raises(PyscoreError, match="other parameters of ExtraTreeClassifier"):
        sites.evaluate(ExtraTreeClassifier(max_depth=4), site="once", name="kept")
    assert saved(sites, "kept").equals(before)
    assert "kept" in command(sites, "runs")
    command(sites, "runs", "kept", "--delete")
    assert saved(sites, "kept").empty and "kept" not in set(sites.runs()["run"])
    assert len(saved(sites, "unnamed"))


def test_a_named_run_outlives_its_site(trained, copy_of, quick_dbt):
    workspace = copy_of(trained)
    results = workspace.evaluate("random", name="kept").results
    workspace.remove("north")
    assert list(workspace.runs()["run"]) == ["kept"]
    assert list(workspace.evaluation(name="kept").results["roc_auc"]) == list(results["roc_auc"])


def test_a_record_gives_the_same_predictions_in_another_workspace(
    sites, north, copy_of, tmp_path, capsys
):
    labels = north.labels().set_index("question_id")
    models = [("tree", ExtraTreeClassifier(max_depth=4)), "random"]
    options = {"where": "title_words > 3", "without": "quality_metrics", "seed": 5, "seeds": 2}
    first = sites.evaluate(models, target=labels["score"] > 1, site="north", name="mine", **options)
    (tmp_path / "mine.json").write_text(command(sites, "runs", "mine"))
    [record] = json.loads((tmp_path / "mine.json").read_text())
    assert record["parameters"]["tree"]["estimator__max_depth"] == 4
    assert (record["seeds"], len(record["snapshots"])) == ([5, 6], 6)

    again = Workspace(copy_of(north).path).repeat(tmp_path / "mine.json")
    assert "the predictions are the same" in capsys.readouterr().err
    for name in ("run", "seed", "question_id", "score"):
        assert list(again.predictions[name]) == list(first.predictions[name])
    by_seed = first.predictions.query("model == 'tree'").groupby("seed")["score"].sum()
    assert by_seed[5] != by_seed[6]


def test_a_repeat_on_other_data_says_what_differs(sites, capsys):
    sites.evaluate("random", site="no-history", target="closed", name="moved")
    record = [row | {"site": "once", "train_sites": ["once"]} for row in sites.record("moved")]
    Workspace(sites.path).repeat(record)
    assert "differ from the record's, and so do the snapshots" in capsys.readouterr().err


def test_a_record_runs_no_code_of_its_own(sites):
    sites.evaluate(Homemade(), site="south", name="homemade")
    with pytest.raises(PyscoreError, match="pass it in `models=`"):
        sites.repeat("homemade")
    assert sites.repeat("homemade", models=Homemade()).results["run"][0] == "repeat-of-homemade"


@pytest.mark.parametrize("text", ["", "{}", "[]", '[{"run": 1}]'])
def test_a_file_that_is_no_record_is_refused(sites, tmp_path, text):
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(PyscoreError, match=r"not a run's record that can be repeated\. "):
        sites.repeat(tmp_path / "bad.json")


def test_runs_are_compared_on_the_questions_that_both_tested(sites):
    every = sites.evaluate("text-only-title", site="once", name="all").predictions
    some = sites.evaluate(
        "random", site="once", name="even", where="question_id % 2 = 0"
    ).predictions
    both = some.query("model == 'random'").merge(
        every.query("model == 'text-only-title'")[["question_id", "score"]], on="question_id"
    )
    expected = [
        np.mean([roc_auc_score(fold["label"], fold[side]) for _, fold in both.groupby("fold")])
        for side in ("score_y", "score_x")
    ]
    row = sites.compare("all", "even").set_index("measure").loc["roc_auc"]
    assert row["questions"] == len(both)
    assert [row["value"], row["baseline_value"]] == pytest.approx(expected)
    assert row["low"] < row["difference"] == pytest.approx(expected[0] - expected[1])
    assert f"{row['difference']:.3f}" in command(sites, "compare", "all", "even")
    assert "differ in --where" in row["note"] and f"the {len(both)} that they share" in row["note"]
    latex = command(sites, "compare", "all", "even", "--format", "latex").splitlines()
    assert [cell.strip() for cell in latex[3].split("&")][3:5] == ["all", "even"]
    assert f"[{row['low']:.3f}, {row['high']:.3f}]" in latex[5]
    itself = sites.compare("all", "all").dropna(subset="p_value")
    assert itself["note"].isna().all()
    assert (itself["p_value"] == 1).all() and not itself["difference"].any()

    sites.evaluate("random", "paper", site="once", name="balanced", balance=True)
    assert "protocol (paper-balanced and rolling)" in command(sites, "compare", "balanced", "all")
    sites.evaluate("random", site="south", name="elsewhere")
    with pytest.raises(PyscoreError, match="no questions in common"):
        sites.compare("all", "elsewhere")
    with pytest.raises(PyscoreError, match=r"no run 'al'\. Choose one of: .*all"):
        sites.compare("al", "even")
