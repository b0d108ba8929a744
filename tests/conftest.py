"""Generated sites, real data and built workspaces, shared by every test."""

import gc
import os
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest
from filelock import FileLock
from hypothesis import settings

from pyscore import Workspace
from tests.inprocess import Dbt
from tests.sites import write_sites

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("PYSCORE_TEST_DATA", ROOT.parent / "shared" / "data"))

os.environ.setdefault("PYSCORE_WAIT", "2")
os.environ["DBT_LOG_LEVEL_FILE"] = "info"
# Each core has a test process already. `real` is built with more threads.
os.environ["PYSCORE_THREADS"] = "1"
# dbt makes millions of objects, and the usual threshold has the whole heap searched over and over.
gc.set_threshold(200_000, 50, 50)
BARE_DBT = [
    sys.executable,
    "-c",
    f"import gc; gc.set_threshold{gc.get_threshold()}; from dbt.cli.main import cli; cli()",
]
settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("quick")


def pytest_collection_modifyitems(items):
    """The many quick tests come last, so that the processes end together."""
    items.sort(key=lambda item: item.path.is_relative_to(ROOT / "tests" / "learning"))


@pytest.fixture(scope="session")
def data():
    """The folder of real dumps and exports."""
    if not DATA.is_dir():
        report = pytest.fail if os.environ.get("CI") else pytest.skip
        report(f"real data is not at {DATA}; set PYSCORE_TEST_DATA")
    return DATA


@pytest.fixture(scope="session")
def shared_workspace(tmp_path_factory):
    """`shared_workspace(name, prepare)` runs `prepare(workspace)` once for all test processes."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base
    base = Path(os.environ.get("PYSCORE_TEST_CACHE", base))

    def get(name, prepare):
        workspace = Workspace(base / name, quiet=True)
        with FileLock(base / f"{name}.lock"):
            if not (base / f"{name}.ready").exists():
                shutil.rmtree(workspace.path, ignore_errors=True)
                prepare(workspace)
                (base / f"{name}.ready").touch()
        return workspace

    return get


@pytest.fixture(scope="session")
def parsed_dbt(tmp_path_factory):
    return Dbt(tmp_path_factory.mktemp("dbt"))


@pytest.fixture(scope="module")
def quick_dbt(parsed_dbt):
    """For the rest of the module, dbt runs in the test process."""
    with parsed_dbt.in_process():
        yield


@pytest.fixture(scope="session")
def real(data, shared_workspace):
    """Every real dump and export, built, with no model. Read it; change only a copy."""

    def prepare(workspace):
        workspace.register(data / "dumps", *sorted((data / "exports").iterdir()))
        with mock.patch.dict(os.environ, PYSCORE_THREADS="4"):
            workspace.build()

    return shared_workspace("real", prepare)


@pytest.fixture(scope="session")
def beer(data, shared_workspace):
    """The eight beer snapshots, built, with no model. Read it; change only a copy."""

    def prepare(workspace):
        workspace.register(data / "dumps" / "beer")
        workspace.build()

    return shared_workspace("beer", prepare)


@pytest.fixture(scope="session")
def dumps(shared_workspace):
    """The folder of generated sites, which `tests/sites.py` lists. Change nothing in it."""
    return shared_workspace("sites", lambda holder: write_sites(holder.path)).path


@pytest.fixture(scope="session")
def all_sites(dumps, shared_workspace):
    """Every generated site, built, with no model. Read it; change only a copy."""

    def prepare(workspace):
        workspace.register(dumps)
        workspace.build()

    return shared_workspace("all-sites", prepare)


@pytest.fixture(scope="session")
def north(dumps, shared_workspace):
    """One generated site's six snapshots, built, with no model. Read it; change only a copy."""

    def prepare(workspace):
        workspace.register(dumps / "north")
        workspace.build()

    return shared_workspace("north", prepare)


@pytest.fixture(scope="session")
def trained(north, shared_workspace):
    """`north` with the default model trained, evaluated and its predictions written."""

    def prepare(workspace):
        shutil.copytree(north.path, workspace.path, symlinks=True)
        workspace.train()
        workspace.predict()
        workspace.evaluate()

    return shared_workspace("north-trained", prepare)


@pytest.fixture(scope="session")
def source_of(request, dumps):
    """`source_of(site)` is a workspace that holds a generated or real site, and its folder."""

    def find(site):
        if (dumps / site).is_dir():
            return request.getfixturevalue("all_sites"), dumps / site
        return request.getfixturevalue("real"), request.getfixturevalue("data") / "dumps" / site

    return find


@pytest.fixture
def copy_of(tmp_path):
    """A private copy of a shared workspace."""

    def copy(workspace):
        return Workspace(
            shutil.copytree(workspace.path, tmp_path / "copy", symlinks=True), quiet=True
        )

    return copy


@pytest.fixture(scope="session")
def pyscore_cli():
    """Runs the command line in a process of its own."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "pyscore", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    return run


@pytest.fixture(scope="session")
def browser():
    """Chromium, driven by Playwright."""
    from playwright.sync_api import sync_playwright

    program = os.environ.get("PYSCORE_TEST_CHROMIUM") or shutil.which("chromium")
    if not program:
        report = pytest.fail if os.environ.get("CI") else pytest.skip
        report("Chromium is not on PATH; install it, or set PYSCORE_TEST_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
