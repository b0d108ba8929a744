"""A target and features that are added as dbt files alone."""

import pytest

from pyscore import PyscoreError, Workspace, bundle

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
