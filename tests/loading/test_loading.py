"""Loading as users meet it: real processes, real dbt, and things going wrong around them."""

import json
import os
import resource
import signal
import subprocess
import sys
from functools import partial

import duckdb
import py7zr
import pytest

from pyscore import Workspace
from pyscore.bundle import BUNDLE
from pyscore.errors import PyscoreError
from pyscore.warehouse.building import project
from tests.conftest import BARE_DBT
from tests.sites import LATEST, post_count

AWKWARD = 'it\'s {{ my }} "café" [1]'


def sites(workspace):
    with workspace.connect() as connection:
        return dict(connection.execute("select site, count(*) from posts group by 1").fetchall())


@pytest.fixture(scope="module")
def small(dumps, shared_workspace):
    return shared_workspace("thin", lambda workspace: workspace.add(dumps / "thin"))


@pytest.fixture
def bare_dbt(tmp_path):
    target = tmp_path / "target"

    def run(workspace, selector="raw_snapshots"):
        return subprocess.run(
            [*BARE_DBT, "build", "--select", selector],
            cwd=BUNDLE,
            env=os.environ
            | {"PYSCORE_WORKSPACE": str(workspace.path)}
            | {"DBT_TARGET_PATH": str(target), "DBT_LOG_PATH": str(tmp_path / "logs")},
            capture_output=True,
            text=True,
            check=False,
        )

    return run


def test_bare_dbt_builds_the_demo_then_a_dump_put_there_by_hand(dumps, tmp_path, bare_dbt):
    workspace = Workspace(tmp_path / "new")
    assert "synthetic demo site" in bare_dbt(workspace, "tag:loading").stdout
    assert list(sites(workspace)) == ["demo"]

    with py7zr.SevenZipFile(workspace.dumps_path / "tiny.stackexchange.com.7z", "w") as archive:
        for path in (dumps / "tiny" / LATEST).iterdir():
            archive.write(path, path.name)
    assert bare_dbt(workspace).returncode == 0
    assert sites(workspace) == {"tiny": post_count(dumps / "tiny")}
    assert workspace.pending() == []


def test_bare_dbt_refuses_a_cut_file_and_a_warehouse_held_open(dumps, small, copy_of, bare_dbt):
    workspace = copy_of(small)
    cut = workspace.dumps_path / "thin/2025-01-01/Posts.xml"
    cut.parent.mkdir()
    cut.write_bytes((dumps / "thin" / LATEST / "Posts.xml").read_bytes()[:-100])
    refused = bare_dbt(workspace)
    assert refused.returncode != 0
    assert (
        f"thin/2025-01-01/Posts.xml is cut short at row {post_count(dumps / 'thin')}"
        in refused.stdout
    )

    with duckdb.connect(workspace.warehouse_path, read_only=True):
        held = bare_dbt(workspace)
    assert held.returncode != 0
    assert "held open" in held.stdout
    assert "Traceback" not in refused.stdout + held.stdout + held.stderr
    assert sites(workspace) == {"thin": post_count(dumps / "thin")}


def test_moved_workspace_takes_more_and_parses_nothing_again(
    dumps, small, copy_of, tmp_path, pyscore_cli
):
    moved = Workspace(copy_of(small).path.rename(tmp_path / AWKWARD))
    added = pyscore_cli("add", dumps / "tiny", "--site", AWKWARD, "-w", moved.path)
    assert (added.returncode, added.stdout) == (0, "")
    assert f"Loading {AWKWARD}/{LATEST} (1 of 1)" in added.stderr
    assert sites(moved) == {"thin": post_count(dumps / "thin"), AWKWARD: post_count(dumps / "tiny")}


def test_build_with_nothing_new_builds_nothing(north, copy_of, pyscore_cli):
    built = pyscore_cli("build", "-w", copy_of(north).path)
    assert built.stderr.splitlines()[-1] == "Tables and views: 0 built."


def test_warehouse_held_open_is_refused_and_nothing_changes(dumps, small, copy_of, pyscore_cli):
    workspace = copy_of(small)
    with duckdb.connect(workspace.warehouse_path, read_only=True):
        for command in (["add", dumps / "tiny"], ["remove", "thin"]):
            refused = pyscore_cli(*command, "-w", workspace.path)
            assert refused.returncode == 1
            assert "held open" in refused.stderr
    assert [site.name for site in workspace.dumps_path.iterdir()] == ["thin"]


def test_workspace_of_a_newer_release_is_refused(dumps, small, copy_of):
    workspace = copy_of(small)
    recorded = workspace.path / "workspace.json"
    assert json.loads(recorded.read_text()) == {"format_version": 2}
    recorded.write_text('{"format_version": 3}')
    for call in (workspace.connect, workspace.build, lambda: workspace.register(dumps / "south")):
        with pytest.raises(PyscoreError, match="newer release"):
            call()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_stopped_command_loses_nothing_and_the_next_one_mends_it(dumps, small, copy_of, stop):
    workspace = copy_of(small)
    command = [sys.executable, "-m", "pyscore", "add", dumps / "north", "-w", workspace.path]
    # A test run that was started in the background passes on an ignored SIGINT.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as adding:
        assert any("(3 of 6)" in line for line in adding.stderr)
        adding.send_signal(stop)
        assert "Traceback" not in adding.stderr.read()
    workspace.connect(read_only=False).close()  # dbt has ended with its parent.
    assert sites(workspace) == {"thin": post_count(dumps / "thin")}

    workspace.add(dumps / "tiny")
    assert sites(workspace) == {
        "thin": post_count(dumps / "thin"),
        "tiny": post_count(dumps / "tiny"),
    }
    assert sorted(site.name for site in workspace.dumps_path.iterdir()) == ["thin", "tiny"]


def test_full_disk_is_said_plainly_and_loses_nothing(dumps, small, copy_of, pyscore_cli):
    workspace = copy_of(small)
    room = workspace.warehouse_path.stat().st_size + 1_000_000
    full = pyscore_cli(
        *("add", dumps / "north", dumps / "once", "-w", workspace.path),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert full.returncode == 1
    assert "The disk is full" in full.stderr
    assert sites(workspace) == {"thin": post_count(dumps / "thin")}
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
