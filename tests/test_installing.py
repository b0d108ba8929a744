"""Which Python `make` and pip accept. The interpreters are stand-ins, and nothing is installed."""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.specifiers import SpecifierSet

ROOT = Path(__file__).resolve().parent.parent
WORKS = {"3.13": False, "3.14": True, "3.15": False}


@pytest.fixture
def plan(tmp_path):
    """What `make setup` would run, given the version of each interpreter by its path."""
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)

    def run(interpreters, *options):
        for name, version in interpreters.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            pretence = f"import sys; sys.version_info = ({version.replace('.', ', ')}, 1)"
            path.write_text(f'#!/bin/sh\nexec "{sys.executable}" -c "{pretence}; $2"\n')
            path.chmod(0o755)
        command = [shutil.which("make"), "--dry-run", "setup", *options]
        environment = {"PATH": str(tmp_path)}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    return run


@pytest.mark.parametrize("version", WORKS)
def test_make_and_pip_accept_the_versions_that_work(plan, version):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert (f"{version}.1" in SpecifierSet(project["requires-python"])) == WORKS[version]
    assert (plan({"python3": version}).returncode == 0) == WORKS[version]


def test_make_passes_over_a_python_that_is_too_new(plan):
    assert plan({"python3": "3.15", "python3.14": "3.14"}).stdout.startswith("python3.14 -m venv")


def test_make_says_what_to_install_if_the_named_python_does_not_work(plan):
    refused = plan({"python3": "3.14", "mine": "3.15"}, "PYTHON=mine")
    assert "needs Python 3.14" in refused.stderr
    assert not refused.stdout


@pytest.mark.parametrize("version", WORKS)
def test_environment_is_made_anew_only_if_its_python_does_not_work(plan, version):
    planned = plan({"python3": "3.14", ".venv/bin/python": version}).stdout
    assert ("--clear" in planned) != WORKS[version]
