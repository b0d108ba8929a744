"""Work that several models have in common, done once.

Inside `with sharing() as shared:`, `once` remembers its results. Outside, it only computes.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import joblib
import pandas as pd


@dataclass
class Shared:
    results: dict[str, tuple[Any, float, tuple[Any, ...]]] = field(default_factory=dict)
    seconds_saved: float = 0.0

    def clock(self) -> float:
        """CPU seconds, counting reused work each time, so that every model pays its own way."""
        return time.process_time() + self.seconds_saved


_current: ContextVar[Shared | None] = ContextVar("shared", default=None)


@contextmanager
def sharing() -> Iterator[Shared]:
    shared = Shared()
    token = _current.set(shared)
    try:
        yield shared
    finally:
        _current.reset(token)


def once[Result](compute: Callable[..., Result], *arguments: Any) -> Result:
    """`compute(*arguments)`. The result may have other users, so it must not be changed."""
    shared = _current.get()
    if shared is None:
        return compute(*arguments)
    # Hashing a frame of text would cost more than it saves. Keeping it keeps its id unique.
    described = [id(value) if isinstance(value, pd.DataFrame) else value for value in arguments]
    key = joblib.hash([compute.__module__, compute.__qualname__, described])
    if key in shared.results:
        result, seconds, _ = shared.results[key]
        shared.seconds_saved += seconds
        return result
    start = shared.clock()
    result = compute(*arguments)
    shared.results[key] = (result, shared.clock() - start, arguments)
    return result
