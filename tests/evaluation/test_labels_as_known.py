"""What a rolling fold may know of its training rows."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from pyscore import PyscoreError, Workspace


@pytest.fixture(scope="module")
def built(shared_workspace):
    return shared_workspace("demo-built", Workspace.build)


def known_before(workspace, target, folds):
    """Each fold's settled training rows, from the site's own tables."""
    labels = workspace.labels().query(f"is_fit_for_{target}")
    return [labels[labels["asked_at"] + timedelta(7) <= start] for start in folds["test_starts_at"]]


def test_a_fold_trains_on_the_closures_that_came_before_it(built, copy_of):
    workspace = copy_of(built)
    folds = workspace.evaluate("flag-all", target="closed").folds
    settled = known_before(workspace, "closed", folds)
    closed = [
        (rows["closed_at"] < start).sum()
        for rows, start in zip(settled, folds["test_starts_at"], strict=True)
    ]
    assert list(folds["train_rows"]) == [len(rows) for rows in settled]
    assert list(folds["train_positives"]) == closed


def test_an_outcome_after_the_fold_began_is_tested_but_not_trained_on(built, copy_of):
    workspace = copy_of(built)
    before = workspace.evaluate("flag-all", target="closed").folds
    with workspace.connect(read_only=False) as connection:
        connection.execute(
            """
            update intermediate.int_post_events set known_at = '2030-01-01'
            where kind = 'closed' and post_id % 2 = 0
            """
        )
    after = workspace.evaluate("flag-all", target="closed").folds
    assert (after["train_positives"] < 0.7 * before["train_positives"]).all()
    assert list(after["test_positives"]) == list(before["test_positives"])


def test_a_negative_score_is_known_from_the_midnight_after_its_vote(built):
    found = built.query(
        """
        select known_at, voted_on
        from low_quality
        inner join question_labels using (site, question_id)
        inner join (
            select post_id as question_id, max(creation_date::date) as voted_on
            from votes
            where vote_type_id in (2, 3)
            group by all
            having list(vote_type_id) = [3]
        ) using (question_id)
        where score < 0 and not is_closed
        """
    )
    assert len(found) > 10
    assert (found["known_at"] - found["voted_on"] == pd.Timedelta(days=1)).all()


def test_deletions_that_only_a_last_dump_shows_are_said_to_be_undated(built, copy_of, capsys):
    workspace = Workspace(copy_of(built).path)
    with workspace.connect(read_only=False) as connection:
        connection.execute(
            "update question_labels set deleted_at = (select max(moment) from snapshots) "
            "where is_deleted"
        )
    evaluation = workspace.evaluate("flag-all", target="deleted")
    [dataset] = evaluation.datasets.itertuples()
    assert dataset.undated_positives == dataset.positives > 0
    assert f"{dataset.positives} outcomes have no usable date" in capsys.readouterr().err
    assert np.all(np.diff(evaluation.folds["train_positives"]) > 0)


def test_outcomes_with_true_dates_that_all_come_later_are_never_trained_on(built, copy_of):
    workspace = copy_of(built)
    with workspace.connect(read_only=False) as connection:
        connection.execute("update question_labels set deleted_at = '2030-01-01' where is_deleted")
    with pytest.raises(PyscoreError, match=r"no fold can be scored \(one class in training\)"):
        workspace.evaluate("flag-all", target="deleted")


def test_a_dated_verdict_stays_out_until_it_is_given_whatever_it_says(built, copy_of):
    workspace = copy_of(built)
    labels = workspace.labels().query("is_fit")
    given = labels[["question_id"]].assign(
        label=labels["question_id"] % 3 == 0, known_at=labels["asked_at"] + timedelta(100)
    )
    folds = workspace.evaluate("flag-all", target=given).folds
    known = [given[given["known_at"] < start] for start in folds["test_starts_at"]]
    assert list(folds["train_rows"]) == [len(rows) for rows in known]
    assert list(folds["train_positives"]) == [rows["label"].sum() for rows in known]
