import json
import re
import shutil
import subprocess
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

from pyscore import PyscoreError, Workspace
from pyscore.learning.stacked.model import Stacked
from pyscore.learning.trained import TrainedModel
from pyscore.warehouse import frames

DOCS = Path(__file__).parents[2] / "docs"


class Homemade(GaussianNB):
    pass


def files(workspace):
    return sorted(workspace.models_path.glob("*/*"))


def test_every_question_has_a_prediction_with_reasons(trained):
    predictions, labels = trained.predictions(), trained.labels()
    [model] = trained.models().itertuples()
    assert predictions["question_id"].equals(labels["question_id"])
    assert predictions["is_in_sample"].equals(labels["is_fit_for_low_quality"])
    assert predictions["is_flagged"].equals(predictions["probability"] >= model.threshold)
    assert predictions["reasons"].map(len).min() >= 1
    assert not model.is_stale and not model.has_stale_predictions


def test_a_saved_model_carries_its_card(trained):
    [path] = files(trained)
    card = json.loads(ZipFile(path).read("card.json"))
    fit = trained.labels().query("is_fit_for_low_quality")
    assert (card["target"], card["positives"]) == ("low_quality", fit["is_low_quality"].sum())
    assert pd.Timestamp(card["last_asked_at"]) == fit["asked_at"].max()
    assert {"account_age_days", "up_votes"} <= set(card["features"])
    assert card["seed"] == 0 and "scikit-learn" in card["libraries"]


def test_the_same_input_gives_the_same_predictions_in_batches_of_any_size(
    trained, copy_of, monkeypatch
):
    workspace = copy_of(trained)
    workspace.forget("stacked")
    assert not files(workspace) and workspace.predictions().empty
    monkeypatch.setattr(frames, "BATCH_ROWS", 400)
    workspace.train()
    workspace.predict()
    pd.testing.assert_frame_equal(workspace.predictions(), trained.predictions(), atol=1e-9)


def test_an_unreachable_goal_is_said_and_old_predictions_go(trained, copy_of, capsys):
    workspace = Workspace(copy_of(trained).path)
    workspace.train(precision="99%")
    assert re.search("precision 0.99 is unreachable.*best on offer", capsys.readouterr().err)
    assert workspace.models()["has_stale_predictions"].all()
    assert workspace.predictions().empty and len(files(workspace)) == 1


def test_too_few_positives_fail_and_change_nothing(all_sites, copy_of, pyscore_cli):
    workspace = copy_of(all_sites)
    workspace.train("flag-all", site="north")
    before = workspace.models()
    result = pyscore_cli("train", "--site", "thin", "--target", "closed", "-w", workspace.path)
    assert result.returncode == 1 and "needs 20" in result.stderr
    assert "Traceback" not in result.stderr
    assert workspace.models().equals(before)


def test_an_interrupted_predict_leaves_the_old_rows(trained, copy_of, monkeypatch):
    workspace, judge, calls = copy_of(trained), TrainedModel.judge, []

    def interrupted(model, questions):
        calls.append(len(questions))
        if len(calls) == 2:
            raise KeyboardInterrupt
        return judge(model, questions)

    monkeypatch.setattr(frames, "BATCH_ROWS", 100)
    workspace.score({"title": "The model is loaded, and checked, by now.", "body": ""})
    with workspace.connect(read_only=False) as connection:
        connection.execute("delete from build.progress where model like 'predictions %'")
    monkeypatch.setattr(TrainedModel, "judge", interrupted)
    with pytest.raises(KeyboardInterrupt):
        workspace.predict()
    pd.testing.assert_frame_equal(workspace.predictions(), trained.predictions())


def test_delpredictor_is_saved_with_its_papers_flags(trained, copy_of):
    workspace = copy_of(trained)
    workspace.train("delpredictor")
    workspace.predict(model="delpredictor")
    own = workspace.predictions().query("model == 'delpredictor'")
    assert len(own) == len(trained.labels())
    assert own["is_flagged"].equals(own["probability"] >= 0.5)
    assert workspace.models().query("is_current")["model"].tolist() == ["delpredictor"]
    workspace.forget("delpredictor")
    assert workspace.models().equals(trained.models())


