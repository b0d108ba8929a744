"""What every part of a workspace shares: its folders, its lock and its messages."""

import os
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from pyscore.warehouse import version
from pyscore.warehouse.folder import Folder

if TYPE_CHECKING:
    from pyscore.warehouse.connection import Connection


class WorkspaceBase:
    def __init__(self, path: str | Path | None = None, *, quiet: bool = False) -> None:
        """Open the workspace at `path`, else at $PYSCORE_WORKSPACE, else at ./workspace.

        Progress goes to standard error unless `quiet` is set.
        """
        chosen = path or os.environ.get("PYSCORE_WORKSPACE") or "workspace"
        self.path = Path(chosen).expanduser().resolve()
        self.quiet = quiet
        self._own_folder = Folder(self.path, quiet=quiet)
        self._is_upgrading = False
        self.dumps_path = self._own_folder.dumps
        self.models_path = self._own_folder.models
        self.warehouse_path = self._own_folder.warehouse

    def __repr__(self) -> str:
        return f"Workspace({str(self.path)!r})"

    def connect(self, *, read_only: bool = True) -> "Connection":
        """A DuckDB connection to the warehouse. Close it before anything writes there."""
        return self._folder.connect(read_only=read_only)

    @property
    def _folder(self) -> Folder:
        if not self._is_upgrading and version.may_need_upgrade(self.path):
            from pyscore.loading.upgrade import upgrade_tables

            with self._own_folder.changing():
                if version.may_need_upgrade(self.path):
                    self._is_upgrading = True
                    try:
                        upgrade_tables(self._own_folder)
                        self._renew_models()
                    finally:
                        self._is_upgrading = False
                    version.record_upgraded(self.path)
        return self._own_folder

    def _renew_models(self) -> None:
        """Train again the saved models that no longer load."""

    def _say(self, message: str) -> None:
        self._own_folder.say(message)

    def _changing(self) -> AbstractContextManager[None]:
        return self._folder.changing()
