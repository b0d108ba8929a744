"""Runs the `sh`, `python` and `sql` blocks of the README and of docs/. `make docs` runs this.

Each page starts in a new project folder whose `workspace` has been run on the demo site.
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
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if BLOCK.search(page.read_text())
]
# CI itself installs and tests, and a benchmark needs an idle machine.
NOT_HERE = re.compile(r"^(make |pip install |\. \.venv/|python -m benchmarks\.).*\n", re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_block_runs(page, dumps, shared_workspace, tmp_path, monkeypatch):
    demo = shared_workspace("demo-run", Workspace.demo)
    bundle.copy_project(tmp_path)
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
            command = ["bash", "-euo", "pipefail", "-c", NOT_HERE.sub("", code)]
            done = subprocess.run(command, capture_output=True, text=True)
            assert done.returncode == 0, f"{code}\n{done.stderr}"
