"""SELECT, set operations and common table expressions."""

from dataclasses import replace

from sqlglot import exp

from pyscore.errors import PyscoreError
from pyscore.tsql.expressions import directed
from pyscore.tsql.scopes import Relation, Scope
from pyscore.tsql.sources import Sources, renamed, selecting, table_name
from pyscore.tsql.values import (
    INT,
    ROW_NUMBER,
    TEXT,
    Type,
    Untranslatable,
    Value,
    allow_only,
    collated,
    common_type,
    convert,
    sort_key,
    unify,
)
from pyscore.warehouse.quoting import identifier

# `options` are hints to SQL Server's planner.
_ENDINGS = ("with_", "order", "limit", "offset", "options")
_GROUPINGS: dict[type, str] = {
    exp.Rollup: "rollup ",
    exp.Cube: "cube ",
    exp.GroupingSets: "grouping sets ",
}


def _in_types(relation: Relation, types: list[Type]) -> str:
    if len(types) != len(relation.columns):
        raise PyscoreError("The queries of a UNION, EXCEPT or INTERSECT differ in their columns.")
    values = [
        collated(convert(value, to)) for value, to in zip(relation.values, types, strict=True)
    ]
    return selecting(list(relation.columns), values, f"from ({relation.sql})").sql


def _spelling(node: exp.Expr, *, has_tables: bool) -> str:
    """The same text for two expressions that differ only in case, quoting or outer brackets."""
    node = (node.unnest() if isinstance(node, exp.Paren) else node).copy()
    for column in [] if has_tables else list(node.find_all(exp.Column)):
        column.set("table", None)
    for name in node.find_all(exp.Identifier):
        name.set("quoted", False)
    return node.sql("tsql", comments=False).lower()


def _position(key: exp.Expr, items: list[exp.Expr]) -> int | None:
    """Which item of a SELECT, from 1, a key of ORDER BY names or repeats."""
    names = [item.alias_or_name.lower() for item in items]
    if isinstance(key, exp.Literal) or (
        isinstance(key, exp.Column) and not key.table and key.name.lower() in names
    ):
        return None  # which needs no help
    for has_tables in (True, False):
        spellings = [_spelling(item.unalias(), has_tables=has_tables) for item in items]
        if (wanted := _spelling(key, has_tables=has_tables)) in spellings:
            return spellings.index(wanted) + 1
    return None


