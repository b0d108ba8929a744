"""Tags and times as people write them, read by the SQL that reads them in a dump."""

from datetime import datetime
from functools import cache
from threading import Lock
from typing import Any

import duckdb
from jinja2 import Template

from pyscore.bundle import BUNDLE
from pyscore.warehouse.connection import Connection

# An HTTP date has a weekday and GMT, and `time.time()` a fraction. No other zone's abbreviation
# has one meaning.
_TIMES = r"""
select case
    when regexp_matches(text, ' [A-Z]{3,}$') then []
    when not is_blank(text)
        then list_distinct([any_time(text, 'day first'), any_time(text, 'month first')])
end
from (
    select regexp_replace(trim(unnest(?)), '^\w{3}, | (GMT|UTC)$|^(\d{10})\.\d+$', '\2', 'g') text
)
"""
_lock = Lock()


def tags(texts: list[str]) -> list[list[str] | None]:
    return _read(f"select {_macros().typed('text', 'varchar[]')} from unnest(?) t(text)", texts)


def times(texts: list[str]) -> list[list[datetime] | None]:
    """Every reading of each text, whichever of day and month comes first. None for a blank."""
    return _read(_TIMES, texts) if any(texts) else [None] * len(texts)


def _read(query: str, texts: list[str]) -> list[Any]:
    with _lock:
        return [value for (value,) in _connection().execute(query, [texts]).fetchall()]


@cache
def _macros() -> Any:
    return Template((BUNDLE / "dbt_project/macros/ingest/typing.sql").read_text("utf-8")).module


@cache
def _connection() -> Connection:
    statements = f"set timezone = 'UTC'; {_macros().define_careful_typing()}"
    return duckdb.connect(config={"threads": 1}).execute(statements)
