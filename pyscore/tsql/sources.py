"""FROM: tables, joins, APPLY and PIVOT."""

from collections.abc import Callable
from dataclasses import replace

from sqlglot import exp

from pyscore.errors import PyscoreError
from pyscore.tsql.expressions import Expressions
from pyscore.tsql.scopes import Relation, Scope, distinct_names
from pyscore.tsql.values import (
    TEXT,
    Type,
    Untranslatable,
    Value,
    allow_only,
    convert,
    unify,
)
from pyscore.warehouse.quoting import identifier, literal


def table_name(table: exp.Expr) -> str:
    """The name in lower case, with the `#` of a temporary table or the `@` of a variable."""
    if isinstance(table.this, exp.Parameter):
        return f"@{table.name.lower()}"
    if not isinstance(table.this, exp.Identifier):
        raise Untranslatable(table)
    marks = "##" if table.this.args.get("global_") else "#" * bool(table.this.args.get("temporary"))
    return marks + table.name.lower()


def selecting(names: list[str], values: list[Value], rest: str, distinct: str = "") -> Relation:
    columns = dict(zip(distinct_names(names), values, strict=True))
    listed = ", ".join(f"{value.sql} as {identifier(name)}" for name, value in columns.items())
    types = {name: value.type for name, value in columns.items()}
    return Relation(f"select {distinct}{listed} {rest}", types)


def renamed(relation: Relation, names: list[str]) -> Relation:
    if not names:
        return relation
    if len(names) != len(relation.columns):
        raise PyscoreError(f"({', '.join(names)}) does not name each column of its query once.")
    return selecting(names, relation.values, f"from {relation.source}")


class Sources(Expressions):
    def __init__(self, find_table: Callable[[str], Relation]) -> None:
        super().__init__()
        self.find_table = find_table

    def joined(self, node: exp.Expr, joins: list[exp.Join], scope: Scope) -> str:
        """The SQL of a FROM clause, whose tables are added to `scope`."""
        sql = self._source(node, scope)
        for join in [*(node.args.get("joins") or []), *joins]:
            allow_only(join, "this", "on", "side", "kind", "hint")
            if join.kind not in ("", "INNER", "OUTER", "CROSS"):
                raise Untranslatable(join)
            right = self.joined(join.this, [], scope)
            right = f"({right})" if join.this.args.get("joins") else right
            if isinstance(join.this, exp.Lateral):
                side = "inner" if join.this.args.get("cross_apply") else "left"
                sql += f" {side} join lateral {right} on true"
            elif on := join.args.get("on"):
                sql += f" {join.side or 'inner'} join {right} on {self.value(on, scope).sql}"
            elif join.side:
                raise Untranslatable(join)
            else:
                sql += f" cross join {right}" if join.kind == "CROSS" else f", {right}"
        return sql

    def _source(self, node: exp.Expr, scope: Scope) -> str:
        if isinstance(node, exp.Subquery) and not node.alias and node.this.args.get("joins"):
            return f"({self.joined(node.this, [], scope)})"
        if isinstance(node, exp.Values):
            relation = self.query(node, scope)
        else:
            allow_only(node, "this", "db", "alias", "hints", "joins", "pivots", "cross_apply")
            relation = self._relation(node, scope)
        relation = renamed(relation, node.alias_column_names)
        alias = node.alias or (node.name if isinstance(node, exp.Table) else "")
        for pivot in node.args.get("pivots") or []:
            inner = Scope(sources={alias.lower() or "rows": relation})
            rows = f"from {relation.source} as {identifier(next(iter(inner.sources)))}"
            relation = (self._unpivot if pivot.unpivot else self._pivot)(pivot, rows, inner)
            alias = pivot.alias
        alias = alias or f"table{len(scope.sources) + 1}"
        scope.add(alias, relation)
        return f"{relation.source} as {identifier(alias)}"

    def _relation(self, node: exp.Expr, scope: Scope) -> Relation:
        # Only APPLY sees the tables before it.
        visible = scope if isinstance(node, exp.Lateral) else replace(scope, sources={})
        if isinstance(node.this, exp.Anonymous):
            return self._split(node.this, visible)
        if not isinstance(node, exp.Table):
            return self.query(node.this, visible)
        if node.db.lower() not in ("", "dbo"):
            raise Untranslatable(node)
        name = table_name(node)
        return scope.ctes[name] if name in scope.ctes and not node.db else self.find_table(name)

    def _split(self, call: exp.Anonymous, scope: Scope) -> Relation:
        if call.name.lower() != "string_split" or len(call.expressions) != 2:
            raise Untranslatable(call)
        text, separator = (convert(self.value(e, scope), TEXT).sql for e in call.expressions)
        return selecting(["value"], [Value(f"unnest(string_split({text}, {separator}))", TEXT)], "")

    def _pivot(self, pivot: exp.Pivot, rows: str, scope: Scope) -> Relation:
        """One aggregate for each listed value, grouped by the columns that PIVOT does not read."""
        (call,), (field,) = pivot.expressions, pivot.fields
        read = {column.name.lower() for column in (*call.find_all(exp.Column), field.this)}
        kept = {name: value for name, value in scope.all_columns() if name.lower() not in read}
        cells = {}
        for listed in field.expressions:
            matches = field.this.copy().eq(exp.Literal.string(listed.name))
            argument = exp.Case().when(matches, call.expressions[0].copy())
            cells[listed.name] = self.value(
                exp.Anonymous(this=call.name, expressions=[argument]), scope
            )
        keys = ", ".join(value.sql for value in kept.values()) or "()"
        return selecting(
            [*kept, *cells], [*kept.values(), *cells.values()], f"{rows} group by {keys}"
        )

    def _unpivot(self, pivot: exp.Pivot, rows: str, scope: Scope) -> Relation:
        (target,), (field,) = pivot.expressions, pivot.fields
        names = [listed.name for listed in field.expressions]
        read = {name.lower() for name in names}
        kept = {name: value for name, value in scope.all_columns() if name.lower() not in read}
        cells = unify([scope.column("", name) for name in names])
        pairs = [
            Value(f"unnest([{', '.join(cell.sql for cell in cells)}])", Type(cells[0].kind)),
            Value(f"unnest([{', '.join(map(literal, names))}])", TEXT),
        ]
        every = selecting([*kept, target.name, field.this.name], [*kept.values(), *pairs], rows)
        filled = f"select * from ({every.sql}) where {identifier(target.name)} is not null"
        return Relation(filled, every.columns)
