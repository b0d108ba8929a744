"""Runs the `sh`, `python` and `sql` blocks of the README and of docs/. `make docs` runs this.

Each page starts in a new project folder. A tutorial finds it as in a fresh clone; for any other
page, its `workspace` has been run on the demo site. A block starts where the last one's `cd` ended.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pyscore import Workspace, bundle

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(sh|python|sql)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)")
MANUAL = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [page for page in MANUAL if BLOCK.search(page.read_text())]
# CI itself installs and tests, and a benchmark needs an idle machine.
NOT_HERE = re.compile(r"^(make |pip install |\. \.venv/|python -m benchmarks\.).*\n", re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_block_runs(page, dumps, shared_workspace, tmp_path, monkeypatch):
    bundle.copy_project(tmp_path)
    if not page.read_text().startswith("# Tutorial"):
        demo = shared_workspace("demo-run", Workspace.demo)
        shutil.copytree(demo.path, tmp_path / "workspace", symlinks=True)
    (tmp_path / "DUMPS").symlink_to(dumps / "south")
    (tmp_path / "OTHER_DUMPS").symlink_to(dumps / "once")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYSCORE_WORKSPACE", raising=False)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    names = {"__name__": "__main__"}

    for language, code in BLOCK.findall(page.read_text()):
        if language == "python":
            exec(code, names)
        elif language == "sql":
            with Workspace().connect() as connection:
                assert connection.sql(code).fetchall(), code
        else:
            script = NOT_HERE.sub("", code) + "echo; pwd"
            command = ["bash", "-euo", "pipefail", "-c", script]
            done = subprocess.run(command, capture_output=True, text=True)
            assert done.returncode == 0, f"{code}\n{done.stdout}\n{done.stderr}"
            monkeypatch.chdir(done.stdout.splitlines()[-1])


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in LINK.findall(page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
            assert anchor in anchors, f"{path}#{anchor}"
