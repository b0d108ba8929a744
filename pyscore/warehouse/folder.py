"""A workspace's folder: its paths, its lock, and where its progress is told."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pyscore.errors import PyscoreError
from pyscore.formatting.terminal import inert
from pyscore.warehouse import version
from pyscore.warehouse.disk import explaining_full_disk
from pyscore.warehouse.progress import logger

if TYPE_CHECKING:
    from filelock import BaseFileLock

    from pyscore.warehouse.connection import Connection

_SECONDS_TO_OPEN = 2  # dbt lets go of the file for moments while it starts


def locate(path: str | Path | None = None) -> Path:
    return Path(path or os.environ.get("PYSCORE_WORKSPACE") or "workspace").expanduser().resolve()


class Folder:
    def __init__(self, path: Path, *, quiet: bool = False) -> None:
        self.path, self.quiet = path, quiet
        self.dumps = path / "dumps"
        self.models = path / "models"
        self.warehouse = path / "warehouse.duckdb"

    def say(self, message: str) -> None:
        logger.log(logging.DEBUG if self.quiet else logging.INFO, inert(message))

    def connect(self, *, read_only: bool = True) -> Connection:
        from pyscore.warehouse import decisions
        from pyscore.warehouse.connection import connect

        connection = connect(
            self.warehouse, read_only=read_only, say=self.say, is_changing=self.is_wanted
        )
        try:
            (decisions.show_in if read_only else decisions.copy_into)(connection, self.path)
        except BaseException:
            connection.close()
            raise
        return connection

    def stamp(self) -> object:
        """Changes whenever the warehouse is written."""
        found = []
        for file in (self.warehouse, self.warehouse.with_name(f"{self.warehouse.name}.wal")):
            with suppress(FileNotFoundError):
                state = file.stat()
                found.append((state.st_ino, state.st_size, state.st_mtime_ns))
        return found

    def is_wanted(self) -> bool:
        """Whether a command is changing the workspace, or a bare dbt is about to."""
        from filelock import FileLock, Timeout

        from pyscore.warehouse.connection import WANTED

        with suppress(OSError):
            if 0 <= time.time() - (self.path / WANTED).stat().st_mtime < _SECONDS_TO_OPEN:
                return True
        try:
            with (
                FileLock(self.path / ".lock", blocking=False)
                if self.path.is_dir()
                else nullcontext()
            ):
                return False
        except Timeout:
            return True

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Hold the workspace for a change, after any other command's. Calls may nest."""
        from filelock import Timeout

        try:
            self.path.mkdir(parents=True, exist_ok=True)
            self._lock.acquire(timeout=0.2)  # The desk takes it for moments, to see if it is free.
        except Timeout:
            self.say("Waiting for another pyscore command on this workspace to finish.")
            self._lock.acquire()
        except OSError as error:
            raise PyscoreError(
                f"{self.path} cannot be used as a workspace: {error.strerror}. "
                "Name a folder that you can write to with -w."
            ) from None
        try:
            with explaining_full_disk():
                version.record(self.path)
                yield
        finally:
            self._lock.release()

    @cached_property
    def _lock(self) -> BaseFileLock:
        from filelock import FileLock

        return FileLock(self.path / ".lock")
