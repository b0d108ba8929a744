"""Decisions last, and the desk goes on through a build, a kill and a failed fetch."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from pyscore import PyscoreError
from pyscore.desk import record
from pyscore.desk.gate import Gate
from pyscore.desk.keeper import Keeper
from pyscore.desk.shelf import Shelf
from pyscore.warehouse.folder import Folder
from tests import sites
from tests.api.conftest import api  # noqa: F401
from tests.api.test_fetch import THROTTLED

CHOICES = ("keep", "close", "delete", "skip")


def decided(workspace):
    return dict(workspace.query("select question_id, decision from decisions").to_numpy())


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def test_a_decision_shows_at_once_and_the_latest_counts(queued, copy_of):
    workspace = copy_of(queued)
    first, second = workspace.queue(limit=2)["question_id"]
    workspace.decide("north", first, "keep")
    workspace.decide("north", first, "close")
    assert decided(workspace) == {first: "close"}
    assert workspace.queue(limit=1)["question_id"][0] == second
    assert workspace.query("from queue limit 1")["question_id"][0] == second
    with pytest.raises(PyscoreError, match="no question 999999"):
        workspace.decide("north", 999999, "keep")

    # Any writer copies them to the warehouse, which then serves if desk/ is lost.
    workspace.predict()
    shutil.rmtree(workspace.path / "desk")
    workspace.decide("north", second, "keep")
    assert decided(workspace) == {first: "close", second: "keep"}


def test_a_new_shelf_knows_what_became_of_decided_questions(queued, copy_of):
    workspace = copy_of(queued)
    gone = workspace.query("from question_labels where is_deleted limit 1")["question_id"][0]
    workspace.decide("north", gone, "delete")
    folder, shelf = Folder(workspace.path), Shelf(workspace.path)
    Keeper(folder, shelf, Gate(folder)).restock()
    [row] = record.read(shelf, "north", 1)["latest"]
    assert (row["question_id"], row["outcome"]) == (gone, "deleted")
    assert row["title"]


def test_eight_clients_through_a_build_and_a_kill(queued, dumps, copy_of, serve, pyscore_cli):
    workspace, is_built, made = copy_of(queued), Event(), {}

    def client(mine):
        for turn, question_id in enumerate(mine * 1000):
            choice = CHOICES[(turn + question_id) % 4]
            decision = {"site": "north", "question_id": question_id, "decision": choice}
            replies = [desk.ask("/decisions", decision), desk.ask("/"), desk.ask("/record")]
            if question_id == waiting[0]:
                replies.append(
                    desk.ask("/score", {"site": "north", "title": "Why?", "body": "So."})
                )
            assert {reply.status for reply in replies} == {200}
            made[question_id] = choice
            if is_built.wait(1) and turn >= len(mine):
                return

    with serve(workspace) as desk, ThreadPoolExecutor(8) as pool:
        waiting = desk.ids("limit=24")
        clients = [pool.submit(client, waiting[start::8]) for start in range(8)]
        options = "--full-refresh", "--select", "question_labels+ rejected"
        build = pyscore_cli("build", *options, "-w", workspace.path)
        is_built.set()
        for each in clients:
            each.result()
        assert build.returncode == 0, build.stderr
        assert not {*waiting} & {*desk.ids()}
        desk.process.kill()

    assert decided(workspace) == made
    assert len(made) == 24
    labels = dict(workspace.query("select question_id, label from rejected").to_numpy())
    assert labels == {key: choice != "keep" for key, choice in made.items() if choice != "skip"}


@pytest.mark.usefixtures("quick_dbt")
def test_a_decided_question_comes_back_only_if_it_changes(queued, dumps, copy_of):
    workspace = copy_of(queued)
    states = "select question_id, state from intermediate.int_review_states"
    after = dict(workspace.query(states).to_numpy())
    is_open = {*workspace.queue(limit=None)["question_id"]}
    workspace.remove("north", sites.LATEST)
    before = dict(workspace.query(states).to_numpy())
    changed = next(key for key in is_open & {*before} if before[key] != after[key])
    same = next(key for key in is_open & {*before} if before[key] == after[key])
    for question_id in (changed, same):
        workspace.decide("north", question_id, "keep")
    workspace.register(dumps / "north" / sites.LATEST, site="north")
    workspace.build()
    workspace.predict()
    assert {*workspace.queue(limit=None)["question_id"]} == is_open - {same}


def test_the_record_opens_at_the_budget_of_the_replay(queued, copy_of, serve):
    workspace = copy_of(queued)
    workspace.evaluate(protocol="replay", per_day=2)
    with serve(workspace) as desk:
        assert "replayed at 2 a day" in desk.ask("/record").text
        assert "replayed at 3 a day" in desk.ask("/record?per_day=3").text


def test_a_failed_round_is_shown_and_tried_again_behind_a_token(api, queued, copy_of, serve):  # noqa: F811
    api.mishaps = {"questions": THROTTLED}
    options = "--fetch-every", "1m", "--site", "north"
    with serve(copy_of(queued), *options, PYSCORE_TOKEN="s3cret") as desk:
        assert desk.ask("/queue").status == desk.ask("/", authorization="Bearer no").status == 401
        cookie = desk.ask("/?token=s3cret").headers["set-cookie"].partition(";")[0]
        assert desk.ids(authorization="Bearer s3cret", host="desk.example.com")
        until(lambda: "throttle_violation" in desk.ask("/", cookie=cookie).text)
        assert "will be tried again" in desk.ask("/", cookie=cookie).text
