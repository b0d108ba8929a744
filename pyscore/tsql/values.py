"""Translated expressions, their SQL Server types, and conversions between those."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlglot import exp

from pyscore.errors import PyscoreError
from pyscore.warehouse.quoting import literal


class Untranslatable(PyscoreError):
    def __init__(self, what: str | exp.Expr) -> None:
        if isinstance(what, exp.Expr):
            what = f"`{what.sql('tsql', comments=False).strip()[:80]}`"
        super().__init__(
            f"{what} cannot be translated from T-SQL. Rewrite that part, or use DuckDB's own SQL."
        )


def allow_only(node: exp.Expr, *parts: str) -> None:
    """Refuse a node that has a part which its translation would drop."""
    for name, part in node.args.items():
        if part and name not in parts:
            first = part[0] if isinstance(part, list) else part
            raise Untranslatable(first if isinstance(first, exp.Expr) else node)


# From the lowest precedence to the highest: where two meet, the lower is converted.
_KINDS = {
    "null": "integer",
    "text": "varchar",
    "bit": "tinyint",
    "int": "bigint",
    "money": "decimal(19, 4)",
    "decimal": "double",
    "float": "double",
    "time": "time",
    "date": "date",
    "datetime": "timestamp",
    "datetime2": "timestamp",
    "condition": "boolean",
}
NUMBERS = ("bit", "int", "money", "decimal", "float")
MOMENTS = ("datetime", "datetime2")
TIMES = ("time", "date", *MOMENTS)


@dataclass(frozen=True)
class Type:
    kind: str
    name: str = ""  # as declared; a computed value has none
    size: int | None = None  # the length of text, or the precision of a decimal
    scale: int = 0

    @property
    def sql(self) -> str:
        is_sized = self.kind == "decimal" and self.size
        return f"decimal({self.size}, {self.scale})" if is_sized else _KINDS[self.kind]


TEXT, INT, FLOAT, DATETIME = Type("text"), Type("int"), Type("float"), Type("datetime")
DATETIME2 = Type("datetime2")
ROW_NUMBER = Type("int", "row number")


@dataclass(frozen=True)
class Value:
    sql: str
    type: Type
    constant: Any = None  # the value of a literal or a variable
    collation: str = ""  # where the query names one

    @property
    def kind(self) -> str:
        return self.type.kind


_DECLARED = {
    "text": "char nchar varchar nvarchar text",
    "bit": "bit",
    "int": "utinyint smallint int bigint",
    "money": "money smallmoney",
    "decimal": "decimal",
    "float": "float double",
    "time": "time",
    "date": "date",
    "datetime": "datetime smalldatetime",
    "datetime2": "datetime2",
}


def declared_type(node: exp.Expr, default_length: int) -> Type:
    """The type that a CAST or a declaration names."""
    name = node.this.name.lower() if isinstance(node, exp.DataType) else ""
    kind = next((kind for kind, names in _DECLARED.items() if name in names.split()), None)
    if kind is None:
        raise Untranslatable(node)
    sizes = [int(part.name) if part.name.isdigit() else None for part in node.expressions]
    if kind == "decimal":
        return Type(kind, name, sizes[0] if sizes else 18, sizes[1] or 0 if sizes[1:] else 0)
    if name.endswith("char"):
        return Type(kind, name, sizes[0] if sizes else default_length)
    return Type(kind, name)


def common_type(types: Iterable[Type]) -> Type:
    return Type(max((each.kind for each in types), key=list(_KINDS).index))


def unify(values: Sequence[Value], *, is_lenient: bool = False) -> list[Value]:
    """The values in the type of highest precedence among them.

    If `is_lenient`, a column's text that is no number gives NULL. SQL Server would fail on it, but
    only in rows that its plan had not yet filtered out, and DuckDB's plan is another.
    """
    common = common_type(value.type for value in values)
    is_try = is_lenient and common.kind in NUMBERS
    return [convert(value, common, is_try=is_try and value.constant is None) for value in values]


# CONVERT's styles for dates. A style under 100 that is not listed is the one 100 above it, with a
# year of two digits. `%e` and `%l` are the day and the hour, padded with a space.
_STYLES = {
    100: "%b %e %Y %l:%M%p",
    101: "%m/%d/%Y",
    102: "%Y.%m.%d",
    103: "%d/%m/%Y",
    104: "%d.%m.%Y",
    105: "%d-%m-%Y",
    106: "%d %b %Y",
    107: "%b %d, %Y",
    108: "%H:%M:%S",
    109: "%b %e %Y %l:%M:%S:%g%p",
    110: "%m-%d-%Y",
    111: "%Y/%m/%d",
    112: "%Y%m%d",
    113: "%d %b %Y %H:%M:%S:%g",
    114: "%H:%M:%S:%g",
    120: "%Y-%m-%d %H:%M:%S",
    121: "%Y-%m-%d %H:%M:%S.%g",
    126: "%Y-%m-%dT%H:%M:%S.%g",
    23: "%Y-%m-%d",
}
_SAME_STYLES = {0: 100, 9: 109, 13: 113, 20: 120, 21: 121, 24: 108, 25: 121, 127: 126}


def _layout(style: int) -> str:
    if layout := _STYLES.get(_SAME_STYLES.get(style, style)):
        return layout
    if 1 <= style <= 14:
        return _STYLES[style + 100].replace("%Y", "%y")
    raise Untranslatable(f"CONVERT's style {style}")


def convert(value: Value, to: Type, style: int | None = None, *, is_try: bool = False) -> Value:
    """CAST, CONVERT and implicit conversion. With `is_try`, what does not convert gives NULL."""
    if value.kind == to.kind and not to.size and to.name != "smalldatetime":
        return replace(value, type=to) if to.name else value
    if value.kind == "null":
        return Value(f"cast(null as {to.sql})", to)
    if "condition" in (value.kind, to.kind):
        raise Untranslatable("A condition in place of a value, or a value in place of a condition,")
    if to.kind == "text":
        return Value(_to_text(value, to, style), to)
    if value.kind in NUMBERS and to.kind == "decimal" and not to.size:
        return Value(value.sql, to)  # DuckDB finds the precision
    if value.kind == "datetime" and to.kind == "datetime2":
        return Value(value.sql, to)
    cast = "try_cast" if is_try else "cast"
    sql = _to_time(value, to, style, cast) if to.kind in TIMES else _to_number(value, to, cast)
    return Value(f"{cast}({sql} as {to.sql})", to)


def _to_text(value: Value, to: Type, style: int | None) -> str:
    if value.kind == "text":
        sql = value.sql
    elif value.kind in MOMENTS or (value.kind in TIMES and style is not None):
        layout = _layout(style or (121 if value.kind == "datetime2" else 0))
        sql = f"tsql_strftime({convert(value, DATETIME2).sql}, {literal(layout)})"
    elif value.kind == "money" and style in (None, 0, 1):
        sql = f"tsql_digits({value.sql}, 2, {style == 1})"
    elif value.kind == "float" and style:
        raise Untranslatable(f"CONVERT's style {style} for a float")
    elif value.kind == "float":
        sql = f"tsql_float_text({value.sql})"
    else:
        sql = f"cast({value.sql} as varchar)"
    if not to.size:
        return sql
    if value.kind == "int" and to.size < 10:
        sql = f"if(length({sql}) > {to.size}, '*', {sql})"
    is_padded = to.name in ("char", "nchar")
    return f"rpad({sql}, {to.size}, ' ')" if is_padded else f"left({sql}, {to.size})"


def _to_time(value: Value, to: Type, style: int | None, cast: str) -> str:
    if value.kind == "text":
        own = [literal(_layout(style))] if style and style % 100 in (2, 3, 4, 5, 11) else []
        layouts = ", ".join(f"{day} || '{time}'" for day in own for time in ("", " %H:%M:%S"))
        # The failing cast names the text that is no date.
        sql = f"coalesce(tsql_datetime({value.sql}), {cast}({value.sql} || '?' as timestamp))"
        sql = f"coalesce(try_strptime({value.sql}, [{layouts}]), {sql})" if own else sql
    elif value.kind == "time":
        sql = f"(date '1900-01-01' + {value.sql})"
    elif value.kind in NUMBERS:
        sql = f"(timestamp '1900-01-01' + tsql_days({value.sql}))"
    else:
        sql = value.sql
    if to.kind == "datetime" and value.kind not in ("date", "datetime"):
        sql = f"tsql_ticks({sql})"
    if to.name == "smalldatetime":
        sql = f"date_trunc('minute', {sql} + interval 30 second)"
    return sql


def _to_number(value: Value, to: Type, cast: str) -> str:
    sql = value.sql
    if value.kind in TIMES:
        sql = f"tsql_day_number({convert(value, DATETIME).sql})"
    elif value.kind == "text":
        sql = f"tsql_number({sql}, {to.kind == 'int'})"
    elif to.kind == "int" and value.kind in ("decimal", "float"):
        sql = f"trunc({sql})"
    elif to.kind == "decimal":
        sql = exact(value)
    if to.kind == "bit":
        sql = f"{cast}({sql} as boolean)" if value.kind == "text" else f"{sql} != 0"
    return sql


def exact(value: Value) -> str:
    """A computed decimal may be a double in DuckDB; as a decimal again, 1.005 rounds upward."""
    is_computed = value.kind == "decimal" and not value.type.size
    return f"cast({value.sql} as decimal(38, 12))" if is_computed else value.sql


def collated(value: Value) -> Value:
    """Text that groups, and is distinct, whatever its case."""
    if value.kind != "text" or value.collation:
        return value
    return replace(value, sql=f"({value.sql} collate nocase)")


def sort_key(value: Value) -> str:
    """Text sorts as in a dictionary, whatever its case."""
    if value.kind != "text" or value.collation:
        return value.sql
    return f"(lower(rtrim({value.sql}, ' ')) collate en_us)"
