import re
import shutil

import pytest

from pyscore import Workspace
from pyscore.errors import PyscoreError
from tests import sites


@pytest.mark.parametrize("table", ["Posts", "Users", "Votes", "Comments", "Badges", "PostLinks"])
def test_table_holds_the_rows_of_the_latest_snapshot_only(north, dumps, table):
    latest = sites.table(dumps / "north" / sites.LATEST / f"{table}.xml")
    assert sorted(north.query(f"select Id from {table}", dialect="tsql").Id) == sorted(latest.Id)


def test_deleted_questions_keep_their_text(north, dumps):
    deleted = north.query(
        "select * from PostsWithDeleted where DeletionDate is not null and PostTypeId = 1",
        dialect="tsql",
    ).set_index("Id")
    expected = sites.questions(dumps / "north").query("is_deleted")
    text = ["Title", "Body", "Tags"]
    assert len(expected) > 20
    assert deleted[text].to_dict("index") == expected[text].to_dict("index")


def test_tags_join_where_no_tags_table_was_supplied(all_sites, dumps):
    tags = sites.questions(dumps / "bare").Tags
    found = all_sites.query(
        "select PostId from PostTags join Tags on Tags.Id = TagId where TagName = 'NumPy'",
        dialect="tsql",
        site="bare",
    )
    assert set(found.PostId) == set(tags.index[tags.str.contains("<numpy>")]) != set()


def test_reading_what_no_snapshot_supplied_is_said(all_sites, capsys):
    Workspace(all_sites.path).query(
        "select count(Title), count(Body), (select count(Id) from PostHistory) from Posts",
        dialect="tsql",
        site="bare",
    )
    assert capsys.readouterr().err.splitlines() == [
        "No snapshot of bare has Posts.Body, so it is NULL.",
        "No snapshot of bare has the table PostHistory, so it is empty.",
    ]


@pytest.fixture(scope="module")
def history_ends_early(dumps, shared_workspace, quick_dbt):
    def prepare(workspace):
        for day, left_out in ((sites.DAYS[-2], []), (sites.LATEST, ["PostHistory.xml"])):
            shutil.copytree(
                dumps / "south" / day,
                workspace.dumps_path / "south" / day,
                ignore=shutil.ignore_patterns(*left_out),
            )
        workspace.build()

    return shared_workspace("history-ends-early", prepare)


@pytest.mark.parametrize(
    "sql",
    [
        "select count(*) from Posts p where PostTypeId=1 "
        "and not exists (select 1 from PostHistory h where h.PostId=p.Id)",
        "select count(*) from PostHistory union select count(*) from PostHistory",
    ],
)
def test_table_that_ends_before_posts_is_said_once(history_ends_early, capsys, sql):
    workspace = Workspace(history_ends_early.path)
    workspace.query(f"{sql} union select count(Id) from Votes", dialect="tsql")
    [notice] = capsys.readouterr().err.splitlines()
    assert re.search(f"PostHistory .* {sites.DAYS[-2]}.* Posts .* {sites.LATEST}", notice)


def test_one_of_several_sites_must_be_named(all_sites):
    with pytest.raises(PyscoreError, match=r"--site: .*north"):
        all_sites.query("select count(*) from Posts", dialect="tsql")