def test_a_class_of_ones_own_loads_only_where_it_is_trusted(trained, copy_of):
    workspace = copy_of(trained)
    workspace.train(Homemade())
    elsewhere = Workspace(workspace.path, quiet=True)
    with pytest.raises(PyscoreError, match="Homemade, which pyscore does not trust"):
        elsewhere.predict(model="Homemade")
    elsewhere.trust(Homemade)
    assert "Homemade" in elsewhere.predict(model="Homemade")["model"].tolist()


@pytest.mark.parametrize(
    ("changed_risk", "cause"),
    [
        (lambda self, added: self.offset_, "saved by other code"),
        (lambda self, added: added * 0 + 0.5, "no longer gives the probabilities"),
    ],
)
def test_a_model_saved_by_other_code_is_refused(trained, monkeypatch, changed_risk, cause):
    monkeypatch.setattr(Stacked, "_risk", changed_risk)
    with pytest.raises(PyscoreError, match=f"{cause}.*pyscore train"):
        Workspace(trained.path).score({"title": "Why?", "body": "<p>Say.</p>"})


def test_training_before_a_build_creates_nothing(tmp_path):
    with pytest.raises(PyscoreError, match="no warehouse"):
        Workspace(tmp_path / "new").train(LogisticRegression())
    assert not (tmp_path / "new").exists()


class TestOwnFeaturesOnTwoSites:
    """south, and thin, which has too few labels, built with the feature model of the docs."""

    @pytest.fixture(scope="class")
    @staticmethod
    def project(dumps, tmp_path_factory, pyscore_cli, quick_dbt):
        folder = tmp_path_factory.mktemp("own") / "project"
        pyscore_cli("init", folder)
        edits = re.search(
            r"cat > dbt_project.*?\nsed .*?\n", (DOCS / "python.md").read_text(), re.S
        )
        subprocess.run(["sh", "-ec", edits[0]], cwd=folder, check=True)
        workspace = Workspace(folder / "workspace", quiet=True)
        workspace.register(dumps / "south", dumps / "thin")
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PYSCORE_PROJECT", str(folder))
            workspace.build()
            workspace.train()
            workspace.predict()
            yield workspace

    def test_own_features_are_trained_on_and_scored_with(self, project):
        assert "hour_of_day" in project.importances("south")["name"].tolist()
        questions = project.text().join(project.labels()[["owner_user_id", "asked_at"]])
        scored = project.score(questions.sample(100, random_state=0))
        expected = project.predictions()["probability"][scored.index]
        assert scored["probability"].tolist() == pytest.approx(expected.tolist(), abs=1e-6)

    def test_a_feature_that_looks_across_questions_cannot_score(self, project, copy_of):
        workspace = copy_of(project)
        with workspace.connect(read_only=False) as connection:
            connection.execute(
                "update build.models set sql = replace(sql, 'hour(asks.asked_at)', "
                "'count(*) over ()') where name = 'my_features'"
            )
        with pytest.raises(PyscoreError, match=r"my_features\.hour_of_day comes out differently"):
            workspace.score({"site": "south", "title": "a", "body": "b"})

    def test_a_thin_site_is_ranked_by_the_shipped_weights(self, project):
        [model] = project.models().query("site == 'thin'").itertuples()
        assert (model.weights, model.verdict, model.trained_on) == (
            "all sources",
            "unproven",
            "thin",
        )
        predictions = project.predictions("thin")
        assert len(predictions) == len(project.labels("thin"))
        assert 0 < predictions["is_flagged"].mean() < 0.6

    def test_nothing_of_a_removed_site_lingers(self, project, tmp_path):
        workspace = Workspace(shutil.copytree(project.path, tmp_path / "w", symlinks=True))
        workspace.remove("south")
        assert {*workspace.models()["site"], *workspace.predictions()["site"]} == {"thin"}
        assert len(files(workspace)) == 1
