"""A full disk, and a standard output that is not UTF-8."""

import io
import json
import os
import resource
import subprocess
import sys
from functools import partial

import pytest

from pyscore import PyscoreError

TEXT = "é 日本"
QUERY = f"select '{TEXT}' as t"


def with_room(size):
    return partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize(
    "command", [["predict"], ["evaluate", "--model", "flag-all"], ["forget", "stacked"]]
)
def test_full_disk_is_said_plainly_and_keeps_the_predictions(
    trained, copy_of, pyscore_cli, command
):
    workspace = copy_of(trained)
    full = pyscore_cli(*command, "-w", workspace.path, preexec_fn=with_room(200))
    assert full.returncode == 1
    assert "Error: The disk is full" in full.stderr
    assert "Traceback" not in full.stderr
    sql = "from predictions order by all"
    assert workspace.query(sql).equals(trained.query(sql))


@pytest.mark.parametrize("rows", [100, 100_000])
def test_full_disk_under_standard_output_is_said_once(north, tmp_path, monkeypatch, rows):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    command = [sys.executable, "-m", "pyscore", "query", f"from range({rows})", "-w", north.path]
    with (tmp_path / "out").open("w") as out:
        full = subprocess.run(
            command, stdout=out, stderr=subprocess.PIPE, text=True, preexec_fn=with_room(200)
        )
    assert full.returncode == 1
    assert full.stderr.startswith("Error: The disk is full")
    assert full.stderr.count("File too large") == 1


@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
def test_full_disk_is_a_pyscore_error_in_python(north, tmp_path, name):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(PyscoreError, match="The disk is full"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (200, limits[1]))
        try:
            north.export("from range(100_000)", tmp_path / name)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list(tmp_path.iterdir())


def test_error_that_quotes_such_words_is_no_full_disk(north):
    with pytest.raises(PyscoreError, match="Could not convert"):
        north.query("select cast('No space left on device' as int)")


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "ascii:replace"])
def test_piped_output_is_utf8_in_any_locale(north, pyscore_cli, encoding):
    options = {"env": os.environ | {"PYTHONIOENCODING": encoding}, "encoding": "utf-8"}
    query = partial(pyscore_cli, "query", QUERY, "-w", north.path, **options)
    assert query("--format", "csv").stdout == f"t\n{TEXT}\n"
    assert json.loads(query("--format", "json").stdout) == [{"t": TEXT}]
    assert TEXT in query().stdout


@pytest.mark.parametrize(
    ("is_terminal", "expected"), [(False, TEXT.encode()), (True, b"\xe9 \\u65e5\\u672c")]
)
def test_export_leaves_the_callers_encoding_as_it_was(north, monkeypatch, is_terminal, expected):
    written = io.BytesIO()
    written.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(written, "latin-1"))
    north.export(QUERY, format="csv")
    assert written.getvalue() == b"t\n" + expected + b"\n"
    assert sys.stdout.encoding == "latin-1"
