"""Telling an export's table from its header."""

import pytest

from pyscore.errors import PyscoreError

POSTS = "Id,CreationDate,Title,DisplayName,Reputation\n1,2020-01-01,Why?,Ann,5\n"


def test_other_tables_never_pass_for_posts(workspace, write):
    files = {
        "QueryResults.csv": POSTS,
        "QueryResults (1).csv": "Id,CreationDate,DisplayName\n1,2019-01-01,Ann\n",
        "QueryResults (2).csv": "Id,PostId,CreationDate,Text\n1,1,2020-02-01,Hello\n",
        "PostFeedback.csv": "Id,PostId,IsAnonymous,VoteTypeId\n1,1,True,3\n",
        "TagSynonyms.csv": "Id,SourceTagName,CreationDate,Score\n2,ale,2020-04-01,3\n",
    }
    workspace.add(*(write(f"site/{name}", text) for name, text in files.items()))
    assert workspace.rows(
        "select post_id, creation_date::date::varchar from staging.stg_posts"
    ) == [(1, "2020-01-01")]
    assert workspace.rows("select tables from raw.raw_snapshots")[0][0].count("votes") == 0
    assert workspace.rows("select display_name from staging.stg_users") == [("Ann",)]
    assert workspace.rows("select text from staging.stg_comments") == [("Hello",)]


def test_exports_of_two_sites_in_one_folder_are_refused(workspace, write):
    write("site/ai.csv", POSTS)
    folder = write("site/beer.csv", POSTS.replace("2020", "2014")).parent
    with pytest.raises(
        PyscoreError, match=r"ai\.csv and .*beer\.csv are not the posts of one site"
    ):
        workspace.add(folder)


def test_post_with_no_type_title_or_parent_is_no_question(workspace, write):
    rows = "Id,CreationDate,ParentId,Title\n1,2020-01-01,,Why?\n2,2020-01-02,1,\n3,2020-01-03,,\n"
    workspace.add(write("site/Posts.csv", rows))
    assert workspace.rows("select post_type_id from staging.stg_posts order by post_id") == [
        (1,),
        (2,),
        (3,),
    ]
