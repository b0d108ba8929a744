"""A user's own targets, rows, features and training sites."""

from typing import ClassVar

import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import make_pipeline

from pyscore import PyscoreError


class Witness(DummyClassifier):
    seen: ClassVar = []

    def fit(self, rows, labels):
        self.seen.append(rows)
        return super().fit(rows, labels)


def features_seen(workspace, **options):
    Witness.seen.clear()
    workspace.evaluate(["flag-all", Witness()], site="south", **options)
    return set(Witness.seen[0])


def test_where_reads_features_text_and_labels_by_plain_or_qualified_names(sites):
    where = "title_words > 3 and question_text.title ilike '%o%' and is_closed is not null -- ok"
    rows = sites.features("once").merge(sites.text("once")[["question_id", "title"]])
    expected = rows.query("is_fit_for_low_quality and title_words > 3")
    expected = expected[expected["title"].str.contains("o", case=False)]
    found = sites.evaluate("flag-all", site="once", where=where)
    assert found.datasets["questions"][0] == len(expected) < len(rows)
    assert set(found.predictions["question_id"]) <= set(expected["question_id"])
    assert sites.train("flag-all", site="once", where=where)["training_rows"][0] == len(expected)


@pytest.mark.parametrize(
    "where", ["no_such_column", "title >", "true))); drop table predictions; select (((1", "title"]
)
def test_a_bad_condition_is_refused(sites, where):
    with pytest.raises(PyscoreError, match="--where cannot be used"):
        sites.train("flag-all", site="once", where=where)


def test_without_takes_a_feature_a_model_or_the_asker(sites):
    every = features_seen(sites)
    assert every - features_seen(sites, without="Title_Words") == {"title_words"}
    metrics = set(sites.quality_metrics("south")) - {"site", "question_id"}
    assert every - features_seen(sites, without=["quality_metrics"]) == metrics
    with pytest.raises(PyscoreError, match="Did you mean title_words"):
        features_seen(sites, without="title_wrds")


def test_without_the_asker_a_score_is_the_same_whoever_asks(sites):
    owners = [*sites.labels("north")["owner_user_id"].dropna().unique()[:30], 10**9]
    asked = {"site": "north", "title": "Why?", "body": "<p>It fails.</p>", "tags": ["list"]}
    asks = [asked | {"owner_user_id": owner, "asked_at": "2030-01-01"} for owner in owners]
    spreads = []
    for without in ((), "asker"):
        sites.train(site="north", without=without)
        spreads.append(sites.score(asks)["probability"].std())
    assert spreads[0] > 0.01 and spreads[1] < 1e-9


def test_the_cost_of_hiding_the_asker_is_that_of_the_option(sites):
    told, blind = (sites.evaluate("stacked", site="south", without=w) for w in ((), "asker"))
    assert told.results["roc_auc_without_asker"][0] == pytest.approx(blind.results["roc_auc"][0])


def test_a_pipeline_may_name_a_feature_that_is_left_out(sites):
    named = make_column_transformer(("passthrough", ["previous_questions", "title_words"]))
    Witness.seen.clear()
    sites.evaluate(make_pipeline(named, Witness()), site="south", without="asker")
    assert not Witness.seen[0][:, 0].any() and Witness.seen[0][:, 1].any()


def test_every_model_trains_on_the_other_sites_earlier_rows(sites):
    options = {"target": "closed", "site": "south"}
    own = sites.evaluate("flag-all", **options)
    found = sites.evaluate(["stacked", "random"], train_site="once", **options)
    once = sites.labels("once").query("is_fit_for_closed")
    for start, fold in found.folds.groupby("test_starts_at"):
        assert set(fold["train_rows"]) == {(once["asked_at"] + pd.Timedelta(days=7) <= start).sum()}
    assert found.results["train_sites"].tolist() == [["once"]] * 3
    assert set(found.predictions["question_id"]) == set(own.predictions["question_id"])


def test_a_site_that_began_later_is_trained_on_whole_and_that_is_recorded(sites):
    where = "(site = 'once') = (asked_at > (select median(asked_at) from question_labels))"
    found = sites.evaluate(
        "flag-all", site="north", train_site="once", where=where, target="closed"
    )
    assert found.datasets["trains_on_later_rows"][0]
    assert found.folds["train_rows"].nunique() == 1 and found.results["scored_folds"][0] == 5


