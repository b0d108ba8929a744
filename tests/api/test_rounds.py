"""Rounds over a dump that the stand-in replays, held against what that dump itself gives."""

import time
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np
import pytest
from click.testing import CliRunner
from lxml import etree

from pyscore import PyscoreError, Workspace
from pyscore.api import learning, seconds_of
from pyscore.api.quota import Quota
from pyscore.cli import cli
from pyscore.dumps.lookups import as_written
from tests import sites
from tests.api.replay import DAY, Clock, Replay, seconds
from tests.api.test_fetch import THROTTLED

pytestmark = pytest.mark.usefixtures("quick_dbt")

# A fetch learns of a deletion before a dump does.
HISTORY = """
    select * exclude (site, deleted_questions)
    from intermediate.int_asker_history
    inner join (
        select site, question_id, is_first_post, newer_network_accounts from context_features
    ) using (site, question_id)
"""
LIVE = """account_age_minutes minutes_since_last_question questions answers is_first_post
    newer_network_accounts""".split()
MIDNIGHTS = """
    select * exclude (site, age_days, is_closed) from question_moments
    where moment_at = date_trunc('day', moment_at)
"""


@pytest.fixture
def clock(monkeypatch):
    clock = Clock(time.time())
    for module in ("client", "fetching", "quota"):
        monkeypatch.setattr(f"pyscore.api.{module}.time", clock)
    return clock


def assert_agree(fetched, dumped, query, keys, always):
    """Every value that a fetch gives is the dump's, and the columns `always` have values."""
    ours = fetched.query(f"""
        from ({query}) semi join (
            from question_labels where first_seen_on > (from snapshots select max(snapshot_date) where is_whole)
            or not exists (from snapshots where is_whole)
        ) using (question_id)
    """).set_index(keys)  # noqa: E501
    theirs = dumped.query(query).set_index(keys)
    ours = ours[ours.index.isin(theirs.index)]
    assert len(ours) >= 10
    compared = 0
    for name in ours:
        known = ours[name].dropna()
        expected = theirs[name][known.index]
        assert name not in always or len(known) >= 0.9 * theirs[name][ours.index].count() > 0, name
        if name in ("comment_text", "objection"):
            assert known.tolist() == expected.tolist(), name
        else:
            # The API gives whole seconds.
            is_same = np.isclose(known.astype(float), expected.astype(float), atol=0.02)
            assert is_same.all(), (name, known[~is_same], expected[~is_same])
        compared += len(known)
    return compared


def assert_features_agree(fetched, dumped):
    of_asker = ("account_age_minutes", "questions", "answers", "is_first_post")
    of_moment = ("comments", "commenters", "answers", "comment_text", "awaits_reply")
    return (
        assert_agree(
            fetched,
            dumped,
            f"select question_id, {', '.join(LIVE)} from ({HISTORY})",
            ["question_id"],
            of_asker,
        ),
        assert_agree(fetched, dumped, MIDNIGHTS, ["question_id", "moment_at"], of_moment),
    )


def test_a_week_of_rounds_with_faults_agrees_with_the_dump(api, clock, dumps, north, copy_of):
    workspace = copy_of(north)
    workspace.remove("north", sites.LATEST)
    workspace.train("stacked", "closed", budget="10%", without="urls")
    api.site = Replay(dumps / "north" / sites.LATEST, clock)
    clock.now = seconds(sites.LATEST) - 8 * DAY + 3_600

    api.mishaps = {1: THROTTLED}
    with pytest.raises(PyscoreError, match="throttle_violation"):
        workspace.refresh("north", every="12h")
    # The questions come, and their comments do not.
    api.calls, api.mishaps = [], {"questions/{}/comments": {"is_cut": True}}
    workspace.refresh("north", every="12h")
    latest = workspace.query(
        "from question_moments where moment_at = (from snapshots select max(moment))"
    )
    assert latest["comments"].isna().all()
    assert latest["answers"].notna().all()
    clock.now, api.mishaps = clock.now + DAY / 2, {}
    workspace.refresh("north", every="12h")
    before = workspace.meta_features().set_index("question_id")

    gone = int(workspace.queue(max_age=7, limit=1)["question_id"][0])
    api.site.deleted = {gone}
    clock.now += 7 * DAY
    workspace.refresh("north", every="12h")

    assert_features_agree(workspace, north)
    commented = workspace.query("""
        select state from intermediate.int_review_states
        semi join (
            select post_id as question_id from staging.stg_comments
            semi join (from snapshots where not is_whole) using (snapshot_date)
        ) using (question_id)
    """)
    assert len(commented) and not commented["state"].str.contains("comments 0").any()
    assert workspace.meta_features().set_index("question_id").loc[before.index].equals(before)
    assert workspace.labels().set_index("question_id")["is_deleted"][gone]
    models = workspace.models().set_index("model")
    assert not models["has_stale_predictions"].any()
    assert set(models.index) == {"stacked", "triage"}
    assert models["last_asked_at"]["stacked"].date().isoformat() > sites.DAYS[-2], "trained again"
    kept = models.loc["stacked"]
    assert (kept["target"], list(kept["left_out"])) == ("closed", ["urls"])
    assert "budget" in kept["goal"]
    assert_the_rest_is_as_of_the_dump(workspace, dumps / "north" / sites.DAYS[-2])


