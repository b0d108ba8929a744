"""SQL Server's functions, over translated arguments."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from inspect import signature

from pyscore.errors import PyscoreError
from pyscore.tsql import dates
from pyscore.tsql.values import (
    FLOAT,
    INT,
    NUMBERS,
    ROW_NUMBER,
    TEXT,
    Type,
    Untranslatable,
    Value,
    convert,
    exact,
    unify,
)

_NOW = "make_timestamp(epoch_ms(now()) * 1000)"

# The kinds of the arguments (an optional one has a default), the kind of the result, and the SQL.
_PLAIN = {
    "len": ("text", "int", "length(rtrim({0}, ' '))"),
    "lower": ("text", "text", "lower({0})"),
    "upper": ("text", "text", "upper({0})"),
    "ltrim": ("text text=chr(32)", "text", "ltrim({0}, {1})"),
    "rtrim": ("text text=chr(32)", "text", "rtrim({0}, {1})"),
    "trim": ("text", "text", "trim({0}, ' ')"),
    "reverse": ("text", "text", "reverse({0})"),
    "left": ("text int", "text", "left({0}, if({1} >= 0, {1}, null))"),
    "right": ("text int", "text", "right({0}, if({1} >= 0, {1}, null))"),
    "substring": ("text int int", "text", "tsql_substring({0}, {1}, {2})"),
    "charindex": ("text text int=1", "int", "tsql_charindex({0}, {1}, {2})"),
    "patindex": ("text text", "int", "tsql_patindex({0}, {1})"),
    "replace": ("text text text", "text", "tsql_replace({0}, {1}, {2})"),
    "stuff": ("text int int text", "text", "tsql_stuff({0}, {1}, {2}, {3})"),
    "replicate": ("text int", "text", "repeat({0}, if({1} >= 0, {1}, null))"),
    "space": ("int", "text", "repeat(' ', if({0} >= 0, {0}, null))"),
    "char": ("int", "text", "chr(cast({0} as integer))"),
    "nchar": ("int", "text", "chr(cast({0} as integer))"),
    "ascii": ("text", "int", "nullif(unicode({0}), -1)"),
    "unicode": ("text", "int", "nullif(unicode({0}), -1)"),
    "quotename": ("text", "text", "('[' || replace({0}, ']', ']]') || ']')"),
    "json_value": ("text text", "text", "tsql_json_value({0}, {1})"),
    "str": ("float int=10 int=0", "text", "tsql_str({0}, {1}, {2})"),
    "isnumeric": (
        "text",
        "int",
        r"if(regexp_full_match({0}, ' *[-+]?\$?[\d,]*\.?\d*(\d[eEdD][-+]?\d+)? *') "
        "and trim({0}) != '', 1, 0)",
    ),
    "sqrt": ("float", "float", "sqrt({0})"),
    "square": ("float", "float", "pow({0}, 2)"),
    "log": ("float float=exp(1)", "float", "(ln({0}) / ln({1}))"),
    "atn2": ("float float", "float", "atan2({0}, {1})"),
    "pi": ("", "float", "pi()"),
    # RAND() is drawn once for a query, not once for each row.
    "rand": ("", "float", "(select random())"),
    "newid": ("", "text", "upper(cast(uuid() as varchar))"),
    "eomonth": ("date int=0", "date", "last_day({0} + to_months(cast({1} as integer)))"),
    "datefromparts": ("int int int", "date", "make_date({0}, {1}, {2})"),
    "datetimefromparts": (
        "int int int int int int int",
        "datetime",
        "tsql_ticks(make_timestamp({0}, {1}, {2}, {3}, {4}, {5} + {6} / 1000))",
    ),
    **dict.fromkeys(
        ("getdate", "getutcdate", "sysdatetime", "sysutcdatetime"), ("", "datetime", _NOW)
    ),
    **{
        name: ("float", "float", name + "({0})")
        for name in ("exp", "log10", "sin", "cos", "tan", "asin", "acos", "atan")
    },
}


def _plain(name: str, arguments: list[Value]) -> Value:
    declared, result, template = _PLAIN[name]
    parameters = [parameter.partition("=") for parameter in declared.split()]
    if not sum(not default for *_, default in parameters) <= len(arguments) <= len(parameters):
        raise _miscounted(name)
    given = [
        convert(value, Type(kind)).sql
        for value, (kind, *_) in zip(arguments, parameters, strict=False)
    ]
    defaults = [default for *_, default in parameters[len(arguments) :]]
    return Value(template.format(*given, *defaults), Type(result))


def _number(value: Value) -> Value:
    return value if value.kind in NUMBERS else convert(value, FLOAT)


def _same_kind(name: str, value: Value) -> Value:
    number = _number(value)
    is_whole = number.kind == "int" and name in ("floor", "ceil")
    return number if is_whole else Value(f"{name}({number.sql})", Type(number.kind))


def _round(value: Value, decimals: Value, mode: Value | None = None) -> Value:
    number = _number(value)
    name = "trunc" if mode and mode.constant != 0 else "round"
    places = f"cast({convert(decimals, INT).sql} as integer)"
    return Value(f"{name}({exact(number)}, {places})", Type(number.kind))


def _power(base: Value, exponent: Value) -> Value:
    """The result has the type of the base: POWER(2, 0.5) is 1, and POWER(2.0, 0.5) is 1.4."""
    base = _number(base)
    result = Value(f"pow({base.sql}, {convert(exponent, FLOAT).sql})", FLOAT)
    return convert(result, Type(base.kind, size=base.type.size and 38, scale=base.type.scale))


def _unified(name: str, first: Value, *others: Value) -> Value:
    values = unify([first, *others])
    return Value(f"{name}({', '.join(value.sql for value in values)})", Type(values[0].kind))


def _isnull(value: Value, fallback: Value) -> Value:
    if value.kind == "null":
        return fallback
    return Value(f"coalesce({value.sql}, {convert(fallback, value.type).sql})", value.type)


def _nullif(value: Value, other: Value) -> Value:
    left, right = unify([value, other])
    return Value(f"if({left.sql} = {right.sql}, null, {value.sql})", value.type)


def _iif(condition: Value, yes: Value, no: Value) -> Value:
    yes, no = unify([yes, no])
    return Value(f"if({condition.sql}, {yes.sql}, {no.sql})", Type(yes.kind))


def _choose(position: Value, first: Value, *others: Value) -> Value:
    values = unify([first, *others])
    branches = " ".join(f"when {n} then {value.sql}" for n, value in enumerate(values, 1))
    return Value(f"case {convert(position, INT).sql} {branches} end", Type(values[0].kind))


def _joined(name: str, first: Value, *others: Value) -> Value:
    return Value(f"{name}({', '.join(convert(v, TEXT).sql for v in (first, *others))})", TEXT)


def _datalength(value: Value) -> Value:
    if value.type.name in ("varchar", "char"):
        return Value(f"length({value.sql})", INT)
    if value.type.name in ("nvarchar", "nchar"):
        pairs = rf"regexp_replace({value.sql}, '[\x{{10000}}-\x{{10ffff}}]', '..', 'g')"
        return Value(f"(2 * length({pairs}))", INT)
    raise Untranslatable("DATALENGTH of anything but a text column, literal or CAST")


_TYPED: dict[str, Callable[..., Value]] = {
    "abs": partial(_same_kind, "abs"),
    "sign": partial(_same_kind, "sign"),
    "floor": partial(_same_kind, "floor"),
    "ceiling": partial(_same_kind, "ceil"),
    "round": _round,
    "power": _power,
    "isnull": _isnull,
    "nullif": _nullif,
    "iif": _iif,
    "choose": _choose,
    "datalength": _datalength,
    "format": dates.format_,
    **{name: partial(_unified, name) for name in ("coalesce", "greatest", "least")},
    **{name: partial(_joined, name) for name in ("concat", "concat_ws")},
    **{name: partial(dates.datepart, name) for name in ("year", "month", "day")},
}
WITH_DATE_PART: dict[str, Callable[..., Value]] = {
    "dateadd": dates.dateadd,
    "datediff": dates.datediff,
    "datediff_big": dates.datediff,
    "datepart": dates.datepart,
    "datename": dates.datename,
    "datetrunc": dates.datetrunc,
}


@dataclass(frozen=True)
class Clauses:
    """What surrounds the arguments of an aggregate or window function, as DuckDB's SQL."""

    distinct: str = ""
    within: str = ""
    over: str = ""

    def call(self, name: str, *arguments: Value) -> str:
        listed = ", ".join(argument.sql for argument in arguments)
        return f"{name}({self.distinct}{listed}{self.within}){self.over}"


