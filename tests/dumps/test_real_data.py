"""Every real dump and export, against figures and values that lxml and the csv module give."""

import csv
import datetime
import gzip
import html
import json
import re

import py7zr
import pytest
from lxml import etree

from pyscore import Workspace
from pyscore.errors import PyscoreError

TABLES = ("posts", "users", "votes", "comments", "badges", "post_history", "post_links", "tags")


@pytest.fixture(scope="module")
def warehouse(real):
    with real.connect() as connection:
        yield connection


@pytest.fixture(scope="module")
def expected(data):
    return json.loads((data / "expected.json").read_text())


def records(warehouse, sql, *parameters):
    result = warehouse.execute(sql, parameters)
    names = [column[0] for column in result.description]
    return [
        {name: value for name, value in zip(names, row, strict=True) if value is not None}
        for row in result.fetchall()
    ]


def as_typed(table, row):
    """A row of a dump, as the warehouse should hold it."""
    typed = {}
    for attribute, text in row.items():
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", attribute).lower()
        if name == "id":
            typed[table.removesuffix("s") + "_id"] = int(text)
        elif name == "tags":
            typed[name] = re.findall(r"[^<>|]+", text) or None
        elif name.endswith("date"):
            typed[name] = datetime.datetime.fromisoformat(text)
        elif re.search(r"(_id|score|count|reputation|views|_votes|age|class|amount)$", name):
            typed[name] = int(text)
        elif name in ("tag_based", "is_moderator_only", "is_required"):
            typed[name] = text == "True"
        else:
            typed[name] = text
    return {name: value for name, value in typed.items() if value is not None}


def staged(warehouse, table, site, day):
    sql = f"select * exclude (site, snapshot_date) from staging.stg_{table}"
    return records(warehouse, f"{sql} where site = ? and snapshot_date = ? order by 1", site, day)


def test_row_counts_are_as_expected(warehouse, expected):
    sites = {site: facts["rows"] for site, facts in expected.items() if site != "exports"}
    sites["datascience"]["2019-08-30"] = {"posts": 11798}
    counted = {site: {} for site in sites}
    for table in TABLES:
        rows = warehouse.execute(
            f"""select site, snapshot_date::varchar, count(*), any_value({table}_rows)
            from staging.stg_{table} join snapshots using (site, snapshot_date) group by all"""
        )
        for site, day, count, stated in rows.fetchall():
            assert count == stated
            if site in sites:
                counted[site].setdefault(day, {})[table.replace("_", "")] = count
    assert counted == sites


def test_exports_are_partial_and_have_the_expected_questions(warehouse, expected):
    for site, facts in expected["exports"].items():
        [found] = records(
            warehouse,
            """select count(*) as questions, count(closed_date) as closed,
                count(deletion_date) as deleted, bool_or(is_whole) as is_whole,
                bool_or(lists_deletions) as lists_deletions
            from posts join snapshots using (site) where site = ? and post_type_id = 1""",
            site,
        )
        wanted = {"closed": 0, "deleted": 0, "is_whole": False} | facts
        wanted.pop("low_quality", None)
        assert found == wanted | {"lists_deletions": site == "stacklite"}


@pytest.mark.parametrize("site", ["ai", "beer"])
def test_questions_last_seen_early_are_the_deleted_ones(warehouse, expected, site):
    gone = warehouse.execute(
        """select list(post_id order by post_id) from posts where site = $1 and post_type_id = 1
        and last_seen_on < (select max(snapshot_date) from snapshots where site = $1)""",
        [site],
    )
    assert gone.fetchall() == [(expected[site]["deleted_question_ids"],)]


def test_every_xml_value_is_what_lxml_reads(data, warehouse, tmp_path):
    for archive in (data / "dumps").glob("*/*/*.7z"):
        with py7zr.SevenZipFile(archive) as opened:
            opened.extractall(tmp_path.joinpath(*archive.parts[-3:-1]))
    files = [*(data / "dumps").glob("*/*/*.xml"), *tmp_path.glob("*/*/*.xml")]
    assert len(files) > 100
    for file in files:
        table = next(name for name in TABLES if name.replace("_", "") == file.stem.lower())
        rows = sorted(etree.parse(file).getroot(), key=lambda row: int(row.get("Id")))
        wanted = [as_typed(table, row) for row in rows]
        assert staged(warehouse, table, *file.parts[-3:-1]) == wanted, file


