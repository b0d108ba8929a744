"""However snapshots come and go, the warehouse equals a fresh build of those that are left."""

import datetime
import json
import shutil

import pytest

from pyscore.errors import PyscoreError


def item(number, **values):
    return {"question_id": number, "creation_date": 1600000000, "title": "A &amp; B"} | values


def page(items, **envelope):
    return json.dumps({"items": items, "has_more": False} | envelope)


def test_any_order_twice_replaced_and_removed_equals_a_fresh_build(data, new_workspace):
    first, second, third = sorted((data / "dumps" / "beer").iterdir())[:3]
    fresh, changed = new_workspace(), new_workspace()
    fresh.add(first, third)

    changed.add(third, second)
    changed.add(second / "Posts.xml", date=third.name, whole=False, replace=True)
    changed.add(third, replace=True)
    changed.add(first)
    changed.add(first)
    changed.remove("beer", second.name)

    assert changed.contents("beer") == fresh.contents("beer")
    query = "select * from raw.raw_snapshots order by snapshot_date"
    assert changed.rows(query) == fresh.rows(query)
    assert sorted(p.name for p in changed.dumps_path.glob("*/*")) == [first.name, third.name]


def test_only_a_new_snapshot_is_parsed_unless_all_are_asked_for(workspace, write, posts_xml):
    workspace.add(write("a/2020-02-01/Posts.xml", posts_xml([1])))
    with workspace.connect(read_only=False) as connection:
        connection.execute("update raw.raw_posts set title = 'not parsed again'")
    respaced = posts_xml([1]).replace("  <row", "<row").replace(" />", "/>")
    workspace.register(write("a/2020-03-01/Posts.xml", respaced))
    assert workspace.pending() == ["a/2020-03-01"]
    workspace.load()
    query = "select title from staging.stg_posts order by snapshot_date"
    assert workspace.rows(query) == [("not parsed again",), ("Question 1",)]
    write("a/2020-02-01/Posts.xml", posts_xml([1]))  # A new time, and the same content.
    assert workspace.pending() == []
    workspace.build("--select", "tag:loading", "--full-refresh")
    assert workspace.rows(query) == [("Question 1",), ("Question 1",)]


def test_undated_dump_is_dated_by_its_newest_timestamp_and_may_come_twice(
    workspace, write, posts_xml
):
    for copy in ("first", "second"):
        users = '<users>\n<row Id="1" LastAccessDate="2020-01-09T23:59:59.997" />\n</users>'
        write(f"{copy}/Users.xml", users)
        workspace.add(write(f"{copy}/Posts.xml", posts_xml([1, 30])).parent, site="a")
        assert [folder.name for folder in workspace.dumps_path.glob("a/*")] == ["2020-01-09"]
        assert workspace.rows(
            "select snapshot_date::varchar, count(*) from staging.stg_posts group by 1"
        ) == [("2020-01-09", 2)]
    with pytest.raises(PyscoreError, match=r"dates .* 2020-01-09.* --replace"):
        workspace.add(write("other/Posts.xml", posts_xml([200])), site="a")


def test_table_added_later_joins_its_snapshot(workspace, write, posts_xml):
    workspace.add(write("Posts.xml", posts_xml([1])), site="a", date="2020-02-01")
    workspace.add(write("Tags.csv", "Id,TagName\n1,hops\n"), site="a", date="2020-02-01")
    assert workspace.rows("select tables from raw.raw_snapshots") == [(["posts", "tags"],)]


def test_rows_outlive_a_download_that_was_deleted(workspace, write, posts_xml):
    file = write("a/2020-02-01/Posts.xml", posts_xml([1, 2]))
    workspace.add(file)
    file.unlink()
    workspace.add(write("b/2020-02-01/Posts.xml", posts_xml([1])))
    assert workspace.rows("select count(*) from staging.stg_posts where site = 'a'") == [(2,)]


def test_removing_a_snapshot_never_deletes_the_only_copy(workspace, write, posts_xml):
    write("a/2020-02-01/Posts.xml", posts_xml([1]))
    sites = write("b/2020-02-01/Posts.xml", posts_xml([1])).parents[2]
    shutil.copytree(sites, workspace.dumps_path)
    workspace.load()
    workspace.remove("a")
    assert workspace.rows("select site from staging.stg_posts") == [("b",)]
    assert (workspace.path / "removed/a/2020-02-01/Posts.xml").read_bytes().decode() == posts_xml(
        [1]
    )
    with pytest.raises(PyscoreError, match=r"no snapshot a .* It holds: b 2020-02-01"):
        workspace.remove("a")


