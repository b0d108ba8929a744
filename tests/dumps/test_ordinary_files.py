"""Files that people really have, in shapes other than a dump's."""

import json
import os
from datetime import UTC, datetime

import duckdb
import py7zr
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pyscore import PyscoreError, Workspace

EPOCH, ASKED = datetime(1970, 1, 1, tzinfo=UTC), datetime(2020, 1, 2, tzinfo=UTC)
MARKDOWN = "It fails at `boil()`.\n\n```\nList<int> a;\n```\n"


def parquet(**columns):
    pq.write_table(pa.table(columns), out := pa.BufferOutputStream())
    return out.getvalue().to_pybytes()


def test_binary_text_is_read_as_utf8(workspace, write):
    body = '<p>Café\nis "loud"</p>'
    content = parquet(Id=[1], CreationDate=[ASKED], Body=[body.encode()])
    workspace.add(write("site/posts.parquet", content))
    assert workspace.rows("select body from posts") == [(body,)]


def test_a_database_without_null(workspace, write):
    content = parquet(
        Id=[1, 2],
        CreationDate=[ASKED, ASKED],
        Body=[b"<p>So</p>", b""],
        OwnerUserId=[5, 0],
        ParentId=[b"", b""],
        ClosedDate=[ASKED, EPOCH],
        Score=[0, 0],
    )
    workspace.add(write("site/posts.parquet", content))
    assert workspace.rows(
        "select body, owner_user_id, closed_date is null, score from posts order by post_id"
    ) == [("<p>So</p>", 5, False, 0), (None, None, True, 0)]


@pytest.mark.parametrize("inner", ["{}.parquet", "year={}/part-0.parquet"])
def test_a_folder_for_each_table_is_one_snapshot(workspace, write, inner):
    for year in (2020, 2021):
        content = parquet(Id=[year], CreationDate=[ASKED], Title=["Why?"])
        write(f"site/posts/{inner.format(year)}", content)
    votes = parquet(Id=[1], PostId=[2020], VoteTypeId=[2], CreationDate=[ASKED])
    site = next(
        p for p in write(f"site/votes/{inner.format(2020)}", votes).parents if p.name == "site"
    )
    workspace.add(site)
    workspace.build("--select", "tag:loading", "--full-refresh")
    assert workspace.rows("select site, posts_rows, votes_rows from snapshots") == [("site", 2, 1)]
    assert workspace.pending() == []


def test_markdown_in_the_body_column_is_read_as_markdown(workspace, write):
    bodies = [MARKDOWN, "One line.", "<b>Bold</b> start"]
    workspace.add(
        write("a/x.parquet", parquet(Id=[1, 2, 3], CreationDate=[ASKED] * 3, Body=bodies))
    )
    rows = workspace.rows("select body, body_markdown from posts order by post_id")
    assert rows == [(None, body) for body in bodies]


ROWS = [
    {"Id": str(n), "PostTypeId": "1", "CreationDate": "2020-01-01T10:00:00.000"} for n in (1, 2)
]
ROWS[1]["Title"] = "Only here"
JSON_FORMS = {
    "posts.json": "\n".join(map(json.dumps, ROWS)),
    "posts.jsonl": "\r\n".join(map(json.dumps, ROWS)) + "\r\n\r\n",
    "pretty.json": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "array.json": json.dumps([{f"@{k}": v for k, v in row.items()} for row in ROWS]),
}


@pytest.mark.parametrize("name", JSON_FORMS)
def test_a_dump_converted_to_json(workspace, write, name):
    workspace.add(write(f"site/{name}", JSON_FORMS[name]))
    assert workspace.rows("select post_id, title from posts order by 1") == [
        (1, None),
        (2, "Only here"),
    ]


def test_json_lines_that_are_cut_are_refused_by_row(workspace, write):
    with pytest.raises(PyscoreError, match=r"posts\.json is cut short or broken at row 2"):
        workspace.add(write("site/posts.json", JSON_FORMS["posts.json"][:-9]))


def test_questions_answers_and_their_tags_in_three_files(workspace, write):
    write("site/Questions.csv", "Id,CreationDate,Title\n10,2012-01-01T10:00:00Z,Why?\n")
    write("site/Answers.csv", "Id,CreationDate,ParentId\n11,2012-01-01T11:00:00Z,10\n")
    workspace.add(write("site/Tags.csv", "Id,Tag\n10,kettle\n10,noise\n").parent)
    rows = workspace.rows("select post_type_id, tags from posts order by post_id")
    assert rows == [(1, ["kettle", "noise"]), (2, None)]


@pytest.mark.parametrize("doctype", ["SYSTEM 'posts.dtd'", "[<!ELEMENT posts (row*)>\n]"])
def test_a_doctype_without_entities_is_passed_over(workspace, write, posts_xml, doctype):
    write("site/posts.dtd", "<!ENTITY broken")
    text = posts_xml([1, 2, 3]).replace("<posts>", f"<!DOCTYPE posts {doctype}>\n<posts>")
    workspace.add(write("site/Posts.xml", text))
    assert workspace.rows("select count(*) from posts") == [(3,)]


def test_a_closed_sites_last_dump_lists_its_deleted_posts(workspace, write, posts_xml):
    gone = '<row Id="9" PostTypeId="1" CreationDate="2020-01-01" DeletionDate="2020-01-02" />'
    text = posts_xml([1, gone]).replace("posts>", "postswithdeleted>")
    workspace.add(write("site/PostsWithDeleted.xml", text))
    assert workspace.rows("select posts_rows, is_whole, lists_deletions from snapshots") == [
        (2, True, True)
    ]


def test_a_renamed_sites_archive_joins_it_unless_it_is_named(
    workspace, tmp_path, posts_xml, capsys
):
    def archive(name, ids, year=2020):
        path = tmp_path / f"{name}-{len(ids)}" / f"{name}.stackexchange.com.7z"
        path.parent.mkdir()
        with py7zr.SevenZipFile(path, "w") as packed:
            packed.writestr(posts_xml(ids, year), "Posts.xml")
        return path

    loud = Workspace(workspace.path)
    loud.add(archive("beer", range(1, 30)))
    loud.add(archive("alcohol", range(2, 60)))
    loud.add(archive("alcohol", range(2, 90)), archive("wine", range(1, 30), 2019))
    loud.add(archive("ale", range(1, 30)), site="ale")
    counts = workspace.rows("select site, count(*) from snapshots group by all order by all")
    assert counts == [("ale", 1), ("beer", 3), ("wine", 1)]
    assert "alcohol has the posts of beer" in capsys.readouterr().err
    assert workspace.pending() == []


@pytest.mark.parametrize(
    ("folder", "settings"), [("C#", {}), ("what?", {"DBT_TARGET": "prod", "DBT_PROFILE": "other"})]
)
def test_any_folder_name_and_another_projects_settings(
    write, posts_xml, tmp_path, pyscore_cli, folder, settings
):
    workspace, file = Workspace(tmp_path / folder / "w"), write("a/Posts.xml", posts_xml([1, 2, 3]))
    added = pyscore_cli("add", file, "-w", workspace.path, env=os.environ | settings)
    assert added.returncode == 0, added.stderr
    assert len(workspace.query("from posts")) == 3


def test_a_notebooks_own_connection_does_not_stop_a_query(workspace, write, posts_xml):
    workspace.add(write("site/Posts.xml", posts_xml([1, 2, 3])))
    with duckdb.connect(workspace.warehouse_path, read_only=True):
        assert len(workspace.query("from posts")) == 3
