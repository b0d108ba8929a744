import csv
import json

import pandas as pd
import pytest

from pyscore.errors import PyscoreError
from pyscore.warehouse.sites import host_of
from tests import sites


@pytest.fixture(scope="module")
def still_open(dumps):
    questions = sites.questions(dumps / "north").query("not is_deleted and ClosedDate.isna()")
    age = pd.Timestamp(sites.LATEST) + pd.Timedelta(days=1) - questions.CreationDate
    return questions.assign(days=age / pd.Timedelta(days=1))


def test_queue_ranks_the_open_questions_of_the_latest_dump(trained, still_open):
    queue = trained.queue(limit=None).set_index("question_id")
    predictions = trained.predictions().set_index("question_id")
    assert queue.title.to_dict() == still_open.Title.to_dict()
    assert queue.probability.tolist() == sorted(predictions.probability[queue.index], reverse=True)
    assert queue.reasons.map(len).min() >= 1
    assert queue.link.tolist() == [
        f"https://north.stackexchange.com/questions/{id}" for id in queue.index
    ]
    assert trained.queue(limit=7).question_id.tolist() == queue.index[:7].tolist()


def test_filters_apply_before_the_limit(trained, still_open):
    has_tag = still_open.Tags.str.contains("<numpy>|<list>")
    expected = still_open[has_tag & still_open.days.between(100, 500)]
    found = trained.queue(tags=["NUMPY", "list"], min_age=100, max_age=500, limit=len(expected))
    assert sorted(found.question_id) == sorted(expected.index)
    assert trained.queue(tags="it's").empty


def test_flagged_are_those_at_or_above_the_threshold(trained):
    [threshold] = trained.models().threshold
    queue = trained.queue(limit=None)
    assert len(trained.queue(flagged=True, limit=None)) == (queue.probability >= threshold).sum()


def test_title_stays_text_in_a_spreadsheet_and_a_terminal(trained, copy_of, tmp_path, capsys):
    workspace, first = copy_of(trained), trained.queue(limit=1).iloc[0]
    with workspace.connect(read_only=False) as connection:
        connection.execute(
            "update raw.raw_posts set title = ? where post_id = ?",
            ["=1+1\x1b[2J\nx", int(first.question_id)],
        )
    workspace.export_queue(tmp_path / "queue.csv")
    with (tmp_path / "queue.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert (rows[0]["title"], rows[0]["reasons"]) == ("'=1+1\x1b[2J\nx", "; ".join(first.reasons))
    assert [float(row["probability"]) for row in rows] == trained.queue().probability.tolist()
    workspace.export_queue(limit=1)
    lines = capsys.readouterr().out.splitlines()
    assert lines[0].endswith(" =1+1\ufffd[2J x")
    assert lines[3].strip() == first.link


def test_command_gives_json(trained, pyscore_cli):
    done = pyscore_cli("queue", "-w", trained.path, "--tag", "numpy", "-n", 3, "--format", "json")
    found = [(row["question_id"], row["reasons"]) for row in json.loads(done.stdout)]
    expected = trained.queue(tags="numpy", limit=3)
    assert found == list(zip(expected.question_id, expected.reasons, strict=True))


def test_queue_without_a_model_says_what_to_do(north):
    with pytest.raises(PyscoreError, match="pyscore train"):
        north.queue()


def test_link_has_a_host_only_where_one_can_be_told(real):
    hosts = {
        "travel": "travel.stackexchange.com",
        "datascience.meta": "datascience.meta.stackexchange.com",
        "api-java-2025": "stackoverflow.com",
        "kaggle-2012": None,
    }
    with real.connect() as connection:
        assert {site: host_of(connection, site) for site in hosts} == hosts
