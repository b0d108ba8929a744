"""Text for terminals."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def inert(text: str) -> str:
    """`text` without the control characters that a terminal would act on."""
    return _CONTROLS.sub("\ufffd", text)


@contextmanager
def unicode_stdout() -> Iterator[None]:
    """Lets standard output take any text, and flushes it at the end.

    A file or pipe gets UTF-8 whatever the locale. A terminal gets escapes for what it cannot show.
    """
    out = sys.stdout
    if not isinstance(out, io.TextIOWrapper):  # as in a notebook
        yield
        return
    encoding, errors = out.encoding, out.errors
    if out.isatty():
        out.reconfigure(errors="backslashreplace")
    else:
        out.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        yield
    finally:
        out.reconfigure(encoding=encoding, errors=errors)