def test_synthetic_rows_never_mix_with_real_ones(workspace, write, posts_xml):
    write("made-up/2020-02-01/snapshot.json", '{"is_synthetic": true}')
    workspace.add(write("made-up/2020-02-01/Posts.xml", posts_xml([1])))
    assert workspace.rows("select site, is_synthetic from raw.raw_snapshots") == [("made-up", True)]
    workspace.add(write("real/2020-02-01/Posts.xml", posts_xml([1])))
    assert workspace.rows("select site from staging.stg_posts") == [("real",)]


def test_last_state_survives_stripping_but_not_reopening(new_workspace, write, posts_xml):
    asked = 'PostTypeId="1" CreationDate="2020-01-01T00:00:00" OwnerUserId="7" Body="Text"'
    closed = f'{asked} Score="0" ClosedDate="2020-01-02T00:00:00"'
    stripped = (
        'PostTypeId="1" CreationDate="2020-01-01" Body="" DeletionDate="2020-02-15" Score="-3"'
    )
    before = [f'<row Id="{number}" {closed} />' for number in (1, 2)]
    after = [f'<row Id="1" {stripped} />', f'<row Id="2" {asked} Score="4" />']
    listed = "Id,CreationDate,DeletionDate,Score,Body,OwnerUserId\n"
    listed += "1,2020-01-01,2020-02-15,-3,,\n2,2020-01-01,,4,Text,7\n"
    write("dumps/2020-02-01/Posts.xml", posts_xml(before))
    write("dumps/2020-03-01/Posts.xml", posts_xml(after))
    write("one folder/2020-03-01/Posts.xml", posts_xml(before))
    sites = write("one folder/2020-03-01/PostsWithDeleted.csv", listed).parents[2]
    workspace = new_workspace()
    workspace.add(sites)
    assert workspace.rows(
        """select site, body, owner_user_id, score, closed_date is null, deletion_date is null
        from posts order by site, post_id"""
    ) == [
        ("dumps", "Text", 7, -3, True, False),
        ("dumps", "Text", 7, 4, True, True),
        ("one folder", "Text", 7, -3, False, False),
        ("one folder", "Text", 7, 4, False, True),
    ]
    lists = workspace.rows("select lists_deletions from snapshots order by site, snapshot_date")
    assert lists == [(False,), (True,), (True,)]


def test_latest_fetch_wins_and_only_a_complete_recheck_proves_absence(workspace, write):
    noon = 1600084800
    first = [item(1, body="Text", closed_date=1600000100), item(2), item(3), item(4)]
    pages = {
        "d": page(first, fetched_at=noon),
        "c": page([item(1, score=5)], fetched_at=noon + 1, asked_ids=[1, 2, 4]),
        "b": page([], fetched_at=noon + 2, asked_ids=[3], has_more=True),
        "a": page([item(4)], fetched_at=noon + 3),
    }
    for name, content in pages.items():
        workspace.register(write(f"{name}.json", content), site="a", date="2020-09-14")
    workspace.load()
    assert workspace.rows(
        "select title, body, score, closed_date from staging.stg_posts where post_id = 1"
    ) == [("A & B", "Text", 5, None)]
    assert workspace.rows(
        "select question_id, checked_at from staging.stg_rechecks where is_missing"
    ) == [(2, datetime.datetime(2020, 9, 14, 12, 0, 1))]
    assert workspace.rows("select posts_rows, is_whole from raw.raw_snapshots") == [(4, False)]


def test_download_overwritten_by_the_next_dump_loses_no_snapshot(workspace, write, posts_xml):
    download = write("site/Posts.xml", posts_xml(range(1, 10)))
    workspace.add(download)
    write("site/Posts.xml", posts_xml(range(2, 200)))
    workspace.load()
    assert workspace.rows("select posts_rows from raw.raw_snapshots") == [(9,)]
    assert "is not the file that was loaded" in str(workspace.status())
    workspace.add(download)
    assert "is not the file" not in str(workspace.status())
    assert workspace.rows("select posts_rows from raw.raw_snapshots order by 1") == [(9,), (198,)]
