"""What is left of the day's calls, remembered between commands."""

import math
import time
from hashlib import sha256
from pathlib import Path

from pyscore.api import notes

_DAY = 86_400
_WITHOUT_KEY, _WITH_KEY = 300, 10_000


class Quota:
    def __init__(self, file: Path, url: str, *, has_key: bool) -> None:
        self._file, self._full = file, _WITH_KEY if has_key else _WITHOUT_KEY
        self._address = sha256(url.encode(errors="replace")).hexdigest()[:12]

    def remaining(self) -> int:
        return notes.read(self._file).get(self._name(), self._full)

    def note(self, remaining: int) -> None:
        notes.write(self._file, {self._name(): max(remaining, 0)})

    def share(self, every: float, spent: int = 0) -> int:
        """The calls of one round, which has made `spent` of them, if rounds go on till midnight."""
        rounds = math.ceil((_DAY - time.time() % _DAY) / every)
        return max((self.remaining() + spent) // rounds, 1)

    def _name(self) -> str:
        return f"day {time.time() // _DAY:.0f}, of {self._full} at {self._address}"
