"""Fetching into a site's workspace. The stand-in serves generated questions, just asked."""

import gzip
import html
import json
import time
from datetime import UTC

import pytest
from click.testing import CliRunner

from pyscore import PyscoreError, Workspace
from pyscore.cli import cli
from tests import sites

FIRST_ID = 900_000
THROTTLED = {
    "status": 400,
    "content": b'{"error_id": 502, "error_name": "throttle_violation", "error_message": "slow"}',
}


@pytest.fixture
def fresh(dumps):
    items = [
        {
            "question_id": FIRST_ID + number,
            "creation_date": int(time.time()) - 86_400 - number,
            "last_activity_date": int(time.time()) - 86_400 - number,
            "link": f"https://north.stackexchange.com/questions/{FIRST_ID + number}",
            "title": html.escape(post.Title),
            "body": post.Body,
            "tags": post.Tags[1:-1].split("><"),
            "owner": {"user_id": 1 + number, "reputation": 1, "user_type": "registered"},
            "score": int(post.Score),
            "view_count": int(post.ViewCount),
            "answer_count": 0,
            "is_answered": False,
        }
        for number, post in enumerate(sites.questions(dumps / "thin")[:30].itertuples())
    ]
    items[0]["title"] = "Is &quot;stout&quot; \x1b[31m a porter?"
    return items


@pytest.fixture
def dbt_here(parsed_dbt):
    """For one test only, so that the shared workspaces are still built by a process of dbt's."""
    with parsed_dbt.in_process():
        yield


def live_items(workspace):
    """The workspace's live questions as the API would give them."""
    labels = workspace.labels().query("~is_deleted.fillna(False)")
    return [
        {
            "question_id": int(row.question_id),
            "creation_date": int(row.asked_at.replace(tzinfo=UTC).timestamp()),
            "score": 1,
        }
        for row in labels.itertuples()
    ]


def deleted_ids(workspace):
    return set(workspace.labels().query("is_deleted.fillna(False)")["question_id"])


def files_of(workspace):
    return sorted(workspace.dumps_path.rglob("*"))


def test_fetched_questions_are_scored_and_rechecks_become_labels(
    api, fresh, trained, copy_of, pyscore_cli, monkeypatch, dbt_here
):
    monkeypatch.setenv("PYSCORE_API_KEY", "s3cret")
    workspace = copy_of(trained)
    old_items, old_deleted = live_items(workspace), deleted_ids(workspace)
    old_features = workspace.meta_features()

    api.questions, api.mishaps = fresh, {"users/{}/posts": {"status": 404, "content": b"Gone"}}
    done = pyscore_cli("fetch", "north", "-w", workspace.path)
    assert done.returncode == 0, done.stderr
    assert "without some comments" in done.stderr
    assert "without some askers' posts" in done.stderr
    predictions = workspace.predictions().query(f"question_id >= {FIRST_ID}")
    riskiest = predictions.loc[predictions["probability"].idxmax()]
    _, _, first, *_, summary = done.stdout.splitlines()
    assert first.split()[:3] == [str(riskiest.question_id), "open", f"{riskiest.probability:.3f}"]
    assert len(predictions) == 30
    assert summary == f"30 questions: 30 new, {predictions['is_flagged'].sum()} flagged."
    assert deleted_ids(workspace) == old_deleted, "what a fetch leaves out is not deleted"
    [page] = workspace.dumps_path.glob("north/*/api-*")
    assert not page.is_symlink()
    assert "s3cret" not in done.stdout + done.stderr + gzip.decompress(page.read_bytes()).decode()

    # One question is closed and one deleted; then the second call is throttled.
    gone, closed, *_ = fresh
    closed["closed_date"] = int(time.time())
    api.questions, api.calls, api.mishaps = fresh[1:] + old_items, [], {2: THROTTLED}
    with pytest.raises(PyscoreError, match=r"(?s)throttle_violation.*100 questions"):
        workspace.fetch("north", recheck=True)
    assert len(api.calls) == 2
    assert deleted_ids(workspace) == old_deleted, "one reply is not enough"
    api.mishaps = {}
    workspace.fetch("north", recheck=True)
    assert deleted_ids(workspace) == old_deleted | {gone["question_id"]}
    assert workspace.labels().set_index("question_id")["is_closed"][closed["question_id"]]
    assert workspace.meta_features().query(f"question_id < {FIRST_ID}").equals(old_features)


def test_a_site_can_begin_with_a_fetch_and_lose_every_question(api, fresh, tmp_path, dbt_here):
    def fetch(*arguments):
        # Click would otherwise strip escapes itself, where the output is no terminal.
        command = ["fetch", *arguments, "-w", str(tmp_path)]
        return CliRunner().invoke(cli, command, catch_exceptions=False, color=True)

    api.questions = fresh[:3]
    done = fetch("north.stackexchange.com", "--format", "json")
    assert api.calls[0].query["site"] == "north"
    shown = [(row["previous_state"], row["probability"] > 0) for row in json.loads(done.stdout)]
    assert shown == [("new", True)] * 3

    api.questions = []
    done = fetch("north", "--recheck")
    assert "3 questions: 0 new, 3 now deleted." in done.stdout
    assert 'Is "stout"' in done.stdout
    assert "\x1b" not in done.stdout


def test_a_failed_first_call_changes_nothing(api, north, copy_of, pyscore_cli):
    workspace = copy_of(north)
    before = files_of(workspace)
    api.mishaps = {1: THROTTLED}
    done = pyscore_cli("fetch", "north", "--recheck", "-w", workspace.path)
    assert done.returncode == 1
    assert "throttle_violation" in done.stderr
    assert "Traceback" not in done.stderr
    assert files_of(workspace) == before


@pytest.mark.parametrize("has_the_same_ids", [False, True])
def test_rechecking_against_another_site_deletes_nothing(
    api, north, copy_of, has_the_same_ids, dbt_here
):
    workspace = copy_of(north)
    before = files_of(workspace), deleted_ids(workspace)
    if has_the_same_ids:
        api.questions = [item | {"creation_date": 1_300_000_000} for item in live_items(north)[::2]]
    with pytest.raises(PyscoreError, match=r"not (from )?the same site"):
        workspace.fetch("north", recheck=True, limit=200, host="wine.stackexchange.com")
    assert (files_of(workspace), deleted_ids(workspace)) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"limit": 0}, "from 1 to"),
        ({"recheck": True}, "Fetch without --recheck first"),
        ({"recheck": True, "tag": "ale"}, "Leave out --tag"),
    ],
)
def test_a_fetch_that_cannot_work_makes_no_call(api, tmp_path, options, message):
    with pytest.raises(PyscoreError, match=message):
        Workspace(tmp_path).fetch("north", **options)
    assert api.calls == []


def test_only_a_site_with_too_few_labels_is_scored_without_being_trained(all_sites, copy_of):
    workspace = copy_of(all_sites)
    workspace.train("flag-all", site="north")
    workspace.predict("thin")
    with pytest.raises(PyscoreError, match="pyscore train"):
        workspace.predict("bare")
    assert set(workspace.models()["site"]) == {"north", "thin"}
