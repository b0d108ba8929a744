"""Fetching into the beer workspace. The stand-in serves real API items, given new ids and times."""

import gzip
import json
import time
from datetime import UTC

import pytest

from pyscore import PyscoreError, Workspace
from pyscore.api import fetched

FIRST_ID = 900_000
THROTTLED = {
    "status": 400,
    "content": b'{"error_id": 502, "error_name": "throttle_violation", "error_message": "slow"}',
}


@pytest.fixture
def fresh(data):
    page = json.loads(
        gzip.decompress((data / "exports/api-java-2025/page-01.json.gz").read_bytes())
    )
    items = [item for item in page["items"] if "closed_date" not in item][:30]
    for number, item in enumerate(items):
        item["question_id"] = FIRST_ID + number
        item["creation_date"] = item["last_activity_date"] = int(time.time()) - 86_400 - number
        item["link"] = f"https://beer.stackexchange.com/questions/{item['question_id']}"
    items[0]["title"] = "Is &quot;stout&quot; \x1b[31m a porter?"
    return items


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
    api, fresh, trained, copy_of, pyscore_cli, monkeypatch
):
    monkeypatch.setenv("PYSCORE_API_KEY", "s3cret")
    workspace = copy_of(trained)
    old_items, old_deleted = live_items(workspace), deleted_ids(workspace)
    old_features = workspace.meta_features()

    api.questions = fresh
    done = pyscore_cli("fetch", "beer", "-w", workspace.path)
    assert done.returncode == 0, done.stderr
    predictions = workspace.predictions().query(f"question_id >= {FIRST_ID}")
    riskiest = predictions.loc[predictions["probability"].idxmax()]
    _, _, first, *_, summary = done.stdout.splitlines()
    assert first.split()[:3] == [str(riskiest.question_id), "open", f"{riskiest.probability:.3f}"]
    assert len(predictions) == 30
    assert summary == f"30 questions: 30 new, {predictions['is_flagged'].sum()} flagged."
    assert deleted_ids(workspace) == old_deleted, "what a fetch leaves out is not deleted"
    [page] = workspace.dumps_path.glob("beer/*/api-*")
    assert not page.is_symlink()
    assert "s3cret" not in done.stdout + done.stderr + gzip.decompress(page.read_bytes()).decode()

    # One question is closed and one deleted; then the second call is throttled.
    gone, closed, *_ = fresh
    closed["closed_date"] = int(time.time())
    api.questions, api.calls, api.mishaps = fresh[1:] + old_items, [], {2: THROTTLED}
    with pytest.raises(PyscoreError, match=r"(?s)throttle_violation.*100 questions"):
        workspace.fetch("beer", recheck=True)
    assert len(api.calls) == 2
    assert deleted_ids(workspace) == old_deleted | {gone["question_id"]}
    assert workspace.labels().set_index("question_id")["is_closed"][closed["question_id"]]
    assert workspace.meta_features().query(f"question_id < {FIRST_ID}").equals(old_features)


def test_a_site_can_begin_with_a_fetch_and_lose_every_question(api, fresh, tmp_path, pyscore_cli):
    api.questions = fresh[:3]
    done = pyscore_cli("fetch", "beer.stackexchange.com", "-w", tmp_path, "--format", "json")
    assert api.calls[0].query["site"] == "beer"
    shown = [(row["previous_state"], row["probability"]) for row in json.loads(done.stdout)]
    assert shown == [("new", None)] * 3

    api.questions = []
    done = pyscore_cli("fetch", "beer", "--recheck", "-w", tmp_path)
    assert "3 questions: 0 new, 3 now deleted." in done.stdout
    assert 'Is "stout"' in done.stdout
    assert "\x1b" not in done.stdout


def test_a_failed_first_call_changes_nothing(api, beer, copy_of, pyscore_cli):
    workspace = copy_of(beer)
    before = files_of(workspace)
    api.mishaps = {1: THROTTLED}
    done = pyscore_cli("fetch", "beer", "--recheck", "-w", workspace.path)
    assert done.returncode == 1
    assert "throttle_violation" in done.stderr
    assert "Traceback" not in done.stderr
    assert files_of(workspace) == before


@pytest.mark.parametrize("has_the_same_ids", [False, True])
def test_rechecking_against_another_site_deletes_nothing(api, beer, copy_of, has_the_same_ids):
    workspace = copy_of(beer)
    before = files_of(workspace), deleted_ids(workspace)
    if has_the_same_ids:
        api.questions = [item | {"creation_date": 1_300_000_000} for item in live_items(beer)[::2]]
    with pytest.raises(PyscoreError, match=r"not (from )?the same site"):
        workspace.fetch("beer", recheck=True, limit=200, host="wine.stackexchange.com")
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
        Workspace(tmp_path).fetch("beer", **options)
    assert api.calls == []


def test_a_site_that_waits_for_training_is_not_scored_by_anothers_model(real, copy_of):
    workspace = copy_of(real)
    workspace.train("flag-all", site="beer")
    with workspace.connect() as connection:
        scorable = [s for s in ("beer", "genai", "travel") if fetched.has_model(connection, s)]
    assert scorable == ["beer", "genai"]
