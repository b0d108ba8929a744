"""Workspaces and project copies that the released commit wrote."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile

import duckdb
import pytest

from pyscore import Workspace
from tests.conftest import ROOT
from tests.loading.conftest import write_real_looking
from tests.tables import derived_tables, differing

pytestmark = pytest.mark.usefixtures("quick_dbt")

RELEASED = "cd93147"
QUESTION = {"title": "Help!", "body": "<p>it fails</p>", "tags": ["python"]}
LOADED = "posts users votes comments badges post_history post_links tags".split()
KEPT = [*LOADED, *(f"staging.stg_{name}" for name in LOADED), "my_notes", "question_text"]


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """A project with a feature of the user's, and its trained workspace. The dumps are deleted."""
    folder = tmp_path_factory.mktemp("released")
    archive = subprocess.run(["git", "archive", RELEASED], cwd=ROOT, capture_output=True)
    if archive.returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("this needs the git history")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder / "code", filter="data")
    dumps = write_real_looking(folder / "downloads", "east", 5, questions=600)
    manual = (folder / "code/docs/python.md").read_text()
    own_feature = re.search(r"cat > dbt_project.*?\nsed .*?\n", manual, re.DOTALL)[0]
    pyscore = f"{sys.executable} -m pyscore"
    subprocess.run(
        f"""set -e
        {pyscore} init project; cd project\n{own_feature}
        {pyscore} run {" ".join(map(str, dumps[:3]))} --target low_quality""",
        shell=True,
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(folder / "code")},
        check=True,
        capture_output=True,
    )
    with duckdb.connect(folder / "project/workspace/warehouse.duckdb") as connection:
        connection.execute("create table my_notes as select 'mine' as note")
    for dump in dumps[:3]:
        shutil.rmtree(dump)
    assert (
        json.loads((folder / "project/workspace/workspace.json").read_text())["format_version"] == 1
    )
    return folder


@pytest.fixture
def project(released, tmp_path):
    return shutil.copytree(released / "project", tmp_path / "project", symlinks=True)


def check_is_whole(workspace, released):
    old = released / "project/workspace/warehouse.duckdb"
    with duckdb.connect(old, read_only=True) as connection:
        columns = {name: ", ".join(connection.sql(f"from {name}").columns) for name in KEPT}
        figures = ", ".join(f'"{name}"' for name in connection.table("evaluation_results").columns)
    kept = [f"(select {listed} from {name})" for name, listed in columns.items()]
    upgraded = derived_tables(workspace.warehouse_path, kept)
    assert differing(upgraded, derived_tables(old, kept)) == []
    results = [
        "(select question_id from predictions)",
        f"(select {figures} from evaluation_results)",
    ]
    results += ["(select site, model, target, goal, is_current from saved_models)"]
    assert derived_tables(workspace.warehouse_path, results) == derived_tables(old, results)
    assert set(workspace.runs()["run"]) == {"format-1"}
    saved = workspace.query("select roc_auc from evaluation_results")["roc_auc"]
    assert sorted(workspace.evaluation().results["roc_auc"]) == pytest.approx(sorted(saved))
    # Whether the model still loads or was trained again, the predictions are its own.
    assert set(workspace.predictions()["model_version"]) == set(workspace.models()["model_version"])
    assert workspace.features()["hour_of_day"].notna().all()
    assert 0 < workspace.score(QUESTION)["probability"][0] < 1
    assert json.loads((workspace.path / "workspace.json").read_text()) == {"format_version": 2}


def test_first_use_in_the_project_upgrades_both(project, released, pyscore_cli, monkeypatch):
    monkeypatch.chdir(project)
    status = pyscore_cli("status")
    assert status.returncode == 0, status.stderr
    workspace = Workspace(project / "workspace", quiet=True)
    check_is_whole(workspace, released)
    assert (project / "dbt_project/models/marts/features/my_features.sql").exists()

    workspace.register(next((released / "downloads/east").iterdir()))
    workspace.build("--select", "+question_labels", "--resource-type", "model")
    assert workspace.query("select count(*) from question_labels where is_deleted").iloc[0, 0] > 0
    assert len(workspace.query("from snapshots")) == 4


def test_an_export_that_format_1_dated_by_its_newest_row_is_undated(released, tmp_path, capsys):
    header = "Id,PostTypeId,CreationDate,Title,Body,Score,ViewCount,OwnerUserId\n"
    exports = {"guessed": "QueryResults.csv", "named": "2015-01-02/QueryResults.csv"}
    for site, name in exports.items():
        (export := tmp_path / "downloads" / site / name).parent.mkdir(parents=True)
        export.write_text(f"{header}1,1,2015-01-02 10:00:00,Why?,<p>So</p>,1,900,7\n")
    workspace = Workspace(tmp_path / "workspace")
    subprocess.run(
        [sys.executable, "-m", "pyscore", "add", tmp_path / "downloads", "-w", workspace.path],
        cwd=released / "code",
        check=True,
    )
    # The files of one site are away during the upgrade.
    away = (tmp_path / "downloads/named").rename(tmp_path / "away")
    dates = "select site, snapshot_date::varchar from raw.loaded_snapshots where earliest_date"
    assert workspace.query(f"{dates} is null").to_numpy().tolist() == [["named", "2015-01-02"]]
    away.rename(tmp_path / "downloads/named")
    capsys.readouterr()
    workspace.add(tmp_path / "downloads/guessed/QueryResults.csv", date="2020-06-01")
    assert "is not the file" not in capsys.readouterr().err
    assert workspace.query(
        "select site, snapshot_date::varchar from snapshots order by all"
    ).to_numpy().tolist() == [["guessed", "2020-06-01"], ["named", "2015-01-02"]]
    assert workspace.pending() == []


def test_a_killed_upgrade_is_finished_from_anywhere(project, released, tmp_path, monkeypatch):
    workspace = Workspace((project / "workspace").rename(tmp_path / "moved"), quiet=True)
    monkeypatch.chdir(tmp_path)
    command = [sys.executable, "-m", "pyscore", "query", "select 1", "-w", workspace.path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as upgrading:
        assert any("Upgrading" in line for line in upgrading.stderr)
        upgrading.kill()
    assert len(workspace.labels()) > 300
    check_is_whole(workspace, released)