def assert_the_rest_is_as_of_the_dump(workspace, dump):
    rows = {
        name: [dict(row.attrib) for row in etree.parse(dump / f"{name}.xml").getroot()]
        for name in ("Users", "Badges", "Posts", "Votes")
    }
    owners = {post["Id"]: post.get("OwnerUserId") for post in rows["Posts"]}
    badges = Counter(badge["UserId"] for badge in rows["Badges"])
    votes = Counter(owners.get(v["PostId"]) for v in rows["Votes"] if v["VoteTypeId"] == "2")
    fetched = workspace.query(f"""
        select
            owner_user_id::varchar as asker, badges, up_votes, questions + answers as posts
        from ({HISTORY}) inner join question_labels using (question_id)
        where asked_at > date '{dump.name}' + 2 and owner_user_id is not null
    """)
    is_dumped = fetched["asker"].isin([user["Id"] for user in rows["Users"]])
    old, new = fetched[is_dumped], fetched[~is_dumped]
    assert len(old) and len(new)
    assert old["badges"].tolist() == [badges[asker] for asker in old["asker"]]
    # Earlier dumps also know the votes on posts that have gone since.
    assert (old["up_votes"] >= old["asker"].map(votes)).all() and old["up_votes"].any()
    assert new["badges"].isna().all()
    assert new["up_votes"].fillna(-1).tolist() == [-1 if n else 0 for n in new["posts"].fillna(1)]


def test_a_real_site_from_the_api_alone_has_a_queue_and_the_features_of_its_dump(
    api, clock, data, beer, tmp_path
):
    # The first dump has no earlier one that knows of deleted posts.
    api.site = Replay(data / "dumps" / "beer" / "2014-05-04", clock)
    clock.now = seconds("2014-05-01T12:00")
    workspace = Workspace(tmp_path, quiet=True)
    questions = workspace.fetch("beer", limit=100)
    assert len(api.calls) <= 15
    assert questions["probability"].notna().all()
    assert set(workspace.models()["model"]) == set(learning.MODELS)
    assert workspace.queue(limit=None)["probability"].nunique() > 20
    assert len(workspace.labels()) == 100, "an asker's other posts are no fetched questions"
    assert len(workspace.query("from comments where text is not null")) > 50
    assert_features_agree(workspace, beer)
    assert_agree(workspace, beer, HISTORY, ["question_id"], ())


@pytest.fixture
def unloaded(api, clock, dumps, tmp_path, monkeypatch):
    """A workspace whose rounds only make their calls."""
    for name in ("fetching.Visit.load", "learning.keep_up"):
        monkeypatch.setattr(f"pyscore.api.{name}", lambda *_: None)
    monkeypatch.setattr("pyscore.api.learning.start", stop)
    api.site = Replay(dumps / "north" / sites.LATEST, clock, quota=300)
    clock.now = seconds(sites.LATEST) - 30 * DAY
    return tmp_path


def stop(*_):
    raise PyscoreError("no warehouse")


def test_a_day_of_rounds_stays_within_the_quota(api, clock, unloaded):
    start, calls = clock.now, []
    for number in range(48):
        clock.now, api.calls = start + number * 1_800, []
        with suppress(PyscoreError):
            Workspace(unloaded, quiet=True).refresh("north", every="30m")
        calls.append(len(api.calls))
    assert calls[0] <= 300 // 48
    assert min(calls) > 1
    assert sum(calls) <= 300


def test_a_spent_quota_is_remembered_until_the_next_day(api, clock, unloaded):
    api.site.quota = 1
    command = ["fetch", "north", "--round", "10m", "-w", str(unloaded)]
    CliRunner().invoke(cli, command)
    assert "quota is used up" in str(CliRunner().invoke(cli, command).exception)
    assert len(api.calls) == 1
    clock.now += DAY
    CliRunner().invoke(cli, command)
    assert len(api.calls) == 2


def test_a_share_is_what_is_left_over_the_rounds_until_midnight(clock, tmp_path):
    clock.now = datetime(2024, 1, 1, 23, tzinfo=UTC).timestamp()
    quota = Quota(tmp_path / "quota", "address", has_key=False)
    assert quota.share(600) == 50
    quota.note(12)
    assert (quota.share(600), quota.share(7_200), quota.share(60)) == (2, 12, 1)


@pytest.mark.parametrize(("every", "length"), [("90s", 90), ("10m", 600), ("1.5h", 5400), (45, 45)])
def test_an_interval_is_read(every, length):
    assert seconds_of(every) == length


@pytest.mark.parametrize("every", ["", "soon", "0m", -5, float("nan"), float("inf")])
def test_what_is_no_interval_is_refused(every):
    with pytest.raises(PyscoreError, match="such as 90s"):
        seconds_of(every)


def test_a_comment_is_turned_back_into_markdown():
    body = (
        'It&#39;s <b>not</b> <code>a&lt;b</code>: <a href="https://x.org/faq">read this</a>, '
        '<a href="https://x.org/a/long" rel="nofollow">x.org/a/l&hellip;</a>'
    )
    written = "It's **not** `a<b`: [read this](https://x.org/faq), https://x.org/a/long"
    assert as_written(body) == written


def test_a_round_goes_on_when_every_rechecked_question_is_gone(api, clock, dumps, north, copy_of):
    workspace = copy_of(north)
    api.site = Replay(dumps / "north" / sites.LATEST, clock)
    clock.now = seconds(sites.LATEST) + 2 * DAY
    api.site.deleted = set(workspace.labels().sort_values("asked_at")["question_id"][:-5])
    workspace.refresh("north", every="12h")
    assert len(api.calls[1].ids) == 100
    assert workspace.labels()["is_deleted"].sum() >= north.labels()["is_deleted"].sum() + 100
