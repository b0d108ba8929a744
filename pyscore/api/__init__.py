"""The Stack Exchange API: asking it for questions, and loading its replies."""

import re

from pyscore.errors import PyscoreError

NEWEST = 300  # questions fetched, unless a limit is given
RECHECKED = 2_500

_UNITS = {"": 1, "s": 1, "m": 60, "h": 3_600, "d": 86_400}


def seconds_of(every: str | float) -> float:
    """An interval such as "90s", "10m" or "2h", or a number of seconds, in seconds."""
    found = re.fullmatch(r"(\d{1,9}(?:\.\d*)?|\.\d+) ?([smhd]?)", str(every).strip().lower())
    if not found or not float(found[1]):
        raise PyscoreError(f"{every!r} is not an interval. Give one such as 90s, 10m or 2h.")
    return float(found[1]) * _UNITS[found[2]]
