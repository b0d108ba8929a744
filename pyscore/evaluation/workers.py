"""The processes in which folds run. joblib keeps them for five idle minutes."""

import os
from time import monotonic

import joblib

from pyscore.learning.catalog import recipes
from pyscore.warehouse.connection import memory_budget

# Training rows, over all models and folds, from which more processes repay their start-up.
WORTH_STARTING = 25_000
_SECONDS_KEPT = 300
_BYTES_A_PROCESS = 3_000_000_000  # with its share of the parent's, at the most rows
_started_at: list[float] = []


def start() -> None:
    """Have them ready for an evaluation that is to come, however small."""
    joblib.Parallel(_cores(), max_nbytes=None)(joblib.delayed(_load)() for _ in range(_cores()))
    _started_at[:] = [monotonic()]


def count_for(training_rows: int) -> int:
    are_ready = any(monotonic() - time < _SECONDS_KEPT for time in _started_at)
    return _cores() if are_ready or training_rows >= WORTH_STARTING else 1


def _load() -> None:
    recipes()


def _cores() -> int:
    cores = int(os.environ.get("PYSCORE_THREADS") or joblib.cpu_count())
    return max(1, min(cores, memory_budget() // _BYTES_A_PROCESS))
