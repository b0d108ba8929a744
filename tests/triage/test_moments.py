"""`question_moments`, against counts that pandas takes from a dump's files."""

import pandas as pd
import pytest

from tests import sites

DAY, INSTANT = pd.Timedelta(days=1), pd.Timedelta(microseconds=1)


@pytest.mark.parametrize("site", ["once", "arabic"])
def test_a_moment_has_what_came_before_it(source_of, site):
    workspace, _ = source_of(site)
    posts, votes, comments, history = (
        workspace.query(f"from {name}", site=site)
        for name in ("posts", "votes", "comments", "post_history")
    )
    comments = comments[~comments["text"].str.match("(?i)possible duplicate of")]
    owners = posts.set_index("post_id")["owner_user_id"]
    moments = workspace.query(
        "from question_moments join moment_outcomes using (site, question_id, moment_at)", site=site
    )
    outcomes = set()
    for row in moments.sample(250, random_state=0).itertuples():

        def before(rows, column="post_id", lag=-INSTANT, row=row):
            limit = row.moment_at + lag
            return rows[(rows[column] == row.question_id) & (rows["creation_date"] <= limit)]

        cast, said, events = (
            before(votes, lag=-DAY)["vote_type_id"],
            before(comments),
            before(history),
        )
        others = said[
            said["user_id"].fillna(-9) != pd.Series(owners[row.question_id]).fillna(-9)[0]
        ]
        rulings = events.query("post_history_type_id in (10, 11)").sort_values("creation_date")
        edits = events.query("post_history_type_id in (4, 5, 6)")["creation_date"]
        assert (row.up_votes, row.down_votes) == ((cast == 2).sum(), (cast == 3).sum())
        assert (row.answers, row.edits) == (len(before(posts, "parent_id")), edits.nunique())
        assert (row.comments, row.commenters) == (len(said), others["user_id"].nunique())
        assert row.is_closed == (list(rulings["post_history_type_id"][-1:]) == [10])
        texts = others.sort_values("creation_date")["text"]
        assert (row.comment_text if len(others) else "") == "\n".join(texts)
        closings = history.query(f"post_id == {row.question_id} and post_history_type_id == 10")
        assert (
            row.label
            == closings["creation_date"].between(row.moment_at, row.moment_at + 30 * DAY).any()
        )
        outcomes.add(row.label)
    assert outcomes == {False, True}


def test_a_question_has_its_first_week_of_midnights_and_its_snapshots(north):
    question = north.labels().query("not is_deleted").iloc[0]
    found = north.query(f"from question_moments where question_id = {question.question_id}")
    days = [question.asked_at.normalize() + n * DAY for n in (1, 2, 3, 4, 5, 6, 7, 14, 30, 90)]
    assert set(found["moment_at"]) == {*days, *(pd.Timestamp(day) + DAY for day in sites.DAYS)}


def test_a_source_without_the_table_gives_null_but_for_its_own_counts_at_its_own_moment(all_sites):
    found = all_sites.query("from question_moments", site="textless")
    is_last = found["moment_at"] == found["moment_at"].max()
    assert found[["up_votes", "commenters", "edits", "links_added"]].isna().all(axis=None)
    assert found["score"].notna().equals(is_last)
    scores = all_sites.labels("textless").set_index("question_id")["score"]
    assert found[is_last].set_index("question_id")["score"].to_dict() == scores.to_dict()
