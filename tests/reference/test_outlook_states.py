"""Each state's outcome, against set differences of the snapshots."""

import csv
from collections import Counter
from datetime import date
from itertools import pairwise

import pytest

from tests.reference import dump


def select(workspace, columns, condition):
    with workspace.connect() as connection:
        return connection.execute(f"select {columns} from outlook_states {condition}").fetchall()


@pytest.mark.parametrize("site", ["north", "south", "ai", "beer"])
def test_state_is_from_one_snapshot_and_outcome_from_the_next(source_of, site):
    workspace, folder = source_of(site)
    snapshots = dump.read_site(folder)
    expected, today = set(), snapshots[-1].questions
    for earlier, later in pairwise(snapshots):
        days, kept = (later.day - earlier.day).days, later.questions.keys() | today.keys()
        expected |= {
            (id, earlier.day, post["Score"], post["AnswerCount"], days, id not in kept)
            for id, post in earlier.questions.items()
        }
    columns = "question_id, snapshot_date, score, answer_count, horizon_days, is_gone"
    assert (
        set(select(workspace, columns, f"where site = '{site}' and is_gone is not null"))
        == expected
    )
    current = select(
        workspace, "question_id, snapshot_date", f"where site = '{site}' and is_current"
    )
    assert sorted(current) == [(id, snapshots[-1].day) for id in sorted(today)]


@pytest.mark.parametrize("site", ["textless", "datascience"])
def test_answers_are_counted_from_rows_where_the_dump_has_no_count(source_of, site):
    workspace, folder = source_of(site)
    [path] = min(folder.iterdir()).glob("*.csv")
    with path.open() as file:
        posts = list(csv.DictReader(file))
    answers = Counter(row["ParentId"] for row in posts)
    stored = dict(select(workspace, "question_id, answer_count", f"where site = '{site}'"))
    assert stored == {
        int(row["Id"]): answers[row["Id"]] for row in posts if row["PostTypeId"] == "1"
    }


def test_only_a_snapshot_that_could_show_either_fate_gives_the_outcome(worked):
    columns = "question_id, checked_on, is_gone"
    assert select(worked, columns, "where snapshot_date = '2020-01-01' order by 1")[:4] == [
        (1, date(2020, 1, 31), False),  # an API page that merely shows it is no check
        (2, date(2020, 1, 21), False),  # a recheck finds it
        (3, date(2020, 1, 21), True),  # the same recheck does not
        (4, date(2020, 1, 31), True),  # nor is a list with deleted questions alone
    ]
