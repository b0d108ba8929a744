"""Reading the warehouse only while no one wants to write it, so that no build fails."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from pyscore.errors import WarehouseHeld
from pyscore.warehouse.connection import connect
from pyscore.warehouse.folder import Folder

_SECONDS_BETWEEN_TRIES = 0.1


class Gate:
    def __init__(self, folder: Folder) -> None:
        self._folder, self._lock = folder, Lock()

    @contextmanager
    def entered(self, seconds: float) -> Iterator[None]:
        """One thread at a time, since DuckDB lets a process open a file in one way only."""
        deadline = time.monotonic() + seconds
        while True:
            with self._lock:
                if self._is_free():
                    yield
                    return
            if time.monotonic() >= deadline:
                raise WarehouseHeld("A build has the warehouse. Try again when it has finished.")
            time.sleep(_SECONDS_BETWEEN_TRIES)

    def _is_free(self) -> bool:
        if self._folder.is_wanted():
            return False
        try:
            connect(self._folder.warehouse).close()
        except WarehouseHeld:
            return False
        return True
