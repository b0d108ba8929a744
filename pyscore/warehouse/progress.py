"""The logger `pyscore`, whose messages reach standard error with no set-up."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Timer

logger = logging.getLogger("pyscore")
_SECONDS_OF_SILENCE = 1


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # A program that logs there itself would show each message twice.
        handlers = (*logger.handlers, *logging.root.handlers)
        if not any(getattr(each, "stream", None) is sys.stderr for each in handlers):
            print(self.format(record), file=sys.stderr, flush=True)


logger.addHandler(_StandardError(logging.INFO))
logger.setLevel(logger.level or logging.INFO)


@contextmanager
def when_slow(say: Callable[[str], None], message: str) -> Iterator[None]:
    """Says what is under way only if it takes a while."""
    timer = Timer(_SECONDS_OF_SILENCE, say, [message])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
