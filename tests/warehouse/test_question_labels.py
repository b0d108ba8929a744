"""Labels where sources of different kinds meet. Each case is a small site in one workspace."""

import csv
import json
from datetime import UTC, datetime

import pytest

OLD = {number: {"CreationDate": f"2020-01-{number:02}T10:00:00"} for number in range(1, 11)}
NEWEST = {20: {"CreationDate": "2020-05-30T10:00:00"}}
KEPT = {number: row for number, row in OLD.items() if number != 1}


def write(folder, name, questions):
    usual = {"PostTypeId": 1, "Score": 1, "OwnerUserId": 7, "Title": "Why?", "Body": "<p>So.</p>"}
    rows = [{"Id": number} | usual | row for number, row in questions.items()]
    folder.mkdir(parents=True)
    with (folder / name).open("w", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)))
        writer.writeheader()
        writer.writerows(rows)


def epoch(text):
    return int(datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp())


@pytest.fixture(scope="module")
def labels(shared_workspace):
    def prepare(workspace):
        dumps = workspace.dumps_path
        for site in ("partial", "list", "recheck", "returns"):
            write(dumps / site / "2020-02-01", "Posts.csv", OLD)

        write(dumps / "partial" / "2020-06-01", "QueryResults.csv", {2: OLD[2]})

        blank = {"OwnerUserId": "", "Title": "", "Body": "", "DeletionDate": "2020-04-01T00:00:00"}
        listed = {
            1: OLD[1] | blank,
            2: OLD[2],
            11: {"CreationDate": "2020-03-01T10:00:00"} | blank,
            12: {"CreationDate": "2020-03-02T10:00:00"},
        }
        write(dumps / "list" / "2020-06-01", "PostsWithDeleted.csv", listed)

        item = {"question_id": 2, "creation_date": epoch(OLD[2]["CreationDate"]), "score": 1}
        page = {"items": [item], "has_more": False, "asked_ids": [1, 2]}
        (dumps / "recheck" / "2020-03-01").mkdir()
        for name, time in {"first": "2020-03-01T11:59:00", "second": "2020-03-01T12:00:00"}.items():
            (dumps / "recheck" / "2020-03-01" / f"{name}.json").write_text(
                json.dumps(page | {"fetched_at": epoch(time)})
            )

        write(dumps / "returns" / "2020-06-01", "Posts.csv", KEPT | NEWEST)
        write(dumps / "returns" / "2020-07-01", "QueryResults.csv", {1: OLD[1]})

        too_new = {21: {"CreationDate": "2020-05-31T10:00:00"}}
        write(dumps / "cut" / "2020-05-31", "QueryResults.csv", OLD | too_new)
        write(dumps / "cut" / "2020-06-02", "Posts.csv", KEPT | NEWEST)
        workspace.build()

    workspace = shared_workspace("label-cases", prepare)
    with workspace.connect() as connection:
        rows = connection.sql("from question_labels").to_dicts()
    return {(row["site"], row["question_id"]): row for row in rows}


def test_a_partial_export_proves_neither_deletion_nor_survival(labels):
    assert [labels["partial", number]["is_deleted"] for number in (1, 2)] == [None, None]


def test_a_deletion_list_labels_only_the_questions_that_it_lists(labels):
    assert [labels["list", number]["is_deleted"] for number in (1, 2, 3)] == [True, False, None]
    assert labels["list", 1]["deleted_at"] == datetime(2020, 4, 1)


def test_questions_first_seen_in_a_list_that_blanks_the_deleted_are_not_trained_on(labels):
    fit = [labels["list", number]["is_fit_for_deleted"] for number in (1, 2, 11, 12)]
    assert fit == [True, True, False, False]
    assert labels["list", 11]["is_deleted"]


def test_a_recheck_labels_only_the_ids_that_it_asked_for(labels):
    assert [labels["recheck", number]["is_deleted"] for number in (1, 2, 3)] == [True, False, None]
    assert labels["recheck", 1]["deleted_at"] == datetime(2020, 3, 1, 12)


def test_a_question_that_returns_in_an_export_is_not_deleted(labels):
    assert labels["returns", 1]["is_deleted"] is False


def test_a_question_newer_than_a_dumps_content_is_not_missed_by_it(labels):
    assert [labels["cut", number]["is_deleted"] for number in (1, 2, 21)] == [True, False, None]
