"""The tables that Python writes, as dbt sources and in database comments; and the lookups."""

import shutil
import subprocess
import sys

import duckdb
import pytest
import yaml

from pyscore import Workspace
from pyscore.bundle import BUNDLE
from pyscore.errors import PyscoreError
from pyscore.querying import ad_hoc
from pyscore.warehouse import catalogue
from pyscore.warehouse.results import create_tables

SOURCES = {
    table["name"]: table
    for path in (BUNDLE / "dbt_project/models/results").glob("*.yml")
    for source in yaml.safe_load(path.read_bytes()).get("sources", [])
    for table in source["tables"]
}
WRITTEN = "saved_models|predictions|decisions|refined_queue|evaluation_.*|refinement_.*"


def comments(connection):
    """Each written table's comment, and its columns in order with theirs."""
    rows = connection.execute(
        """
        select
            tables.table_name,
            any_value(tables.comment),
            list((column_name, columns.comment) order by column_index)
        from duckdb_tables() as tables
        inner join duckdb_columns() as columns using (table_oid)
        where tables.schema_name = 'main' and regexp_full_match(tables.table_name, ?)
        group by all
        """,
        [WRITTEN],
    ).fetchall()
    return {name: (comment, columns) for name, comment, columns in rows}


def described():
    return {
        name: (table["description"], [(c["name"], c["description"]) for c in table["columns"]])
        for name, table in SOURCES.items()
    }


@pytest.fixture(scope="module")
def built(shared_workspace):
    return shared_workspace("demo-built", Workspace.build)


@pytest.fixture(scope="module")
def used(built, shared_workspace):
    def prepare(workspace):
        shutil.copytree(built.path, workspace.path, symlinks=True)
        workspace.train()
        workspace.predict()
        workspace.evaluate("random")
        workspace.refine()

    return shared_workspace("demo-used", prepare)


def test_each_written_table_has_the_columns_and_comments_of_its_source(used):
    with used.connect() as connection:
        assert comments(connection) == described()


def test_each_source_states_its_grain_and_describes_every_column():
    for description, columns in described().values():
        assert description.startswith("One row per ")
        assert all(text.endswith(".") for _, text in columns)


def test_refinement_tables_have_just_the_columns_that_a_study_gives(built, copy_of):
    workspace = copy_of(built)
    (study,) = workspace.refine()
    for name in (name for name in SOURCES if name.startswith("refine")):
        given = study.table(name.removeprefix("refinement_"))
        assert list(workspace.query(f"from {name}")) == list(given)


def test_tables_are_described_before_anything_is_written():
    with duckdb.connect() as connection:
        create_tables(connection)
        assert comments(connection) == described()


def test_making_the_tables_imports_no_learning_library():
    code = """if True:
        import sys, duckdb
        from pyscore.warehouse import results
        results.create_tables(duckdb.connect())
        assert not {"pandas", "sklearn"} & {*sys.modules}
    """
    subprocess.run([sys.executable, "-c", code], check=True)


def test_comment_that_is_lacking_or_differs_is_put_right():
    with duckdb.connect() as connection:
        create_tables(connection)
        connection.execute("comment on table predictions is 'Old.'")
        connection.execute("comment on column saved_models.goal is null")
        catalogue.describe(connection)
        assert comments(connection) == described()


def test_nothing_is_written_when_the_comments_are_right(used):
    with used.connect(read_only=True) as connection:
        catalogue.describe(connection)


def test_what_a_user_added_keeps_its_comments():
    with duckdb.connect() as connection:
        connection.execute(
            """
            create table predictions (site varchar, note varchar);
            comment on column predictions.note is 'Mine.';
            create schema mine;
            create table mine.saved_models (site varchar);
            attach ':memory:' as other;
            create table other.refined_queue (site varchar);
            """
        )
        catalogue.describe(connection)
        found = connection.sql(
            "select table_name, column_name, comment from duckdb_columns() "
            "where comment is not null and not internal order by all"
        ).fetchall()
    assert found == [
        ("predictions", "note", "Mine."),
        ("predictions", "site", "The question's site."),
    ]


@pytest.mark.parametrize(
    "read",
    [
        pytest.param(lambda workspace: str(workspace.status()), id="status"),
        pytest.param(lambda workspace: workspace.report().read_text("utf-8"), id="report"),
        pytest.param(lambda workspace: workspace.models().to_dict(), id="models"),
        pytest.param(lambda workspace: workspace.score({"title": "Why?"}), id="score"),
        Workspace.queue,
        Workspace.importances,
        Workspace.evaluation,
    ],
)
def test_empty_tables_are_read_as_missing_ones_are(built, copy_of, read):
    workspace = copy_of(built)

    def outcome():
        try:
            return read(workspace)
        except PyscoreError as error:
            return str(error)

    with workspace.connect(read_only=False) as connection:
        for name in SOURCES:
            connection.execute(f"drop table if exists {name}")
    when_missing = outcome()
    with workspace.connect(read_only=False) as connection:
        create_tables(connection)
    assert outcome() == when_missing


def test_only_an_analysis_of_unwritten_results_is_refused(used):
    with duckdb.connect() as connection:
        create_tables(connection)
        for name in ("calibration", "review-budget", "worst_misses.sql"):
            with pytest.raises(PyscoreError, match="evaluation_predictions is empty"):
                ad_hoc.require_results(connection, name)
        ad_hoc.require_results(connection, "close_reasons")
        ad_hoc.require_results(connection, "select count(*) from predictions")
    with used.connect() as connection:
        ad_hoc.require_results(connection, "worst_misses")


@pytest.mark.parametrize(
    ("view", "table", "code", "name"),
    [
        ("PostTypes", "post_types", 2, "Answer"),
        ("VoteTypes", "vote_types", 3, "DownMod"),
        ("PostHistoryTypes", "post_history_types", 10, "Post Closed"),
        ("CloseReasonTypes", "close_reason_types", 101, "Duplicate"),
        ("LinkTypes", "link_types", 1, "Linked"),
    ],
)
def test_data_explorer_shows_the_lookup_tables(built, view, table, code, name):
    stored = built.query(f"select {table[:-1]}_id, name from lookups.{table} order by 1")
    shown = built.query(f"select * from {view} order by Id", dialect="tsql")
    assert list(shown) == ["Id", "Name"]
    assert [code, name] in shown.to_numpy().tolist()
    assert shown.to_numpy().tolist() == stored.to_numpy().tolist()


def test_missing_lookup_table_asks_for_a_build(built, copy_of):
    workspace = copy_of(built)
    with workspace.connect(read_only=False) as connection:
        connection.execute("drop table lookups.post_types")
    with pytest.raises(PyscoreError, match="Run `pyscore build`"):
        workspace.query("select * from PostTypes", dialect="tsql")
