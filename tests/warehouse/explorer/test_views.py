import json
import re

import pandas as pd
import pytest
from lxml import etree

from pyscore import Workspace
from pyscore.errors import PyscoreError


@pytest.mark.parametrize("table", ["Posts", "Users", "Votes", "Comments", "Badges", "PostLinks"])
def test_table_holds_the_rows_of_the_latest_snapshot_only(beer, data, table):
    latest = pd.read_csv(data / "dumps/beer/2020-12-06" / f"{table}.csv")
    assert sorted(beer.query(f"select Id from {table}", dialect="tsql").Id) == sorted(latest.Id)


def test_deleted_questions_keep_their_text(beer, data):
    deleted = beer.query(
        "select * from PostsWithDeleted where DeletionDate is not null and PostTypeId = 1",
        dialect="tsql",
    ).set_index("Id")
    expected = json.loads((data / "expected.json").read_text())["beer"]["deleted_question_ids"]
    assert sorted(deleted.index) == expected
    row = etree.parse(data / "dumps/beer/2014-05-04/Posts.xml").find("row[@Id='752']")
    assert deleted.loc[752, ["Title", "Body", "Tags"]].tolist() == [
        row.get(name) for name in ("Title", "Body", "Tags")
    ]


def test_tags_join_where_no_tags_table_was_supplied(real, data):
    pages = sorted((data / "exports/api-java-2025").glob("*.json*"))
    items = pd.concat(pd.read_json(page, typ="series").loc[["items"]].explode() for page in pages)
    expected = {item["question_id"] for item in items if "maven" in item["tags"]}
    found = real.query(
        "select PostId from PostTags join Tags on Tags.Id = TagId where TagName = 'Maven'",
        dialect="tsql",
        site="api-java-2025",
    )
    assert set(found.PostId) == expected


def test_reading_what_no_snapshot_supplied_is_said(real, capsys):
    Workspace(real.path).query(
        "select count(Title), count(Body), (select count(Id) from PostHistory) from Posts",
        dialect="tsql",
        site="travel",
    )
    assert capsys.readouterr().err.splitlines() == [
        "No snapshot of travel has Posts.Body, so it is NULL.",
        "No snapshot of travel has the table PostHistory, so it is empty.",
    ]


@pytest.mark.parametrize(
    "sql",
    [
        "select count(*) from Posts p where PostTypeId=1 "
        "and not exists (select 1 from PostHistory h where h.PostId=p.Id)",
        "select count(*) from PostHistory union select count(*) from PostHistory",
    ],
)
def test_table_that_ends_before_posts_is_said_once(beer, capsys, sql):
    Workspace(beer.path).query(f"{sql} union select count(Id) from Votes", dialect="tsql")
    [notice] = capsys.readouterr().err.splitlines()
    assert re.search("PostHistory .* 2020-05-31.* Posts .* 2020-12-06", notice)


def test_one_of_several_sites_must_be_named(real):
    with pytest.raises(PyscoreError, match=r"--site: .*beer"):
        real.query("select count(*) from Posts", dialect="tsql")
