"""`context_features` against a dump's own rows, read with lxml."""

import pandas as pd
import pytest

from tests.sites import rows


@pytest.fixture(scope="module", params=["no-history", "cardano"])
def site(request, source_of):
    """One snapshot without PostHistory, so that its posts say all that is known."""
    workspace, folder = source_of(request.param)
    [folder] = folder.iterdir()
    questions = [post for post in rows(folder / "Posts.xml") if post["PostTypeId"] == "1"]
    features = workspace.query("from context_features", site=request.param)
    return folder, questions, features.set_index("question_id")


def test_newer_network_accounts_are_counted_at_the_moment_of_joining(site):
    folder, questions, features = site
    users = [user for user in rows(folder / "Users.xml") if int(user.get("AccountId", 0)) > 0]
    users.sort(key=lambda user: (user["CreationDate"], int(user["Id"])))
    ids = [int(user["AccountId"]) for user in users]
    joiners = {
        user["Id"]: (user["CreationDate"], max(ids[max(at - 100, 0) : at + 1]) - ids[at])
        for at, user in enumerate(users)
    }
    expected = {}
    for question in questions:
        if joiner := joiners.get(question.get("OwnerUserId")):
            joined_at, newer = joiner
            expected[int(question["Id"])] = newer if joined_at < question["CreationDate"] else 0
    assert 0 < sum(newer == 0 for newer in expected.values()) < len(expected)
    assert features["newer_network_accounts"].dropna().to_dict() == expected


def test_tag_sizes_count_the_questions_of_earlier_days(site):
    _, questions, features = site
    asked = [(post["CreationDate"][:10], post["Tags"][1:-1].split("><")) for post in questions]
    for question, (day, tags) in zip(questions, asked, strict=True):
        sizes = [sum(when < day and tag in used for when, used in asked) for tag in tags]
        found = features.loc[int(question["Id"])]
        assert found["rarest_tag_questions"] == min(sizes)
        assert found["commonest_tag_questions"] == max(sizes)


def test_earlier_closures_count_from_when_they_happened(site):
    _, questions, features = site
    closures = [
        (post.get("OwnerUserId"), post["ClosedDate"]) for post in questions if "ClosedDate" in post
    ]
    expected = {
        int(post["Id"]): sum(
            owner == post["OwnerUserId"] and at < post["CreationDate"] for owner, at in closures
        )
        for post in questions
        if "OwnerUserId" in post
    }
    assert max(expected.values()) > 0
    assert features["previous_closed_questions"].dropna().to_dict() == expected


def test_a_source_without_users_has_no_network_features(all_sites):
    with all_sites.connect() as connection:
        found = connection.sql("from context_features where site = 'bare'").df()
    assert len(found) and pd.isna(found["newer_network_accounts"]).all()