@pytest.mark.parametrize("table", ["posts", "users", "comments", "badges"])
def test_every_csv_value_is_what_the_csv_module_reads(data, warehouse, table):
    with (data / f"dumps/beer/2020-12-06/{table.title()}.csv").open(newline="") as file:
        rows = [{k: v for k, v in row.items() if v} for row in csv.DictReader(file)]
    rows.sort(key=lambda row: int(row["Id"]))
    assert staged(warehouse, table, "beer", "2020-12-06") == [as_typed(table, r) for r in rows]


def test_day_first_dates_equal_those_of_the_xml_dump(warehouse):
    for table, key, column in [
        ("votes", "vote_id", "creation_date"),
        # The file's only such date is ambiguous, and the snapshot's other files settle it.
        ("posts", "post_id", "closed_date"),
    ]:
        [(shared, differing)] = warehouse.execute(
            f"""select count(*), count(*) filter (where earliest != latest) from (
                select min({column})::date as earliest, max({column})::date as latest
                from staging.stg_{table}
                where site = 'ai' and snapshot_date >= '2017-03-13' and {key} < 2000
                group by {key} having count({column}) = 2
            )"""
        ).fetchall()
        assert (shared > 20, differing) == (True, 0)


def test_api_questions_keep_their_values(data, warehouse):
    page = json.loads(
        gzip.decompress((data / "exports/api-java-2025/page-01.json.gz").read_bytes())
    )
    rows = records(warehouse, "select * from posts where site = 'api-java-2025'")
    by_id = {row["post_id"]: row for row in rows}
    for item in page["items"]:
        row = by_id[item["question_id"]]
        assert row["title"] == html.unescape(item["title"])
        assert (row["body"], row["tags"]) == (item["body"], item["tags"])
        assert row.get("owner_user_id") == item["owner"].get("user_id")
        assert (
            row["creation_date"].replace(tzinfo=datetime.UTC).timestamp() == item["creation_date"]
        )


def test_kaggle_file_gives_markdown_tags_and_accounts(warehouse):
    [row] = records(
        warehouse,
        """select posts.creation_date, users.creation_date as joined, tags,
            body_markdown[:25] as start
        from posts join users on posts.site = users.site and owner_user_id = user_id
        where post_id = 6046168""",
    )
    assert row == {
        "creation_date": datetime.datetime(2011, 5, 18, 14, 14, 5),
        "joined": datetime.datetime(2010, 9, 17, 10, 15, 6),
        "tags": ["mongodb"],
        "start": "I am building a corpus of",
    }


def test_stacklite_tags_come_from_their_own_file(data, warehouse):
    wanted = {}
    with (data / "exports/stacklite/question_tags.csv").open() as file:
        for row in csv.DictReader(file):
            wanted.setdefault(int(row["Id"]), []).append(row["Tag"])
    sql = "select post_id, tags from posts where site = 'stacklite' and tags is not null"
    assert dict(warehouse.execute(sql).fetchall()) == wanted


def test_column_that_a_later_snapshot_lacks_keeps_its_last_value(data, warehouse):
    last_with_bodies = etree.parse(data / "dumps/ai/2017-03-13/Posts.xml").getroot()
    bodies = dict(warehouse.execute("select post_id, body from posts where site = 'ai'").fetchall())
    assert all(bodies[int(row.get("Id"))] == row.get("Body") for row in last_with_bodies)
    # The TSV of 2018 has this score; the dump before it has 4.
    assert records(warehouse, "select score from posts where site = 'ai' and post_id = 1") == [
        {"score": 5}
    ]


def test_dump_with_no_posts_file_is_refused(data, tmp_path):
    workspace = Workspace(tmp_path, quiet=True)
    with pytest.raises(PyscoreError, match="bicycles-2011 has no posts file"):
        workspace.add(data / "odd" / "bicycles-2011")
    assert not workspace.warehouse_path.exists()
    assert not list(workspace.dumps_path.glob("*"))
