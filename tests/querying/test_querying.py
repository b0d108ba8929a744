import hashlib
import signal
import subprocess
import sys
from functools import partial

import pandas as pd
import pytest

from pyscore.errors import PyscoreError
from tests import sites

QUESTIONS = "select count(*) as questions from question_labels"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_file_runs_as_editors_save_it(north, dumps, tmp_path, encoding):
    path = tmp_path / "my quéry.sql"
    path.write_bytes(
        f"-- How many?\r\n{QUESTIONS} where 'é' = chr(233);\r\n-- end".encode(encoding)
    )
    assert north.query(path).questions[0] == len(sites.questions(dumps / "north"))


def test_site_hides_the_rows_of_other_sites(all_sites, dumps):
    assert all_sites.query(QUESTIONS, site="south").questions[0] == len(
        sites.questions(dumps / "south")
    )


def test_steps_and_parameters_lead_to_the_last_result(north):
    sql = (
        "create temp table t as select 2 as n; select 1; select n, $Tag as tag from t where n = $n"
    )
    found = north.query(sql, params={"tag": "it's", "n": "2"})
    assert found.to_dict("records") == [{"n": 2, "tag": "it's"}]


@pytest.mark.parametrize(
    "sql",
    [
        "delete from question_labels",
        "create table mine as select 1",
        "with t as (select 1) delete from question_labels",
        "copy (select 1) to '{out}'",
        "/* select */ COPY (select 1) to '{out}'",
        "explain analyze copy (select 1) to '{out}'",
        "select 1; export database '{out}'",
        "attach '{out}' as other (read_write)",
        "install httpfs",
    ],
)
def test_query_changes_and_writes_nothing(north, tmp_path, sql):
    before = hashlib.md5(north.warehouse_path.read_bytes()).digest()
    with pytest.raises(PyscoreError, match="read"):
        north.query(sql.format(out=tmp_path / "out"))
    assert not list(tmp_path.iterdir())
    assert hashlib.md5(north.warehouse_path.read_bytes()).digest() == before


@pytest.mark.parametrize(
    ("name", "read"),
    [("a.csv", pd.read_csv), ("a.json", pd.read_json), ("a.PARQUET", pd.read_parquet)],
)
@pytest.mark.parametrize("dialect", ["duckdb", "tsql"])
def test_suffix_chooses_the_format_of_a_file(north, dumps, tmp_path, name, read, dialect):
    sql = {
        "duckdb": "select Title: title from posts "
        f"where post_id < 9 and title > '' and last_seen_on = '{sites.LATEST}' order by post_id",
        "tsql": "select Title from Posts where Id < 9 and Title != '' order by Id",
    }
    north.export(sql[dialect], tmp_path / name, dialect=dialect)
    posts = sites.table(dumps / "north" / sites.LATEST / "Posts.xml")
    assert read(tmp_path / name).Title.tolist() == posts[posts.Id < 9].Title.dropna().tolist()
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_failure_half_way_leaves_the_earlier_file(north, tmp_path):
    path = tmp_path / "kept.csv"
    path.write_text("earlier")
    with pytest.raises(PyscoreError, match="late"):
        north.export("select if(range < 5000, range, error('late')) from range(9000)", path)
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(path, "earlier")]


def test_result_cannot_replace_the_warehouse(north):
    with pytest.raises(PyscoreError, match="workspace's own files"):
        north.export("select 1", north.warehouse_path, "csv")


@pytest.mark.parametrize(
    ("sql", "remedy"),
    [
        ("missing.sql", "--list"),
        ("select top 1 * from Posts", "--dialect tsql"),
        ("worst_misses", "pyscore evaluate"),
        ("-- nothing", "no SELECT"),
    ],
)
def test_error_names_a_remedy(north, sql, remedy):
    with pytest.raises(PyscoreError, match=remedy):
        north.query(sql)


def test_command_takes_a_query_that_starts_with_a_comment(north, pyscore_cli):
    sql = "-- a=b\nprint 'hello' select ##T:string## as t"
    options = ["--dialect", "tsql", "--param", "T==1+1", "--format", "csv", "-w", north.path]
    done = pyscore_cli("query", sql, *options)
    assert (done.stdout, done.stderr) == ("t\n'=1+1\n", "hello\n")


def test_endless_result_streams_without_heavy_imports(north):
    command = [sys.executable, "-X", "importtime", "-m", "pyscore", "query", "-w", north.path]
    command += ["from range(1_000_000_000_000)", "--site", "north", "--format", "csv"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        first = [run.stdout.readline() for _ in range(3)]
        run.stdout.close()
        messages = run.stderr.read()
    assert first == ["range\n", "0\n", "1\n"]
    assert not [word for word in ("Error", "Traceback", "pandas", "sqlglot") if word in messages]


@pytest.mark.parametrize("rest", ["while 1 = 1 set @n = 1", "select count(*) from {many}"])
def test_ctrl_c_stops_a_long_query_and_leaves_no_file(north, tmp_path, rest):
    many = "Votes a, Votes b, Votes c where (a.Id + b.Id + c.Id) % 7 = 3"
    command = [sys.executable, "-m", "pyscore", "query", "-w", north.path, "--dialect", "tsql"]
    command += ["declare @n int print 'begun' " + rest.format(many=many), "-o", tmp_path / "a.csv"]
    # A shell starts its background jobs with the signal ignored.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as run:
        try:
            assert run.stderr.readline() == "begun\n"
            with pytest.raises(subprocess.TimeoutExpired):
                run.wait(1)
            run.send_signal(signal.SIGINT)
            assert run.communicate(timeout=30)[1].strip() == "Aborted!"
        finally:
            run.kill()
    assert not list(tmp_path.iterdir())
