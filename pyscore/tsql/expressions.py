"""Literals, operators, conditions and calls."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from sqlglot import exp

from pyscore.errors import PyscoreError
from pyscore.tsql import dates, functions
from pyscore.tsql.scopes import Relation, Scope
from pyscore.tsql.values import (
    DATETIME,
    FLOAT,
    INT,
    MOMENTS,
    TEXT,
    TIMES,
    Type,
    Untranslatable,
    Value,
    allow_only,
    collated,
    convert,
    declared_type,
    sort_key,
    unify,
)
from pyscore.warehouse.quoting import literal

CONDITION = Type("condition")

# DuckDB's `//` divides integers as integers, and other numbers as `/` does.
_ARITHMETIC = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "//", exp.Mod: "%"}
_COMPARISONS = {exp.EQ: "=", exp.NEQ: "!=", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="}
_TEMPLATES: dict[type, str] = {
    exp.And: "({0} and {1})",
    exp.Or: "({0} or {1})",
    exp.Not: "(not {0})",
    exp.Is: "({0} is {1})",
    exp.Neg: "(- {0})",
    exp.BitwiseAnd: "({0} & {1})",
    exp.BitwiseOr: "({0} | {1})",
    exp.BitwiseXor: "xor({0}, {1})",
    exp.BitwiseNot: "(~ {0})",
}
_COLLATIONS = {"CI_AS": "", "CI_AI": "nocase.noaccent", "CS_AS": '"binary"', "BIN": '"binary"'}


def arithmetic(operator: str, left: Value, right: Value) -> Value:
    left, right = unify([left, right])
    kind = left.kind
    if kind == "text" and operator == "+":
        return Value(f"({left.sql} || {right.sql})", TEXT, None, left.collation or right.collation)
    if kind in MOMENTS and operator in "+-":
        return Value(f"({left.sql} {operator} ({right.sql} - timestamp '1900-01-01'))", Type(kind))
    if kind in ("text", *TIMES):
        raise PyscoreError(f"SQL Server has no `{operator[0]}` for values of type {kind}.")
    sql = f"({left.sql} {operator} {right.sql})"
    if operator == "//" and kind in ("decimal", "money"):
        # The quotient is a double, in which 0.3 / 0.1 falls just short of 3.
        sql = f"round({sql}, {12 if kind == 'decimal' else 4})"
    return Value(sql, Type(kind))


def directed(key: str, ordered: exp.Expr) -> str:
    """An item of ORDER BY. NULL is the lowest value."""
    return f"{key} desc nulls last" if ordered.args.get("desc") else f"{key} asc nulls first"


def _comparable(values: list[Value], *, is_ordering: bool = False) -> list[str]:
    """SQL for each side of a comparison. Text compares without its trailing spaces."""
    values = unify(values, is_lenient=True)
    collation = next((value.collation for value in values if value.collation), "")
    if values[0].kind != "text" or (is_ordering and not collation):
        return [sort_key(value) for value in values]
    return [f"(rtrim({value.sql}, ' ') collate {collation or 'nocase'})" for value in values]


class Expressions(ABC):
    def __init__(self) -> None:
        self.variables: dict[str, Value] = {}

    @abstractmethod
    def query(self, node: exp.Expr, outer: Scope) -> Relation: ...

    def value(self, node: exp.Expr, scope: Scope) -> Value:
        rule = _RULES.get(type(node))
        if rule is None:
            raise Untranslatable(node)
        value = rule(self, node, scope)
        return value if isinstance(node, exp.Column | exp.Paren) else collated(value)

    def _literal(self, node: exp.Expr, scope: Scope) -> Value:
        text = node.name
        if isinstance(node, exp.National) or node.is_string:
            name = "varchar" if node.is_string else "nvarchar"
            return Value(f"cast({literal(text)} as varchar)", Type("text", name), text)
        if "e" in text.lower():
            return Value(f"cast({literal(text)} as double)", FLOAT, float(text))
        if "." not in text:
            return Value(text, INT, int(text))
        scale = len(text.partition(".")[2])
        return Value(text, Type("decimal", size=max(len(text) - 1, 18), scale=scale), float(text))

    def _odbc_literal(self, node: exp.Expr, scope: Scope) -> Value:
        """`{d '...'}`, `{ts '...'}` and `{t '...'}`. All are datetimes; the last is today."""
        allow_only(node, "this")
        moment = convert(self.value(node.this, scope), DATETIME)
        if not isinstance(node, exp.Time):
            return moment
        today = convert(functions.call("getdate", [], functions.Clauses()), Type("date"))
        return arithmetic("+", today, moment)

    def _variable(self, node: exp.Parameter, scope: Scope) -> Value:
        name = node.sql("tsql", comments=False)
        if name.lower() in self.variables:
            return self.variables[name.lower()]
        if name.startswith("@@"):
            raise Untranslatable(node)
        raise PyscoreError(f"The variable {name} is not declared. Add `DECLARE {name} TYPE`.")

    def _templated(self, node: exp.Expr, scope: Scope) -> Value:
        allow_only(node, "this", "expression")
        operands = [self.value(child, scope) for child in node.iter_expressions()]
        sql = _TEMPLATES[type(node)].format(*(operand.sql for operand in operands))
        return Value(sql, CONDITION if isinstance(node, exp.Is) else operands[0].type)

    def _arithmetic(self, node: exp.Binary, scope: Scope) -> Value:
        left, right = self.value(node.left, scope), self.value(node.right, scope)
        return arithmetic(_ARITHMETIC[type(node)], left, right)

    def _against_query(self, value: Value, operator: str, node: exp.Expr, scope: Scope) -> Value:
        relation = self.query(node, scope)
        is_ordering = operator[0] in "<>"
        left, right = _comparable([value, relation.values[0]], is_ordering=is_ordering)
        return Value(f"({left} {operator} (select {right} from ({relation.sql})))", CONDITION)

    def _comparison(self, node: exp.Binary, scope: Scope) -> Value:
        operator, value = _COMPARISONS[type(node)], self.value(node.left, scope)
        if isinstance(node.right, exp.All | exp.Any):
            quantified = f"{operator} {node.right.key}"
            return self._against_query(value, quantified, node.right.this, scope)
        sides = _comparable([value, self.value(node.right, scope)], is_ordering=operator[0] in "<>")
        return Value(f"({sides[0]} {operator} {sides[1]})", CONDITION)

    def _between(self, node: exp.Between, scope: Scope) -> Value:
        parts = [self.value(node.args[name], scope) for name in ("this", "low", "high")]
        value, low, high = _comparable(parts, is_ordering=True)
        return Value(f"({value} between {low} and {high})", CONDITION)

    def _in(self, node: exp.In, scope: Scope) -> Value:
        allow_only(node, "this", "expressions", "query")
        value = self.value(node.this, scope)
        if query := node.args.get("query"):
            return self._against_query(value, "in", query, scope)
        left, *items = _comparable([value, *(self.value(e, scope) for e in node.expressions)])
        return Value(f"({left} in ({', '.join(items)}))", CONDITION)

    def _like(self, node: exp.Expr, scope: Scope) -> Value:
        escape = ""
        if isinstance(node, exp.Escape):
            node, escape = node.this, self.value(node.expression, scope).constant or ""
        sides = [convert(self.value(side, scope), TEXT) for side in (node.this, node.expression)]
        collation = sides[0].collation or sides[1].collation
        fold = {"": "lower({})", "nocase.noaccent": "strip_accents(lower({}))"}.get(collation, "{}")
        text, pattern = (f'({fold.format(side.sql)} collate "binary")' for side in sides)
        expression = f"'(?s)' || tsql_pattern({pattern}, {fold.format(literal(escape))})"
        sql = f"regexp_full_match({text}, {expression})"
        # DuckDB's own LIKE is faster, but knows no brackets.
        if not escape and sides[1].constant is None:
            sql = f"if(contains({pattern}, '['), {sql}, {text} like {pattern})"
        elif not escape and "[" not in sides[1].constant:
            sql = f"({text} like {pattern})"
        return Value(f"(not {sql})" if node.args.get("negate") else sql, CONDITION)

    def _case(self, node: exp.Case, scope: Scope) -> Value:
        branches = node.args["ifs"]
        tests = [self.value(branch.this, scope) for branch in branches]
        conditions = [test.sql for test in tests]
        if node.this:
            subject = self.value(node.this, scope)
            conditions = [" = ".join(_comparable([subject, test])) for test in tests]
        outcomes = [*(branch.args["true"] for branch in branches), node.args.get("default")]
        *results, default = unify([self.value(each or exp.Null(), scope) for each in outcomes])
        whens = [f"when {c} then {r.sql}" for c, r in zip(conditions, results, strict=True)]
        return Value(f"case {' '.join(whens)} else {default.sql} end", Type(default.kind))

    def _cast(self, node: exp.Cast, scope: Scope) -> Value:
        allow_only(node, "this", "to", "safe")
        value, to = self.value(node.this, scope), declared_type(node.to, 30)
        return convert(value, to, is_try=isinstance(node, exp.TryCast))

    def _convert(self, node: exp.Convert, scope: Scope) -> Value:
        style = node.args.get("style")
        number = style and self.value(style, scope).constant
        if style and not isinstance(number, int):
            raise Untranslatable(node)
        value, to = self.value(node.expression, scope), declared_type(node.this, 30)
        return convert(value, to, number, is_try=bool(node.args.get("safe")))

    def _collate(self, node: exp.Collate, scope: Scope) -> Value:
        value = self.value(node.this, scope)
        name = node.expression.name.upper().replace("DATABASE_DEFAULT", "CI_AS")
        collation = next((own for key, own in _COLLATIONS.items() if key in name), None)
        if collation is None:
            raise Untranslatable(f"The collation {node.expression.name}")
        if not collation:
            return value
        return replace(value, sql=f"({value.sql} collate {collation})", collation=collation)

    def _subquery(self, node: exp.Expr, scope: Scope) -> Value:
        relation = self.query(node, scope)
        return Value(f"({relation.sql})", relation.values[0].type)

    def _order(self, order: exp.Expr | None, scope: Scope) -> str:
        keys = [
            directed(sort_key(self.value(ordered.this, scope)), ordered)
            for ordered in (order.expressions if order else [])
        ]
        return f" order by {', '.join(keys)}" if keys else ""

    def _over(self, node: exp.Window, scope: Scope) -> str:
        allow_only(node, "this", "partition_by", "order", "spec", "over")
        keys = [self.value(key, scope).sql for key in node.args.get("partition_by") or []]
        partition = f"partition by {', '.join(keys)}" if keys else ""
        frame = f" {node.args['spec'].sql('duckdb')}" if node.args.get("spec") else ""
        return f" over ({partition}{self._order(node.args.get('order'), scope)}{frame})"

    def _call(self, node: exp.Expr, scope: Scope) -> Value:
        over, within = "", None
        if isinstance(node, exp.Window):
            over = self._over(node, scope)
            node = node.this
        if isinstance(node, exp.WithinGroup):
            node, within = node.this, node.expression
        if not isinstance(node, exp.Anonymous):
            raise Untranslatable(node)
        name, given = node.name.lower(), node.expressions
        if name in ("percentile_cont", "percentile_disc") and within and given:
            return self._percentile(name, given[0], within.expressions[0], over, scope)
        functions.require_known(name)
        if name in functions.WITH_DATE_PART:
            part = dates.part_named(given[0].name if given else "")
            values = [self.value(argument, scope) for argument in given[1:]]
            return functions.checked(name, functions.WITH_DATE_PART[name], part, *values)
        distinct = "distinct " if given and isinstance(given[0], exp.Distinct) else ""
        values = [
            Value("*", INT) if isinstance(argument, exp.Star) else self.value(argument, scope)
            for argument in (given[0].expressions if distinct else given)
        ]
        clauses = functions.Clauses(distinct, self._order(within, scope), over)
        return functions.call(name, values, clauses)

    def _percentile(
        self, name: str, share: exp.Expr, ordered: exp.Expr, over: str, scope: Scope
    ) -> Value:
        value = self.value(ordered.this, scope)
        value = convert(value, FLOAT) if name == "percentile_cont" else value
        fraction = self.value(share, scope).sql
        if ordered.args.get("desc"):  # DuckDB counts a negative share from the highest value
            fraction = f"- greatest({fraction}, 0.000000000001)"
        own = name.replace("percentile", "quantile")
        return Value(f"{own}({value.sql}, {fraction}){over}", value.type)


_RULES: dict[type, Callable[[Expressions, Any, Scope], Value]] = {
    exp.Column: lambda self, node, scope: scope.column(node.table, node.name),
    exp.Paren: lambda self, node, scope: self.value(node.this, scope),
    exp.Null: lambda self, node, scope: Value("null", Type("null")),
    exp.CurrentTimestamp: lambda *_: functions.call("getdate", [], functions.Clauses()),
    exp.Exists: lambda self, node, scope: Value(
        f"exists ({self.query(node.this, scope).sql})", CONDITION
    ),
    exp.Parameter: Expressions._variable,
    exp.Between: Expressions._between,
    exp.In: Expressions._in,
    exp.Case: Expressions._case,
    exp.Convert: Expressions._convert,
    exp.Collate: Expressions._collate,
    exp.Subquery: Expressions._subquery,
    **dict.fromkeys((exp.Literal, exp.National), Expressions._literal),
    **dict.fromkeys((exp.Date, exp.Time, exp.Timestamp), Expressions._odbc_literal),
    **dict.fromkeys((exp.Like, exp.Escape), Expressions._like),
    **dict.fromkeys((exp.Cast, exp.TryCast), Expressions._cast),
    **dict.fromkeys((exp.Anonymous, exp.Window, exp.WithinGroup), Expressions._call),
    **dict.fromkeys(_TEMPLATES, Expressions._templated),
    **dict.fromkeys(_ARITHMETIC, Expressions._arithmetic),
    **dict.fromkeys(_COMPARISONS, Expressions._comparison),
}