def test_a_series_or_a_frame_is_a_target(sites):
    labels = sites.labels("once").query("is_fit")
    is_liked = (labels.set_index("question_id")["score"] > 1).rename("liked")
    forms = [
        is_liked,
        is_liked.astype(int).rename_axis(None),
        labels.set_index(["site", "question_id"])["score"] > 1,
        labels.assign(label=labels["score"] > 1),
        is_liked.to_frame("label"),
    ]
    for form in forms:
        [dataset] = sites.evaluate("flag-all", target=form, site="once").datasets.itertuples()
        assert (dataset.questions, dataset.positives) == (len(labels), is_liked.sum())
    sites.train("random", is_liked, "once")
    sites.predict("once", "random")
    assert set(sites.predictions("once").query("model == 'random'")["target"]) == {"liked"}


@pytest.mark.parametrize(
    ("target", "message"),
    [
        (pd.Series([True, False] * 50), "is not question ids"),
        (pd.DataFrame({"question_id": [1, 2], "label": [3, 0]}), "has the label '3'"),
        (pd.DataFrame({"question_id": [1, 1], "label": [True, False]}), "repeat a site"),
        (pd.DataFrame({"question_id": [1], "bad": [True]}), "no column label"),
        (pd.DataFrame({"question_id": ["a"], "label": [True]}), "cannot be read"),
        ([True, False], "a name, a Series or a data frame"),
    ],
)
def test_a_bad_target_is_refused(sites, target, message):
    with pytest.raises(PyscoreError, match=message):
        sites.evaluate("flag-all", target=target, site="once")


@pytest.mark.parametrize("site", ["once", "iot", "apple.meta"])
def test_duplicate_and_unanswered_are_those_of_the_dump(source_of, site):
    workspace, folder = source_of(site)
    posts, history = (workspace.query(f"from {t}", site=site) for t in ("posts", "post_history"))
    moment = pd.Timestamp(max(folder.iterdir()).name[:10]) + pd.Timedelta(days=1)
    questions = posts.query("post_type_id == 1").set_index("post_id")
    week_on = questions["creation_date"] + pd.Timedelta(days=7)
    answered_at = posts.query("post_type_id == 2").groupby("parent_id")["creation_date"].min()
    expected = ~(answered_at.reindex(week_on.index) <= week_on)[week_on <= moment]
    found = workspace.query("from unanswered", site=site).set_index("question_id")["label"]
    assert found.to_dict() == expected.to_dict() and found.any()

    as_duplicates = history.query("post_history_type_id == 10 and comment in ('1', '101')")
    links = workspace.query("from post_links where link_type_id = 3", site=site)
    closed = questions.index[questions["closed_date"].notna()]
    found = workspace.query("from duplicate", site=site).set_index("question_id")["label"]
    marked = {*as_duplicates["post_id"], *links["post_id"]} & {*closed} & {*found.index}
    assert set(found.index[found]) == marked


def test_a_source_that_cannot_tell_has_no_such_labels(all_sites):
    assert all_sites.query("from duplicate", site="bare").empty


@pytest.mark.parametrize("where", ["false", "question_id < 5", "is_closed"])
def test_a_condition_that_leaves_nothing_to_learn_is_named_and_nothing_is_saved(sites, where):
    before = len(sites.runs()), len(sites.models())
    for job in (sites.evaluate, sites.train):
        with pytest.raises(PyscoreError, match=f'drop the condition --where "{where}"'):
            job("stacked", site="south", where=where)
    assert (len(sites.runs()), len(sites.models())) == before


def test_status_gives_the_condition_of_the_current_model(sites):
    sites.train("flag-all", site="south", where="title_words > 3")
    assert "south: the model learned only where title_words > 3" in str(sites.status())


def test_a_target_of_other_sites_says_so(sites):
    target = pd.DataFrame({"site": "Once", "question_id": [1, 2], "label": [True, False]})
    for job in (sites.evaluate, sites.train):
        with pytest.raises(PyscoreError, match=r"\(Once\) match no loaded site.*once"):
            job("flag-all", target=target)


def test_training_on_every_site_asks_for_one_to_test(north):
    with pytest.raises(PyscoreError, match="Name the site to test with --site"):
        north.evaluate("flag-all", train_site="north")
