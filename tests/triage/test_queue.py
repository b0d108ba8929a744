"""The queue by the risk now, and its replay."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from pyscore import PyscoreError, Workspace
from pyscore.learning import shipped
from pyscore.learning.evaluation import replay
from pyscore.learning.triage.model import Triage
from pyscore.tasks import TASKS
from pyscore.tasks.targets import Target
from pyscore.tasks.triage import TARGET
from tests import sites

DAY = pd.Timedelta(days=1)


def test_the_queue_holds_every_open_question_and_settled_ones_sink(triaged):
    queue, table = triaged.queue(limit=None), triaged.query("from queue")
    labels = triaged.labels().query("not is_closed and not is_deleted.fillna(False)")
    assert set(queue["question_id"]) == set(labels["question_id"])
    assert list(table["question_id"]) == list(queue["question_id"])
    assert set(queue["model"]) == {"triage"} and not queue["is_in_sample"].any()
    assert queue["age_days"][:5].median() < 14
    assert queue.query("age_days > 90 and score > 0")["probability"].max() < 0.02
    assert set(triaged.queue(model="stacked")["model"]) == {"stacked"}
    assert triaged.models().query("is_current")["model"].tolist() == ["stacked"]


def test_the_verdict_is_given_in_words_wherever_the_queue_is(triaged, capsys):
    words = "triage is better than chance"
    Workspace(triaged.path).queue()
    assert words in capsys.readouterr().err and words in str(triaged.status())


def test_predictions_after_a_new_snapshot_are_those_of_predicting_anew(
    triaged, copy_of, dumps, tmp_path, quick_dbt
):
    workspace, before = copy_of(triaged), triaged.queue(limit=None).set_index("question_id")
    young = before["age_days"].idxmin()
    later = pd.Timestamp(sites.LATEST) + 20 * DAY
    old = before["age_days"].idxmax()
    posts = sites.table(dumps / "north" / sites.LATEST / "Posts.xml").query(f"Id == {old}")
    posts.assign(Score=-5).to_csv(tmp_path / "QueryResults.csv", index=False)
    workspace.add(tmp_path / "QueryResults.csv", site="north", date=later.date(), whole=False)
    workspace.build()
    workspace.predict()
    after = workspace.queue(limit=None).set_index("question_id")
    assert after["probability"][young] < before["probability"][young] / 3
    assert "a score of -5" in after["reasons"][old]

    with workspace.connect(read_only=False) as connection:
        connection.execute("delete from predictions")
    workspace.predict()
    anew = workspace.queue(limit=None).set_index("question_id")
    pd.testing.assert_frame_equal(after.sort_index(), anew.sort_index())


def test_a_replay_shows_each_policys_top_open_young_questions_once(triaged):
    rows, labels = (
        triaged.query("from evaluation_replay"),
        triaged.labels().set_index("question_id"),
    )
    rows = rows.join(labels[["asked_at", "closed_at", "deleted_at"]], on="question_id")
    assert (rows["day"] - rows["asked_at"]).between(0 * DAY, 7 * DAY, "neither").all()
    assert labels["asked_at"].median() < rows["day"].min()
    assert rows["day"].max() <= pd.Timestamp(sites.LATEST) - 29 * DAY
    assert not (rows["closed_at"] < rows["day"]).any()
    ends = rows[["closed_at", "deleted_at"]].min(axis=1)
    assert rows["label"][ends <= rows["day"] + 30 * DAY].all()
    results = triaged.evaluation(protocol="replay").results.set_index("policy")
    for policy, own in rows.groupby("policy"):
        shown = []
        for _, day in own.sort_values(["score", "question_id"], ascending=False).groupby("day"):
            shown += list(day.index[~day["question_id"].isin(own["question_id"][shown])][:2])
        assert sorted(shown) == list(own.index[own["is_shown"]])
        assert results["hit_rate"][policy] == pytest.approx(own["label"][shown].mean())
        assert results["pr_auc"][policy] == pytest.approx(
            average_precision_score(own["label"], own["score"])
        )
    assert set(results.index) == {"triage", "stacked", "newest", "lowest-score"}
    assert results["pr_auc_lift"]["triage"] > 1
    assert "Is it worth your time?" in triaged.report(
        output=triaged.path.with_suffix(".html")
    ).read_text("utf-8")


def test_a_replay_learns_nothing_that_was_not_known_when_its_stretch_began(
    north, copy_of, monkeypatch
):
    seen, scored = [], replay.scored

    def witness(model, train, tested):
        seen.append((train, tested["moment_at"].min()))
        return scored(model, train, tested)

    monkeypatch.setattr(replay, "scored", witness)
    copy_of(north).evaluate(protocol="replay")
    assert len(seen) == 5
    for train, start in seen:
        taught = train[train["label"].notna()]
        assert (train["asked_at"] < start).all()
        assert (taught["moment_at"].dropna() + 30 * DAY <= start).all()
        assert (taught["known_at"][taught["label"]] < start).all()


def test_trees_join_in_on_a_large_site_and_find_what_is_not_linear():
    random, count = np.random.default_rng(0), 6000
    empty = pd.array([[]] * count, dtype="object")
    questions = pd.DataFrame({"question_id": range(count), "title": "", "prose": "", "code": ""})
    questions = questions.assign(site="a", tags=empty, title_terms=empty, body_terms=empty)
    votes = random.integers(0, 5, count)
    moments = questions.assign(now_age_days=0.5, now_up_votes=votes)
    labels = random.random(count) < np.where(votes == 2, 0.5, 0.02)
    model = Triage().fit(pd.concat([questions, moments], ignore_index=True), np.r_[labels, labels])
    risks = pd.Series(model.predict_proba(moments)[:, 1]).groupby(votes).mean()
    assert risks[2] > 3 * risks.drop(2).max()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": "triage"}, "by --protocol replay"),
        ({"protocol": "replay", "models": "random"}, "Drop --model"),
        ({"protocol": "replay", "target": "closed"}, "Drop the target"),
        ({"per_day": 2}, "with --protocol replay"),
    ],
)
def test_options_that_do_not_fit_are_named(trained, copy_of, options, message):
    with pytest.raises(PyscoreError, match=message):
        copy_of(trained).evaluate(**options)


@pytest.mark.parametrize(("per_day", "quiet"), [(1, []), (3, ["a"])])
def test_a_budget_that_shows_every_question_is_noticed(per_day, quiet):
    ids = np.arange(30)
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(ids // 3 * 2, "D")
    rows = pd.DataFrame({"question_id": ids, "day": days, "score": ids, "label": ids % 4 == 0})
    rows = pd.concat(rows.assign(policy=policy, hours_of_warning=1) for policy in replay.POLICIES)
    keys = {"run": "r", "site": "a", "target": "t", "protocol": "replay", "is_outlook": False}
    made = replay.Replay.of(pd.DataFrame(), replay.with_shown(rows, per_day).assign(**keys))
    assert made.quiet_sites == quiet and set(made.results["days"]) == {19}


def test_a_questions_own_label_does_not_raise_its_risk(triaged):
    """Labels that are drawn by lot can only be remembered, never learned."""
    with triaged.connect() as connection:
        rows = TASKS["triage"].labelled(connection, "north", Target(TARGET), 10_000)
        ids = rows["question_id"].unique()
        [now] = TASKS["triage"].batches(connection, "north", ids)
    lots = pd.Series(np.random.default_rng(0).random(len(ids)) < 0.2, ids)
    is_asked = rows["now_age_days"].isna()
    labels = rows["question_id"].map(lots).astype(float).where(is_asked)
    model = Triage(weights=shipped.ALL).fit(rows.drop(columns="label"), labels)
    model.fit_.slopes[:] = model._design(now, 0).columns == "at_asking"
    truth = now["question_id"].map(lots)
    assert roc_auc_score(truth, model.asking_.predict_proba(now)[:, 1]) > 0.7
    assert roc_auc_score(truth, model.predict_proba(now)[:, 1]) < 0.6
    assert np.allclose(model.explain(now)[0], model.predict_proba(now)[:, 1])


def test_a_later_dump_renews_only_the_risks_that_it_changes(north, copy_of, dumps):
    workspace = copy_of(north)
    workspace.remove("north", sites.LATEST)
    workspace.train("triage")
    workspace.predict()
    with workspace.connect(read_only=False) as connection:
        connection.execute("update predictions set is_in_sample = true")  # as a mark
    workspace.add(dumps / "north" / sites.LATEST)
    workspace.build()
    workspace.predict()
    stepwise = workspace.queue(limit=None).set_index("question_id").sort_index()
    with workspace.connect(read_only=False) as connection:
        connection.execute("delete from predictions")
    workspace.predict()
    anew = workspace.queue(limit=None).set_index("question_id").sort_index()
    assert 20 < stepwise["is_in_sample"].sum() < len(stepwise)
    pd.testing.assert_frame_equal(stepwise.assign(is_in_sample=False), anew)
