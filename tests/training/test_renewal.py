"""An upgrade trains again the saved models that no longer load."""

import json
from zipfile import ZipFile

import pytest
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline

from pyscore import PyscoreError, Workspace
from pyscore.registry import model_files
from tests.loading.conftest import write_real_looking
from tests.registry.test_model_files import edited

QUESTION = {"site": "east", "title": "Why?", "body": "<p>Say.</p>"}
KEPT = ["site", "model", "target", "goal", "is_current", "is_default_target", "model_version"]


@pytest.fixture(scope="module")
def trained(shared_workspace, tmp_path_factory):
    def prepare(workspace):
        folder = tmp_path_factory.mktemp("dumps")
        workspace.register(*write_real_looking(folder, "east", 5, questions=600)[-2:], site="east")
        workspace.register(write_real_looking(folder, "thin", 6, questions=40)[-1], site="thin")
        workspace.build()
        workspace.train(("mine", DummyClassifier()), site="east")
        workspace.train("random", "closed", "east", budget="20%", seed=7)
        workspace.train("text-only-title", site="east", recall=0.5)
        workspace.predict()
        workspace.train("flag-all", site="east")
        workspace.train("text-only-title", site="east", recall=0.5)
        workspace.predict(model="text-only-title")

    return shared_workspace("renewal", prepare)


def outdate(workspace):
    """As if older code had written the files, and an upgrade had been killed before them."""
    for file in workspace.models_path.glob("*/*.skops"):
        file.write_bytes(file.read_bytes() + b" ")
    return upgrading(workspace)


def upgrading(workspace):
    recorded = {"format_version": 2, "is_upgrading": True}
    (workspace.path / "workspace.json").write_text(json.dumps(recorded))
    return Workspace(workspace.path)


def test_models_come_back_as_they_were_and_a_users_own_is_left(trained, copy_of, capsys):
    workspace = outdate(copy_of(trained))
    models = workspace.models()
    assert "the saved model mine does not load" in capsys.readouterr().err
    assert models[KEPT].equals(trained.models()[KEPT])
    assert set(models["file"]) & set(trained.models()["file"]) == {
        *models.query("model == 'mine'")["file"]
    }
    assert set(workspace.predictions()["model"]) == {"mine", "random", "text-only-title", "stacked"}


def test_a_users_trees_that_scikit_learn_no_longer_reads_are_trained_again(trained, copy_of):
    workspace = copy_of(trained)
    forest = RandomForestClassifier(3, max_depth=2).fit([[0], [1]], [0, 1])
    workspace.train(("trees", make_pipeline(forest)), "closed", "east", seed=3)
    workspace.predict(model="trees")
    expected = workspace.predictions().query("model == 'trees'")["probability"].tolist()
    [file] = workspace.models().query("model == 'trees'")["file"]

    def as_in_1_9(node):
        if node.get("__loader__") == "TreeNode":
            del node["__reduce__"]["args"]["content"][3:]
        if node.get("__class__") == "RandomForestClassifier":
            attributes = node["content"]
            del attributes["content"]["categorical_features"], attributes["key_types"]["content"][0]
        return node

    with ZipFile(workspace.models_path / file) as archive:
        schema = archive.read("schema.json")
    older = json.dumps(json.loads(schema, object_hook=as_in_1_9)).encode()
    content = edited((workspace.models_path / file).read_bytes(), "schema.json", schema, older)
    old = model_files.write(workspace.models_path, "east", "trees", content)
    with workspace.connect(read_only=False) as connection:
        connection.execute("update saved_models set file = ? where model = 'trees'", [old])
    with pytest.raises(PyscoreError, match="cannot be loaded"):
        Workspace(workspace.path).score(QUESTION)

    upgraded = upgrading(workspace)
    assert 0 <= upgraded.score(QUESTION)["probability"][0] <= 1
    assert upgraded.predictions().query("model == 'trees'")["probability"].tolist() == expected


def test_a_model_that_was_lent_gives_way_to_the_shipped_weights(trained, copy_of):
    workspace = copy_of(trained)
    with workspace.connect(read_only=False) as connection:
        connection.execute(
            """
            delete from saved_models where site = 'thin';
            insert into saved_models
            select * replace ('thin' as site, 0.3 as odds_shift) from saved_models where is_current
            """
        )
    [model] = outdate(workspace).models().query("site == 'thin'").itertuples()
    assert (model.model, model.trained_on, model.is_current) == ("stacked", "thin", True)
    assert len(workspace.predictions("thin")) == len(workspace.labels("thin"))


def test_a_failure_to_train_does_not_block_the_upgrade(trained, copy_of, monkeypatch, capsys):
    monkeypatch.setattr("pyscore.training.renewal.fit", lambda *_: 1 / 0)
    workspace = outdate(copy_of(trained))
    assert len(workspace.models()) == len(trained.models())
    assert "was not trained again: division by zero" in capsys.readouterr().err
    assert json.loads((workspace.path / "workspace.json").read_text()) == {"format_version": 2}