def _returning(result: Type | None, name: str, clauses: Clauses, *arguments: Value) -> Value:
    if result is None and not arguments:
        raise _miscounted(name)
    return Value(clauses.call(name, *arguments), result or arguments[0].type)


def _sum(clauses: Clauses, value: Value) -> Value:
    sql = clauses.call("sum", value)
    return Value(f"cast({sql} as bigint)" if value.kind == "int" else sql, Type(value.kind))


def _avg(clauses: Clauses, value: Value) -> Value:
    if value.kind == "int":
        return Value(f"({_sum(clauses, value).sql} // {clauses.call('count', value)})", INT)
    return Value(clauses.call("avg", value), Type(value.kind))


def _string_agg(clauses: Clauses, value: Value, separator: Value) -> Value:
    return Value(clauses.call("string_agg", convert(value, TEXT), separator), TEXT)


def _shifted(name: str, clauses: Clauses, value: Value, *others: Value) -> Value:
    default = [convert(other, value.type) for other in others[1:]]
    return Value(clauses.call(name, value, *others[:1], *default), value.type)


_SPREADS = {"stdev": "stddev_samp", "stdevp": "stddev_pop", "var": "var_samp", "varp": "var_pop"}
_COUNTS = ("count", "rank", "dense_rank", "ntile", "grouping", "grouping_id")
_OVER_ROWS: dict[str, Callable[..., Value]] = {
    "sum": _sum,
    "avg": _avg,
    "string_agg": _string_agg,
    "row_number": partial(_returning, ROW_NUMBER, "row_number"),
    "count_big": partial(_returning, INT, "count"),
    **{name: partial(_returning, INT, name) for name in _COUNTS},
    **{name: partial(_returning, FLOAT, own) for name, own in _SPREADS.items()},
    **{name: partial(_returning, FLOAT, name) for name in ("percent_rank", "cume_dist")},
    **{n: partial(_returning, None, n) for n in ("min", "max", "first_value", "last_value")},
    **{name: partial(_shifted, name) for name in ("lag", "lead")},
}


def _miscounted(name: str) -> PyscoreError:
    return PyscoreError(f"{name.upper()} is given the wrong number of arguments.")


def checked(name: str, function: Callable[..., Value], *arguments: object) -> Value:
    try:
        signature(function).bind(*arguments)
    except TypeError:
        raise _miscounted(name) from None
    return function(*arguments)


def require_known(name: str) -> None:
    if not any(name in table for table in (_PLAIN, _TYPED, _OVER_ROWS, WITH_DATE_PART)):
        raise Untranslatable(f"The function {name.upper()}")


def call(name: str, arguments: list[Value], clauses: Clauses) -> Value:
    if name in _OVER_ROWS:
        return checked(name, _OVER_ROWS[name], clauses, *arguments)
    if clauses != Clauses():
        raise Untranslatable(f"{name.upper()} with DISTINCT, WITHIN GROUP or OVER")
    if any(argument.collation for argument in arguments):
        raise Untranslatable(f"COLLATE inside {name.upper()}")
    return _plain(name, arguments) if name in _PLAIN else checked(name, _TYPED[name], *arguments)
