"""What Windows does otherwise, with its errors raised here."""

from pathlib import Path

import duckdb
import pytest

from pyscore import PyscoreError, Workspace

HELD = (
    'IO Error: Cannot open file "w.duckdb": The process cannot access the file because it is '
    "being used by another process.\n\nFile is already open in \npython.exe (PID 4312)"
)


def test_a_held_warehouse_is_not_called_damaged(north, monkeypatch):
    def refuse(*_, **__):
        raise duckdb.IOException(HELD)

    monkeypatch.setattr(duckdb, "connect", refuse)
    with pytest.raises(PyscoreError, match=r"held open by python\.exe \(PID 4312\)"):
        north.connect()


def test_files_are_linked_without_the_privilege_for_symbolic_links(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError("A required privilege is not held by the client")

    monkeypatch.setattr(Path, "symlink_to", refuse)
    (file := tmp_path / "Posts.xml").write_text("<posts />")
    workspace = Workspace(tmp_path / "w")
    workspace.register(file, site="a", date="2020-01-01")
    assert (workspace.dumps_path / "a/2020-01-01/Posts.xml").samefile(file)
