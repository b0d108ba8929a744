"""The functions that take a date part or a format."""

import re

from pyscore.tsql.values import (
    DATETIME,
    DATETIME2,
    INT,
    NUMBERS,
    TEXT,
    TIMES,
    Untranslatable,
    Value,
    convert,
)
from pyscore.warehouse.quoting import literal

_SPELLINGS = {
    "year": "yy yyyy",
    "quarter": "qq q",
    "month": "mm m",
    "dayofyear": "dy y",
    "day": "dd d",
    "week": "wk ww",
    "iso_week": "isowk isoww",
    "weekday": "dw w",
    "hour": "hh",
    "minute": "mi n",
    "second": "ss s",
    "millisecond": "ms",
    "microsecond": "mcs",
}
_UNITS = {"dayofyear": "day", "weekday": "day", "iso_week": "week"}
# Weeks start on Sunday, and the first is the one that holds 1 January.
_NUMBERED = {
    "week": "((dayofyear({0}) + dayofweek(date_trunc('year', {0})) - 1) // 7 + 1)",
    "iso_week": "week({0})",
    "weekday": "(dayofweek({0}) + 1)",
    "millisecond": "(millisecond({0}) % 1000)",
    "microsecond": "(microsecond({0}) % 1000000)",
}
_NAMED = {"month": "monthname", "weekday": "dayname"}


def part_named(spelling: str) -> str:
    for part, short in _SPELLINGS.items():
        if spelling.lower() in (part, *short.split()):
            return part
    raise Untranslatable(f"The date part `{spelling}`")


def _like(original: Value, sql: str) -> Value:
    moment = Value(sql, DATETIME2 if original.kind == "datetime2" else DATETIME)
    return convert(moment, original.type) if original.kind in TIMES else moment


def _start(part: str, moment: Value) -> str:
    sql = convert(moment, DATETIME2).sql
    if part == "week":
        return f"(date_trunc('week', {sql} + interval 1 day) - interval 1 day)"
    return f"date_trunc('{_UNITS.get(part, part)}', {sql})"


def dateadd(part: str, count: Value, moment: Value) -> Value:
    step = f"to_{_UNITS.get(part, part)}s(cast({convert(count, INT).sql} as integer))"
    # DATEADD reads text as a datetime, where the other functions read it as a datetime2.
    is_rounded = moment.kind not in ("time", "datetime2")
    sql = f"({convert(moment, DATETIME if is_rounded else DATETIME2).sql} + {step})"
    is_fraction = part in ("millisecond", "microsecond")
    return _like(moment, f"tsql_ticks({sql})" if is_rounded and is_fraction else sql)


def datediff(part: str, start: Value, end: Value) -> Value:
    """The number of boundaries crossed."""
    ends = f"{_start(part, start)}, {_start(part, end)}"
    if part in ("week", "iso_week"):
        return Value(f"(date_diff('day', {ends}) // 7)", INT)
    return Value(f"date_diff('{_UNITS.get(part, part)}', {ends})", INT)


def datepart(part: str, moment: Value) -> Value:
    return Value(_NUMBERED.get(part, part + "({0})").format(convert(moment, DATETIME2).sql), INT)


def datename(part: str, moment: Value) -> Value:
    if part in _NAMED:
        return Value(f"{_NAMED[part]}({convert(moment, DATETIME2).sql})", TEXT)
    return convert(datepart(part, moment), TEXT)


def datetrunc(part: str, moment: Value) -> Value:
    return _like(moment, _start(part, moment))


_DATE_FIELDS = dict(
    zip(
        "yyyy yy MMMM MMM MM M dddd ddd dd d HH H hh h mm m ss s fff tt".split(),
        "%Y %y %B %b %m %-m %A %a %d %-d %H %-H %I %-I %M %-M %S %-S %g %p".split(),
        strict=True,
    )
)
_DATE_PIECE = re.compile(r"(?P<field>([yMdHhmsfFtzgK])\2*)|\\.|'[^']*'|\"[^\"]*\"|.", re.DOTALL)
_STANDARD_DATES = {"d": "M/d/yyyy", "s": "yyyy-MM-ddTHH:mm:ss", "Y": "MMMM yyyy", "y": "MMMM yyyy"}


def format_(value: Value, layout: Value, culture: Value | None = None) -> Value:
    """FORMAT, with .NET's patterns for the en-US culture."""
    pattern = layout.constant
    if not isinstance(pattern, str) or (culture and str(culture.constant).lower() != "en-us"):
        raise Untranslatable("FORMAT with a computed pattern, or a culture other than en-US,")
    sql = _number(value, pattern) if value.kind in NUMBERS else _date(value, pattern)
    if sql is None:
        raise Untranslatable(f"FORMAT's pattern {pattern!r}")
    return Value(sql, TEXT)


def _date(value: Value, pattern: str) -> str | None:
    pattern = _STANDARD_DATES.get(pattern, pattern)
    pieces = [
        _DATE_FIELDS.get(piece[0]) if piece["field"] else piece[0].strip("\\'\"").replace("%", "%%")
        for piece in _DATE_PIECE.finditer(pattern)
    ]
    if len(pattern) < 2 or None in pieces:
        return None
    return f"strftime({convert(value, DATETIME2).sql}, {literal(''.join(map(str, pieces)))})"


def _number(value: Value, pattern: str) -> str | None:
    if standard := re.fullmatch(r"([NFP])(\d?)", pattern.upper()):
        letter, decimals = standard[1], standard[2] or 2
        if letter == "P":
            return f"(tsql_digits({value.sql} * 100, {decimals}, true) || '%')"
        return f"tsql_digits({value.sql}, {decimals}, {letter == 'N'})"
    if padded := re.fullmatch(r"[dD](\d)|00+", pattern):
        size = padded[1] or len(pattern)
        digits = f"printf('%0{size}d', cast(abs({value.sql}) as bigint))"
        return f"(if({value.sql} < 0, '-', '') || {digits})"
    custom = re.fullmatch(r"([#,]*)(0?)(?:\.(0*)(#*))?(%?)", pattern)
    if not custom or not pattern:
        return None
    whole, zero, fixed, optional, percent = custom.groups("")
    number = f"{value.sql} * 100" if percent else value.sql
    sql = f"tsql_digits({number}, {len(fixed + optional)}, {',' in whole})"
    if optional:
        sql = rf"rtrim(regexp_replace({sql}, '(\.\d{{{len(fixed)}}}\d*?)0*$', '\1'), '.')"
    if not zero:
        sql = rf"regexp_replace({sql}, '^(-?)0', '\1')"
    return f"({sql} || '{percent}')"
