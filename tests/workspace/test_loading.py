"""Loading as users meet it: real processes, real dbt, and things going wrong around them."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
from functools import partial

import duckdb
import pytest

from pyscore import Workspace
from pyscore.bundle import BUNDLE
from pyscore.errors import PyscoreError
from pyscore.warehouse.building import project

AWKWARD = 'it\'s {{ my }} "café" [1]'


def sites(workspace):
    with workspace.connect() as connection:
        return dict(connection.execute("select site, count(*) from posts group by 1").fetchall())


@pytest.fixture(scope="module")
def small(data, shared_workspace):
    return shared_workspace("genai", lambda workspace: workspace.add(data / "dumps" / "genai"))


@pytest.fixture
def bare_dbt(small, tmp_path):
    target = shutil.copytree(small.path / "target", tmp_path / "target")

    def run(workspace):
        return subprocess.run(
            [sys.executable, "-m", "dbt.cli.main", "build", "--select", "tag:loading"],
            cwd=BUNDLE,
            env=os.environ
            | {"PYSCORE_WORKSPACE": str(workspace.path)}
            | {"DBT_TARGET_PATH": str(target), "DBT_LOG_PATH": str(tmp_path / "logs")},
            capture_output=True,
            text=True,
            check=False,
        )

    return run


def test_bare_dbt_builds_the_demo_then_a_dump_put_there_by_hand(data, tmp_path, bare_dbt):
    workspace = Workspace(tmp_path / "new")
    assert "synthetic demo site" in bare_dbt(workspace).stdout
    assert list(sites(workspace)) == ["demo"]

    shutil.copy(data / "dumps/iot/2017-03-13/iot.stackexchange.com.7z", workspace.dumps_path)
    assert bare_dbt(workspace).returncode == 0
    assert sites(workspace) == {"iot": 1140}
    assert workspace.pending() == []


def test_bare_dbt_refuses_a_cut_file_and_a_warehouse_held_open(data, small, copy_of, bare_dbt):
    workspace = copy_of(small)
    cut = workspace.dumps_path / "genai/2024-01-01/Posts.xml"
    cut.parent.mkdir()
    cut.write_bytes((data / "dumps/genai/2023-12-02/Posts.xml").read_bytes()[:-100])
    refused = bare_dbt(workspace)
    assert refused.returncode != 0
    assert "genai/2024-01-01/Posts.xml is cut short at row 474" in refused.stdout

    with duckdb.connect(workspace.warehouse_path, read_only=True):
        held = bare_dbt(workspace)
    assert held.returncode != 0
    assert "held open" in held.stdout
    assert "Traceback" not in refused.stdout + held.stdout + held.stderr
    assert sites(workspace) == {"genai": 474}


def test_moved_workspace_takes_more_and_parses_nothing_again(
    data, small, copy_of, tmp_path, pyscore_cli
):
    moved = Workspace(copy_of(small).path.rename(tmp_path / AWKWARD))
    added = pyscore_cli("add", data / "dumps/arabic", "--site", AWKWARD, "-w", moved.path)
    assert (added.returncode, added.stdout) == (0, "")
    assert f"Loading {AWKWARD}/2018-03-07 (1 of 1)" in added.stderr
    assert sites(moved) == {"genai": 474, AWKWARD: 348}


def test_build_with_nothing_new_builds_nothing(small, copy_of, pyscore_cli):
    built = pyscore_cli("build", "--select", "tag:loading", "-w", copy_of(small).path)
    assert built.stderr.splitlines()[-1] == "Tables and views: 0 built."


def test_warehouse_held_open_is_refused_and_nothing_changes(data, small, copy_of, pyscore_cli):
    workspace = copy_of(small)
    with duckdb.connect(workspace.warehouse_path, read_only=True):
        for command in (["add", data / "dumps/arabic"], ["remove", "genai"]):
            refused = pyscore_cli(*command, "-w", workspace.path)
            assert refused.returncode == 1
            assert "held open" in refused.stderr
    assert [site.name for site in workspace.dumps_path.iterdir()] == ["genai"]


def test_workspace_of_a_newer_release_is_refused(data, small, copy_of):
    workspace = copy_of(small)
    recorded = workspace.path / "workspace.json"
    assert json.loads(recorded.read_text()) == {"format_version": 2}
    recorded.write_text('{"format_version": 3}')
    for call in (workspace.connect, workspace.build, lambda: workspace.register(data / "dumps/ai")):
        with pytest.raises(PyscoreError, match="newer release"):
            call()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_stopped_command_loses_nothing_and_the_next_one_mends_it(data, small, copy_of, stop):
    workspace = copy_of(small)
    command = [sys.executable, "-m", "pyscore", "add", data / "dumps/beer", "-w", workspace.path]
    # A test run that was started in the background passes on an ignored SIGINT.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as adding:
        assert any("(3 of 8)" in line for line in adding.stderr)
        adding.send_signal(stop)
        assert "Traceback" not in adding.stderr.read()
    workspace.connect(read_only=False).close()  # dbt has ended with its parent.
    assert sites(workspace) == {"genai": 474}

    workspace.add(data / "dumps/arabic")
    assert sites(workspace) == {"genai": 474, "arabic": 348}
    assert sorted(site.name for site in workspace.dumps_path.iterdir()) == ["arabic", "genai"]


def test_full_disk_is_said_plainly_and_loses_nothing(data, small, copy_of, pyscore_cli):
    workspace = copy_of(small)
    room = workspace.warehouse_path.stat().st_size + 3_000_000
    full = pyscore_cli(
        *("add", data / "dumps/beer", "-w", workspace.path),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert full.returncode == 1
    assert "The disk is full" in full.stderr
    assert sites(workspace) == {"genai": 474}
    assert workspace.pending() == []


def test_dbt_project_is_the_chosen_one_else_the_current_else_the_bundled(tmp_path, monkeypatch):
    def project_folder():
        return project.choose(None, tmp_path / "workspace", print).folder

    monkeypatch.delenv("PYSCORE_PROJECT", raising=False)
    monkeypatch.chdir(tmp_path)
    for name in ("dbt_project.yml", "profiles.yml"):
        (tmp_path / name).touch()
    assert project_folder() == BUNDLE  # Some other dbt project is not pyscore's.
    (tmp_path / "dbt_project/macros/ingest").mkdir(parents=True)
    assert project_folder() == tmp_path
    monkeypatch.setenv("PYSCORE_PROJECT", str(BUNDLE))
    assert project_folder() == BUNDLE
    monkeypatch.setenv("PYSCORE_PROJECT", str(tmp_path / "dbt_project"))
    with pytest.raises(PyscoreError, match="holds no pyscore dbt project"):
        project_folder()
