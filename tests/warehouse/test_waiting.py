"""A reader waits for a pyscore command that has the warehouse, and for no other program."""

import subprocess
import sys

import pytest

from pyscore import PyscoreError

WRITER = """
import sys, time, contextlib, duckdb, filelock
with filelock.FileLock(".lock") if sys.argv[1] == "command" else contextlib.nullcontext():
    with duckdb.connect("warehouse.duckdb"):
        print(flush=True)
        time.sleep(1)
"""


@pytest.mark.parametrize("holder", ["command", "notebook"])
def test_a_reader_waits_only_for_a_command(holder, north, copy_of, monkeypatch):
    monkeypatch.setenv("PYSCORE_WAIT", "30")
    workspace = copy_of(north)
    command = [sys.executable, "-c", WRITER, holder]
    with subprocess.Popen(command, cwd=workspace.path, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        if holder == "command":
            workspace.connect().close()
        else:
            with pytest.raises(PyscoreError, match="held open"):
                workspace.connect()
