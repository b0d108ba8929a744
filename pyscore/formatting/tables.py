"""Rows as a terminal table, CSV, JSON, Markdown or LaTeX, with users' text kept as text."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, time
from decimal import Decimal
from itertools import chain, islice
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, TextIO

from pyscore.errors import PyscoreError
from pyscore.formatting.terminal import inert

if TYPE_CHECKING:
    import pandas as pd

FORMATS = ("table", "csv", "json", "markdown", "latex")

Rows = Iterable[Sequence[Any]]

_LAYOUTS = {"table": "simple", "markdown": "pipe", "latex": "latex_booktabs"}
_PAGE_ROWS = 1000
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
_MARKUP = re.compile(r"[\\`*\[\]<>|&]|\b_|_\b")


def render(
    table: pd.DataFrame | Sequence[Mapping[str, Any]],
    format: str = "table",
    *,
    digits: int | None = 3,
    width: int | None = None,
) -> str:
    """A data frame, or a list of dicts, as text with no final line break. See `write`."""
    if isinstance(table, Sequence):
        columns = list(dict.fromkeys(name for row in table for name in row))
        rows: Rows = ([row.get(name) for name in columns] for row in table)
    else:
        columns = [str(name) for name in table.columns]
        rows = table.astype(object).where(table.notna(), None).itertuples(index=False, name=None)
    out = io.StringIO()
    write(out, columns, rows, format, digits=digits, width=width)
    return out.getvalue().removesuffix("\n")


def write(
    out: TextIO,
    columns: Sequence[str],
    rows: Rows,
    format: str = "table",
    *,
    digits: int | None = 3,
    width: int | None = None,
) -> None:
    """Write rows as they come.

    CSV and JSON keep every value whole. The formats for reading round to `digits` decimals and cut
    text to `width` characters.
    """
    plain = ([_plain(value) for value in row] for row in rows)
    if format == "csv":
        pieces = _csv(columns, plain)
    elif format == "json":
        pieces = _json(columns, plain)
    elif format in _LAYOUTS:
        pieces = _laid_out(columns, plain, format, digits, width)
    else:
        raise PyscoreError(f"There is no format {format!r}. Choose one of: {', '.join(FORMATS)}.")
    out.writelines(map(inert, pieces) if out.isatty() else pieces)


def _plain(value: Any) -> Any:
    """The value in Python's own types, with None for NaN."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return None if math.isnan(value) else float(value)
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    return _plain(value.tolist()) if hasattr(value, "tolist") else value


def _json_value(value: Any) -> Any:
    if isinstance(value, Decimal):
        return float(value)
    return value.isoformat() if isinstance(value, date | time) else str(value)


def _as_json(value: Any) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False, default=_json_value)
    except ValueError:
        # JSON has no infinite number, so it is written as a string.
        return _as_json(json.loads(json.dumps(value, default=_json_value), parse_constant=str))


def _json(columns: Sequence[str], rows: Rows) -> Iterator[str]:
    keys: list[str] = []
    for name in columns:
        key, repeat = name, 0
        while key in keys or (repeat and key in columns):
            repeat += 1
            key = f"{name}_{repeat}"
        keys.append(key)
    yield "["
    for number, row in enumerate(rows):
        yield (",\n" if number else "\n") + _as_json(dict(zip(keys, row, strict=True)))
    yield "\n]\n"


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        # A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
        return f"'{value}" if _FORMULA.match(value) else value
    if isinstance(value, list | dict):
        return _as_json(value)
    return str(value).lower() if isinstance(value, bool) else value


def _csv(columns: Sequence[str], rows: Rows) -> Iterator[str]:
    # The writer quotes only the line breaks that it ends lines with, so it is left to use both.
    writer = csv.writer(SimpleNamespace(write=lambda line: line.removesuffix("\r\n") + "\n"))
    return (writer.writerow(map(_csv_cell, row)) for row in chain([columns], rows))


def _pages(rows: Rows) -> Iterator[list[Sequence[Any]]]:
    """The rows in lists of bounded length; one empty list if there are none."""
    remaining = iter(rows)
    yield list(islice(remaining, _PAGE_ROWS))
    while page := list(islice(remaining, _PAGE_ROWS)):
        yield page


def _shown(value: Any, digits: int | None) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and digits is not None:
        return f"{value:.{digits}f}"
    if isinstance(value, list):
        return ", ".join(_shown(item, digits) for item in value)
    return inert(re.sub(r"\r\n|[\r\n\t]", " ", str(value)))


def _laid_out(
    columns: Sequence[str], rows: Rows, format: str, digits: int | None, width: int | None
) -> Iterator[str]:
    """Aligned columns. Each page of a long result is a table of its own, so none is held whole."""
    from tabulate import tabulate

    def cell(value: Any) -> str:
        text = _shown(value, digits)
        text = f"{text[: width - 1]}…" if width and len(text) > width else text
        return _MARKUP.sub(r"\\\g<0>", text) if format == "markdown" else text

    for number, page in enumerate(_pages(rows)):
        alignment = [
            "right" if any(type(value) in (int, float, Decimal) for value in column) else "left"
            for column in zip(*page, strict=True)
        ]
        text = tabulate(
            [[cell(value) for value in row] for row in page],
            headers=[cell(name) for name in columns],
            tablefmt=_LAYOUTS[format],
            colalign=alignment or None,
            disable_numparse=bool(page),
        )
        yield ("\n" if number else "") + text + "\n"
