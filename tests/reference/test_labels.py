"""The warehouse's labels against the reference, and against the data's own recorded answers."""

import json
from itertools import pairwise

import pytest

from tests.reference import dump
from tests.reference.labels import labels

GENERATED = ["north", "south", "once", "no-history"]
REAL = ["beer", "ai", "iot", "cardano", "italian", "datascience.meta"]


@pytest.fixture(scope="module")
def expected(data):
    return json.loads((data / "expected.json").read_text())


def labels_of(workspace, site):
    with workspace.connect() as connection:
        found = connection.sql("select * from question_labels where site = ?", params=[site])
        return {row["question_id"]: row for row in found.to_arrow_table().to_pylist()}


@pytest.mark.parametrize("site", GENERATED + REAL)
def test_every_label_agrees(source_of, site):
    workspace, folder = source_of(site)
    reference, stored = labels(dump.read_site(folder)), labels_of(workspace, site)
    assert set(stored) == set(reference)
    assert [
        (id, column, stored[id][column], value)
        for id, row in reference.items()
        for column, value in row.items()
        if stored[id][column] != value
    ] == []


def test_question_that_vanishes_and_returns_is_not_deleted(all_sites, dumps):
    shown = [set(snapshot.questions) for snapshot in dump.read_site(dumps / "north")]
    returned = set().union(*(old - new for old, new in pairwise(shown))) & shown[-1]
    stored = labels_of(all_sites, "north")
    assert {(stored[id]["is_deleted"], stored[id]["deleted_at"]) for id in returned} == {
        (False, None)
    }


@pytest.mark.parametrize(("site", "count"), [("ai", 33), ("beer", 6), ("datascience.meta", 0)])
def test_deleted_questions_are_those_that_the_last_snapshot_lacks(
    real, data, expected, site, count
):
    *earlier, last = dump.read_site(data / "dumps" / site)
    vanished = {id for snapshot in earlier for id in snapshot.questions} - set(last.questions)
    deleted = {id for id, row in labels_of(real, site).items() if row["is_deleted"]}
    assert deleted == vanished == set(expected[site]["deleted_question_ids"])
    assert len(deleted) == count


def test_deletion_list_gives_its_deletions(real, expected):
    stored = labels_of(real, "datascience").values()
    assert len(stored) == expected["datascience"]["questions"]
    assert sum(row["is_deleted"] for row in stored) == expected["datascience"]["deleted_questions"]


def test_exports_have_their_recorded_label_counts(real, expected):
    for site, counts in expected["exports"].items():
        stored = labels_of(real, site).values()
        found = {"questions": len(stored)} | {
            label: sum(row[f"is_{label}"] is True for row in stored)
            for label in ("closed", "deleted", "low_quality")
        }
        assert {name: found[name] for name in counts} == counts, site
