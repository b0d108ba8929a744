"""The logger `pyscore`, whose messages reach standard error with no set-up."""

import logging
import sys

logger = logging.getLogger("pyscore")


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # A program that logs there itself would show each message twice.
        handlers = (*logger.handlers, *logging.root.handlers)
        if not any(getattr(each, "stream", None) is sys.stderr for each in handlers):
            print(self.format(record), file=sys.stderr, flush=True)


logger.addHandler(_StandardError(logging.INFO))
logger.setLevel(logger.level or logging.INFO)
