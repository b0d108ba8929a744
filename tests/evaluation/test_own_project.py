"""A target and features that are added as dbt files alone."""

import os
import time

import pytest
from sklearn.tree import ExtraTreeClassifier

from pyscore import PyscoreError, Workspace, bundle
from pyscore.evaluation.publishing import text_of
from pyscore.learning.evaluation.tables import comparisons_table, tables_of

FILES = {
    "seeds/verdicts.csv": "question_id,is_gone\n",
    "models/gone.sql": "select 'south' as site, question_id, is_gone as label "
    "from {{ ref('verdicts') }}",
    "models/shapeless.sql": "select site, question_id from {{ ref('question_labels') }}",
    "models/popular.sql": "select site, post_id as question_id, score as popularity "
    "from {{ ref('posts') }} where post_type_id = 1",
    "models/who.sql": "select site, question_id, owner_user_id % 2 as is_odd "
    "from {{ ref('int_asks') }}",
    "models/timing.sql": "select site, question_id, hour(asked_at) as hour "
    "from {{ ref('int_asks') }}",
}


@pytest.fixture(scope="module")
def project(dumps, all_sites, tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    bundle.copy_project(folder)
    ids = all_sites.labels("south")["question_id"][:400]
    verdicts = "".join(f"{each},{str(each % 4 == 0).lower()}\n" for each in ids)
    for name, text in FILES.items():
        (folder / "dbt_project" / name).write_text(text + verdicts * name.endswith(".csv"))
    rules = folder / "dbt_project/seeds/deletion_rules.csv"
    rules.write_text(rules.read_text().replace("\ndead,", "\nmy_rule,"))
    settings = folder / "dbt_project.yml"
    text = settings.read_text().replace(
        "feature_models: [", "feature_models: [popular, who, timing, "
    )
    settings.write_text(
        text.replace("target_models: [deleted, ", "target_models: [gone, shapeless, ")
    )
    workspace = Workspace(folder / "workspace", quiet=True)
    workspace.register(dumps / "south")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSCORE_PROJECT", str(folder))
        workspace.build()
    return workspace


def test_it_trains_evaluates_predicts_scores_and_reports(project):
    options = {"target": "gone", "without": "popular"}
    ids = project.labels()[:400].query("is_fit")["question_id"]
    [model] = project.train(**options).itertuples()
    assert (model.training_rows, model.positives) == (len(ids), (ids % 4 == 0).sum())
    found = project.evaluate("stacked", **options)
    assert found.predictions["label"].equals(found.predictions["question_id"] % 4 == 0)
    assert project.predict()["target"].tolist() == ["gone"]
    assert f"{found.results['roc_auc'][0]:.3f}" in project.report().read_text(encoding="utf-8")
    assert project.score({"title": "Why?", "body": "<p>Say.</p>"})["target"][0] == "gone"
    assert "verdicts" in project.record(found.results["run"][0])[0]["own_sql"]["gone"]


def test_built_in_targets_need_no_listing_and_a_model_without_a_label_is_named(project):
    assert len(project.evaluate("flag-all", target="deleted", without="popular").results)
    with pytest.raises(PyscoreError, match="shapeless has no column label"):
        project.train(target="shapeless", without="popular")


def test_a_leak_is_refused_unless_it_is_meant_and_then_it_is_named(project, tmp_path):
    for job in (project.train, project.evaluate, lambda: project.export_dataset(tmp_path)):
        with pytest.raises(PyscoreError, match=r"popular\.popularity .*posts\.score.*--allow-leak"):
            job()
    project.train(allow_leak=True)
    [leaky, _] = project.evaluate("stacked", allow_leak=True).results["roc_auc"]
    page = project.report().read_text(encoding="utf-8")
    assert f"{leaky:.3f}" in page and "popular.popularity may leak" in page
    assert "popular.popularity, which may leak" in str(project.status())

    project.train(without="popularity")
    assert "Held-out ROC AUC" not in project.report().read_text(encoding="utf-8")
    assert not project.status().quality


def test_the_asker_includes_a_users_feature_that_reads_who_asks(project):
    left_out = project.train("flag-all", without=["asker", "popular"])["left_out"][0]
    assert "is_odd" in left_out and "hour" not in left_out


def test_the_deletion_rules_can_be_edited(project, all_sites):
    reasons = all_sites.labels("south")["deletion_reason"].replace("dead", "my_rule")
    assert project.labels()["deletion_reason"].equals(reasons) and "my_rule" in set(reasons)


def test_a_leak_is_marked_wherever_its_figures_go(project, capsys):
    loud, warning = Workspace(project.path), "popular.popularity, which may leak"
    project.evaluate("random", name="clean", without="popular")
    jobs = [
        lambda: loud.train("random", allow_leak=True),
        lambda: loud.evaluate("random", name="leak", allow_leak=True),
        lambda: loud.evaluation(name="leak"),
        lambda: loud.compare("clean", "leak"),
    ]
    results = []
    for job in jobs:
        results.append(job())
        assert warning in capsys.readouterr().err
    *_, saved, compared = results
    for table in [*tables_of(saved).values(), comparisons_table(compared)]:
        for format in ("table", "markdown", "csv", "json"):
            assert warning in text_of(table, format)
        assert warning in text_of(table, "latex").partition("bottomrule")[2]
    assert warning in repr(saved)
    assert project.runs().set_index("run")["caution"]["leak"] == "may leak"


def test_a_repeat_takes_no_feature_that_is_newer_than_its_record(
    project, all_sites, copy_of, capsys
):
    before = copy_of(all_sites)
    tree = ("tree", ExtraTreeClassifier(max_depth=4))
    before.evaluate(tree, site="south", name="earlier", without="title_words")
    [record] = before.record("earlier")
    Workspace(project.path).repeat([record])
    assert "the predictions are the same" in capsys.readouterr().err
    [again] = project.record("earlier")
    assert all(again[name] == record[name] for name in ("features", "parameters", "own_sql"))


def test_a_model_that_was_edited_but_not_built_is_named(project, capsys, monkeypatch):
    monkeypatch.chdir(project.path.parent)
    loud, file = Workspace(project.path), project.path.parent / "dbt_project/models/timing.sql"
    os.utime(file, (time.time() + 60,) * 2)
    loud.evaluate("flag-all", without="popular")
    assert "has changed" not in capsys.readouterr().err
    file.write_text(FILES["models/timing.sql"].replace("hour(", "minute("))
    for job in (loud.evaluate, loud.train):
        job("flag-all", without="popular")
        assert "timing.sql has changed since the last build" in capsys.readouterr().err
    file.write_text(FILES["models/timing.sql"])
