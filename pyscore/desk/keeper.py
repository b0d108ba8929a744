"""The desk's work in the background: keeping the shelf fresh, and fetching."""

import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Lock, Thread

from pyscore.desk import stocking
from pyscore.desk.gate import Gate
from pyscore.desk.shelf import Shelf
from pyscore.errors import WarehouseHeld
from pyscore.warehouse import decisions
from pyscore.warehouse.folder import Folder

SECONDS_BETWEEN_LOOKS = 0.5


class Keeper:
    def __init__(self, folder: Folder, shelf: Shelf, gate: Gate) -> None:
        self._folder, self._shelf, self._gate = folder, shelf, gate
        self.failures: dict[str, str] = {}  # by job, until it next succeeds
        self.fetched_at: dict[str, str] = {}  # by site
        self._stamp: object = None
        self._stocking, self._stopped = Lock(), Event()
        self._round: subprocess.Popen[str] | None = None

    def start(self, sites: Sequence[str], every: float | None) -> None:
        Thread(target=self._watch, daemon=True).start()
        if every:
            Thread(target=self._fetch, args=(sites, every), daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()
        if self._round:
            self._round.terminate()  # Every step of a round is a transaction.

    def restock(self, seconds: float = 0) -> None:
        """If the warehouse has changed, and is free within so many seconds."""
        with self._stocking:
            if self._folder.stamp() == self._stamp or (not seconds and self._folder.is_wanted()):
                return
            with TemporaryDirectory(prefix=".stocking-", dir=self._folder.path) as draft:
                held, known = stocking.held(self._shelf), self._shelf.sites()
                with self._gate.entered(seconds):
                    self._stamp = self._folder.stamp()
                    delivery = stocking.take(self._folder, held, known, Path(draft))
                stocking.put(self._shelf, delivery)
            self.failures.pop("queue", None)

    def _watch(self) -> None:
        while not self._stopped.wait(SECONDS_BETWEEN_LOOKS):
            try:
                self.restock()
            except WarehouseHeld:
                self._stamp = None
            except Exception as error:  # The pages go on, and say so.
                self._fail("queue", f"The queue could not be renewed: {error}")
                self._stopped.wait(10)
                self._stamp = None

    def _fetch(self, sites: Sequence[str], every: float) -> None:
        """Each round is a process of its own, which neither slows the pages nor can end them."""
        while not self._stopped.is_set():
            next_at = time.monotonic() + every
            for site in (site for site in sites if not self._stopped.is_set()):
                # The sites share the quota.
                share = f"{every / len(sites):g}s"
                words = ["fetch", "--round", share, "-w", str(self._folder.path), "--", site]
                self._round = subprocess.Popen(
                    [sys.executable, "-P", "-m", "pyscore", *words],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.PIPE,
                    encoding="utf-8",
                    errors="replace",
                )
                said = self._round.communicate()[1]
                if not self._round.returncode:
                    self.failures.pop(site, None)
                    self.fetched_at[site] = decisions.now()[:16]
                elif not self._stopped.is_set():
                    cause = said.rpartition("Error: ")[2].strip()[-600:] or "It was ended."
                    when = decisions.now()[:16]
                    self._fail(
                        site,
                        f"The fetch of {site} at {when} UTC failed, and will be tried again. "
                        + cause,
                    )
            self._stopped.wait(max(next_at - time.monotonic(), 0))

    def _fail(self, job: str, message: str) -> None:
        self.failures[job] = message
        self._folder.say(message)
