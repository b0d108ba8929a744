"""Builds with the SQL that is compiled already give what dbt gives."""

from unittest import mock

import duckdb
import pytest

from pyscore import PyscoreError, Workspace, bundle
from pyscore.bundle import BUNDLE
from pyscore.warehouse.building import compiled
from pyscore.warehouse.building.project import Project
from tests import sites
from tests.tables import derived_tables, differing

COLUMNS = """
    select schema_name, table_name, column_name, data_type, comment from duckdb_columns()
    where not internal order by all
"""


def without_dbt():
    return mock.patch("pyscore.warehouse.building.dbt.build", side_effect=PyscoreError("dbt ran"))


def columns_of(workspace):
    with duckdb.connect(workspace.warehouse_path, read_only=True) as connection:
        return connection.execute(COLUMNS).fetchall()


def test_the_shipped_warehouse_is_that_of_the_project(tmp_path):
    digest = Project(BUNDLE, BUNDLE).digest(tmp_path)
    assert compiled.empty_warehouse(digest).exists(), "run `make compiled`"


def test_it_equals_dbts_build_passes_dbts_tests_and_goes_on_from_it(
    north, dumps, tmp_path, quick_dbt
):
    workspace = Workspace(tmp_path, quiet=True)
    first, second, *later = sorted((dumps / "north").iterdir())
    with mock.patch.object(compiled, "can_build", return_value=False):
        for snapshot in (first, second):
            workspace.register(snapshot)
            workspace.build()
    with without_dbt():
        workspace.add(*later)
        workspace.build()
    ours, theirs = (derived_tables(each.warehouse_path) for each in (north, workspace))
    assert differing(ours, theirs) == []
    assert columns_of(north) == columns_of(workspace)
    workspace.build("--select", "test_type:data", "tag:thorough")


@pytest.mark.parametrize(
    "file", ["dbt_project/tests/mine.sql", "profiles.yml", "workspace/liwc.dic", "packages.yml"]
)
def test_any_edit_is_left_to_dbt(file, north, copy_of, tmp_path, monkeypatch):
    workspace = Workspace(copy_of(north).path.rename(tmp_path / "workspace"), quiet=True)
    bundle.copy_project(tmp_path)
    monkeypatch.chdir(tmp_path)
    with without_dbt():
        workspace.build()
        with (tmp_path / file).open("a") as edited:
            edited.write("\n")
        with pytest.raises(PyscoreError, match="dbt ran"):
            workspace.build()


def test_dbt_runs_again_only_if_its_last_run_changed_a_model(north, copy_of, quick_dbt):
    workspace = copy_of(north)
    workspace.build("--select", "raw_snapshots question_labels")
    with without_dbt():
        workspace.build()
    workspace.build("--select", "question_labels", "--vars", "settling_days: 3")
    with without_dbt(), pytest.raises(PyscoreError, match="dbt ran"):
        workspace.build()


def test_a_dropped_table_is_left_to_dbt(north, copy_of):
    workspace = copy_of(north)
    with workspace.connect(read_only=False) as connection:
        connection.execute("drop table meta_features")
    with without_dbt(), pytest.raises(PyscoreError, match="dbt ran"):
        workspace.build()


def test_a_loaded_site_is_not_trained_before_its_build(dumps, tmp_path):
    workspace = Workspace(tmp_path, quiet=True)
    workspace.add(dumps / "north" / sites.LATEST)
    with pytest.raises(PyscoreError, match="pyscore build"):
        workspace.train()


def test_the_log_of_a_deleted_warehouse_is_not_replayed(dumps, tmp_path):
    workspace = Workspace(tmp_path, quiet=True)
    workspace.add(dumps / "tiny")
    with workspace.connect(read_only=False) as connection:
        connection.execute("pragma disable_checkpoint_on_shutdown; create table mine as select 1")
    assert (tmp_path / "warehouse.duckdb.wal").exists()
    workspace.warehouse_path.unlink()
    workspace.build()
    assert workspace.query("from duckdb_tables() where table_name = 'mine'").empty
    assert len(workspace.labels())