class Queries(Sources):
    def query(self, node: exp.Expr, outer: Scope) -> Relation:
        if isinstance(node, exp.Subquery):
            allow_only(node, "this")
            return self.query(node.this, outer)
        if isinstance(node, exp.Values):
            return self._values(node, outer)
        scope = outer.inner()
        prefix = self.with_clause(node, scope)
        if isinstance(node, exp.Select):
            relation = self._select(node, scope)
        elif isinstance(node, exp.SetOperation):
            relation = self._combined(node, scope)
        else:
            raise Untranslatable(node)
        return replace(relation, sql=prefix + relation.sql)

    def with_clause(self, node: exp.Expr, scope: Scope) -> str:
        """The SQL of the node's WITH, whose names are added to `scope`."""
        defined = []
        for cte in node.args["with_"].expressions if node.args.get("with_") else []:
            name, names = cte.alias.lower(), cte.alias_column_names
            anchor = cte.this
            while isinstance(anchor, exp.Union) and self._reads(anchor, name):
                anchor = anchor.this
            relation = renamed(self.query(anchor, scope), names)
            scope.ctes = {**scope.ctes, name: Relation(identifier(name), relation.columns, True)}
            if anchor is not cte.this:
                relation = replace(relation, sql=self._recursion(cte.this, anchor, relation, scope))
            defined.append(f"{identifier(name)} as ({relation.sql})")
        return f"with recursive {', '.join(defined)} " if defined else ""

    def _reads(self, node: exp.Expr, name: str) -> bool:
        tables = [
            table for table in node.find_all(exp.Table) if isinstance(table.this, exp.Identifier)
        ]
        return any(not table.db and table_name(table) == name for table in tables)

    def _recursion(self, node: exp.Expr, anchor: exp.Expr, first: Relation, scope: Scope) -> str:
        steps = []
        types = list(first.columns.values())
        while node is not anchor:
            steps.append(_in_types(self.query(node.expression, scope), types))
            node = node.this
        return f"({first.sql}) union all ({' union all '.join(steps)})"

    def _values(self, node: exp.Values, scope: Scope) -> Relation:
        rows = [[self.value(cell, scope) for cell in row.expressions] for row in node.expressions]
        if len({len(row) for row in rows}) > 1:
            raise PyscoreError("The rows of VALUES differ in their number of columns.")
        columns = [unify(column) for column in zip(*rows, strict=True)]
        listed = [", ".join(cell.sql for cell in row) for row in zip(*columns, strict=True)]
        values = [Value(f"col{n}", Type(column[0].kind)) for n, column in enumerate(columns)]
        return selecting([""] * len(values), values, f"from (values ({'), ('.join(listed)}))")

    def _combined(self, node: exp.SetOperation, scope: Scope) -> Relation:
        allow_only(node, "this", "expression", "distinct", *_ENDINGS)
        left, right = self.query(node.this, scope), self.query(node.expression, scope)
        pairs = zip(left.columns.values(), right.columns.values(), strict=False)
        types = [common_type(pair) for pair in pairs]
        operator = node.key if node.args.get("distinct") else f"{node.key} all"
        sql = f"({_in_types(left, types)}) {operator} ({_in_types(right, types)})"
        both = Relation(sql, dict(zip(left.columns, types, strict=True)))
        if not node.args.get("order"):
            return both
        scope.add("combined", both)
        # ORDER BY may spell a column as the first query does: as an expression, or with its table.
        items = node.selects if len(node.selects) == len(types) else []
        for ordered in node.args["order"].expressions:
            if position := _position(ordered.this, items):
                ordered.set("this", exp.Literal.number(position))
        for column in node.args["order"].find_all(exp.Column):
            column.set("table", None)
        return self._ended(node, scope.all_columns(), f"from ({sql}) as combined", scope)

    def _select(self, node: exp.Select, scope: Scope) -> Relation:
        parts = ("expressions", "distinct", "from_", "joins", "where", "group", "having", "for_")
        allow_only(node, *parts, *_ENDINGS)
        rest = ""
        if source := node.args.get("from_"):
            rest = f"from {self.joined(source.this, node.args.get('joins') or [], scope)}"
        if where := node.args.get("where"):
            rest += f" where {self.value(where.this, scope).sql}"
        if group := node.args.get("group"):
            rest += f" group by {self._group(group, scope)}"
        if having := node.args.get("having"):
            rest += f" having {self.value(having.this, scope).sql}"
        outputs = [pair for item in node.expressions for pair in self._outputs(item, scope)]
        if node.args.get("for_"):
            return self._concatenated(node, outputs, rest, scope)
        return self._ended(node, outputs, rest, scope)

    def _group(self, group: exp.Group, scope: Scope) -> str:
        allow_only(group, "expressions", "rollup", "cube")

        def key(node: exp.Expr) -> str:
            if isinstance(node, (exp.Tuple, *_GROUPINGS)):
                return f"{_GROUPINGS.get(type(node), '')}({', '.join(map(key, node.expressions))})"
            return self.value(node, scope).sql

        keys = ", ".join(map(key, group.expressions))
        suffix = next((name for name in ("rollup", "cube") if group.args.get(name)), None)
        return f"{suffix} ({keys})" if suffix else keys

    def _outputs(self, item: exp.Expr, scope: Scope) -> list[tuple[str, Value]]:
        if item.is_star and isinstance(item, exp.Star | exp.Column):
            return scope.all_columns(item.text("table")) or [
                ("", scope.column(item.text("table"), "*"))
            ]
        if isinstance(item, exp.EQ) and item.this.is_string:
            return [(item.this.name, self.value(item.expression, scope))]
        if isinstance(item, exp.Subquery) and item.alias:  # as `name = (SELECT ...)` is parsed
            return [(item.alias, self.value(exp.Subquery(this=item.this.copy()), scope))]
        inner = item.unalias()
        name = item.alias or (inner.unnest().name if isinstance(inner.unnest(), exp.Column) else "")
        return [(name, self.value(inner, scope))]

    def _keys(self, node: exp.Expr, outputs: list[tuple[str, Value]], scope: Scope) -> list[Value]:
        """What ORDER BY sorts by. An output's name or position comes before a table's column."""
        named = {name.lower(): value for name, value in reversed(outputs)}
        keys = []
        for ordered in node.args["order"].expressions if node.args.get("order") else []:
            key = ordered.this
            if key.is_int and 1 <= int(key.name) <= len(outputs):
                value = outputs[int(key.name) - 1][1]
            elif (
                isinstance(key, exp.Column | exp.Literal)
                and not key.text("table")
                and key.name.lower() in named
            ):
                value = named[key.name.lower()]
            elif isinstance(key, exp.Literal):
                raise PyscoreError(f"ORDER BY {key.sql()} is no column of the result.")
            else:
                value = self.value(key, scope)
            keys.append(Value(sort_key(value), value.type))
        return keys

    def _tie_breakers(self, node: exp.Expr, values: list[Value], scope: Scope) -> list[Value]:
        """Keys that leave tied rows in the order in which a window numbered them.

        T-SQL promises no order among ties, but queries that list a ranking count on this one.
        """
        numbers = [value for value in values if value.type == ROW_NUMBER]
        # A key that is no output would change which rows are distinct.
        if not isinstance(node, exp.Select) or node.args.get("distinct"):
            return numbers
        keys = []
        for window in (each for item in node.expressions for each in item.find_all(exp.Window)):
            if window.parent_select is node and window.args.get("order"):
                parts = [part.copy() for part in window.args.get("partition_by") or []]
                number = exp.Window(
                    this=exp.Anonymous(this="row_number"),
                    partition_by=parts,
                    order=window.args["order"].copy(),
                )
                keys += [self.value(key, scope) for key in (*parts, number)]
        return keys + numbers

    def _sorted(
        self, node: exp.Expr, outputs: list[tuple[str, Value]], rest: str, scope: Scope
    ) -> tuple[list[Value], str, str]:
        """The outputs, over a subquery that also holds the sort keys; its clauses; its order."""
        values = [value for _, value in outputs]
        keys = self._keys(node, outputs, scope)
        breakers = self._tie_breakers(node, values, scope)
        # A key that is also an output is computed once.
        every = {value.sql: value for value in (*keys, *breakers, *values)}
        distinct = "distinct " if node.args.get("distinct") and isinstance(node, exp.Select) else ""
        inner = selecting([""] * len(every), list(every.values()), rest, distinct)
        outer = {
            sql: Value(f"sorted.{identifier(name)}", value.type)
            for (sql, value), name in zip(every.items(), inner.columns, strict=True)
        }
        directions = node.args["order"].expressions if keys else []
        listed = [directed(outer[k.sql].sql, d) for k, d in zip(keys, directions, strict=True)]
        unbroken = f"order by {', '.join(listed)}" if listed else ""
        listed += [f"{outer[key.sql].sql} nulls first" for key in breakers]
        order = f"order by {', '.join(listed)}" if listed else ""
        kept, limit = self._limit(node, order, unbroken, scope)
        return (
            [outer[v.sql] for v in values],
            f"from ({inner.sql}) as sorted {kept} {order} {limit}",
            order,
        )

    def _ended(
        self, node: exp.Expr, outputs: list[tuple[str, Value]], rest: str, scope: Scope
    ) -> Relation:
        names, values = [name for name, _ in outputs], [value for _, value in outputs]
        if any(node.args.get(part) for part in ("order", "limit", "offset", "distinct")):
            values, rest, _ = self._sorted(node, outputs, rest, scope)
        return selecting(names, values, rest)

    def _limit(self, node: exp.Expr, order: str, unbroken: str, scope: Scope) -> tuple[str, str]:
        """TOP, OFFSET and FETCH, as a QUALIFY or a LIMIT clause. `unbroken` leaves ties tied."""
        limit, offset = node.args.get("limit"), node.args.get("offset")
        skip = f"offset {convert(self.value(offset.expression, scope), INT).sql}" if offset else ""
        if not limit:
            return "", skip
        count = self.value(limit.args.get("count") or limit.args["expression"], scope)
        options = limit.args["limit_options"].args if limit.args.get("limit_options") else {}
        if not options.get("percent") and not options.get("with_ties"):
            return "", f"limit {convert(count, INT).sql} {skip}"
        last = (
            f"ceil(count(*) over () * {count.sql} / 100)" if options.get("percent") else count.sql
        )
        if options.get("with_ties"):
            return f"qualify rank() over ({unbroken}) <= {last}", ""
        return f"qualify row_number() over ({order}) <= {last}", ""

    def _concatenated(
        self, node: exp.Select, outputs: list[tuple[str, Value]], rest: str, scope: Scope
    ) -> Relation:
        """FOR XML PATH(''), the way to join strings before STRING_AGG."""
        is_unescaped = node.meta.get("is_unescaped")
        clause = node.args["for_"].sql("tsql", comments=False).strip().upper()
        is_plain = clause == "FOR XML PATH('')" + (", TYPE" if is_unescaped else "")
        if not is_plain or any(name not in ("", "text()") for name, _ in outputs):
            raise Untranslatable("FOR JSON, or FOR XML other than PATH('') over unnamed columns,")
        values, rest, order = self._sorted(node, outputs, rest, scope)
        text = f"concat({', '.join(convert(value, TEXT).sql for value in values)})"
        sql = f"string_agg({text}, '' {order})"
        joined = Value(sql if is_unescaped else f"tsql_xml_text({sql})", TEXT)
        return selecting([""], [joined], f"from (select * {rest}) as sorted")
