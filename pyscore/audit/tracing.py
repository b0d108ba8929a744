"""Follows one model's SQL, from each column and each condition down to the tables that it names.

`sqlglot.lineage` leaves out filters, joins and named windows, which leak as well as values do.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from sqlglot import exp

from pyscore.audit import timing
from pyscore.audit.reads import (
    NOTHING,
    Reads,
    Relation,
    Unresolved,
    as_condition,
    changed,
    union,
)
from pyscore.audit.scope import Scope, Source

_OPAQUE = (exp.Columns, exp.PositionalColumn, exp.Pivot, exp.Placeholder, exp.Parameter)
_CLOCK = (exp.CurrentDate, exp.CurrentTime, exp.CurrentTimestamp)
# The parts of a query that are traced one by one. Any other part chooses rows.
_STRUCTURE = {"this", "expression", "expressions", "from_", "joins", "with_", "windows", "alias"}


@dataclass
class Tracer:
    table: Callable[[exp.Table], Relation]
    functions: frozenset[str]  # those known to read nothing but their arguments

    def query(self, query: exp.Expr, outer: Scope) -> Relation:
        scope = outer.inner()
        for cte in query.args["with_"].expressions if query.args.get("with_") else []:
            if cte.parent.args.get("recursive"):
                raise Unresolved("it has a recursive query")
            relation = self.query(cte.this, scope).renamed(cte.alias_column_names)
            scope.ctes[cte.alias.lower()] = relation
        if isinstance(query, exp.Select):
            return self._select(query, scope)
        if isinstance(query, exp.SetOperation):
            relation = self._set_operation(query, scope)
        elif isinstance(query, exp.Subquery):
            relation = self.query(query.this, scope)
        elif isinstance(query, exp.Values):
            cells = zip(*(row.expressions for row in query.expressions), strict=True)
            values = (union(self.read(cell, scope) for cell in column) for column in cells)
            relation = Relation(tuple((f"col{n}", reads) for n, reads in enumerate(values)))
        else:
            raise _unresolved(query)
        if query.args.get("joins"):
            raise _unresolved(query)
        scope.sources = [Source("", relation)]
        return replace(relation, rows=relation.rows | self._clauses(query, scope, relation))

    def read(self, node: exp.Expr, scope: Scope) -> Reads:
        """What the value of an expression depends on."""
        if isinstance(node, exp.Query):
            relation = self.query(node, scope)
            is_lookup = isinstance(node.parent, exp.In) and timing.is_post_id(relation.values)
            mixed = timing.any_time("posts") if relation.is_by_post and not is_lookup else NOTHING
            values = NOTHING if isinstance(node.parent, exp.Exists) else relation.values
            return values | relation.rows | mixed
        if isinstance(node, exp.Star) and isinstance(node.parent, exp.Count):
            return NOTHING
        is_dot_call = isinstance(node, exp.Dot) and isinstance(node.expression, exp.Func)
        is_unknown = isinstance(node, exp.Anonymous) and node.name.lower() not in self.functions
        if isinstance(node, (*_OPAQUE, *_CLOCK, exp.Star)) or is_dot_call or is_unknown:
            raise _unresolved(node)
        if isinstance(node, exp.Column):
            return scope.read(node)
        if isinstance(node, exp.Window):
            return self._window(node, scope)
        if isinstance(node, exp.Lambda):
            scope = scope.with_variables(node.expressions)
        elif isinstance(node, exp.Comprehension):
            variables = [node.expression, node.args.get("position")]
            scope = scope.with_variables([each for each in variables if each])
        reads = union(self.read(child, scope) for child in node.iter_expressions())
        if isinstance(node, exp.Where | exp.Ordered):
            return as_condition(reads)
        return changed(reads, is_delayed=True) if isinstance(node, exp.Add | exp.DateAdd) else reads

    def _select(self, select: exp.Select, scope: Scope) -> Relation:
        joins = select.args.get("joins") or []
        rows = NOTHING
        if start := select.args.get("from_"):
            scope.sources.append(self._source(start.this, scope))
        for join in joins:
            rows |= self._join(join, scope)
        scope.windows = {each.name.lower(): each for each in select.args.get("windows") or []}

        # Conditions may use the list's aliases, and the list sees the sources as they limit them.
        self._columns(select, scope)
        matches = [join.args["on"] for join in joins if join.args.get("on")]
        where = [select.args["where"].this] if select.args.get("where") else []
        is_mixed = timing.limit_sources(scope, matches + where, partial(self.read, scope=scope))
        scope.aliases.clear()
        relation = self._columns(select, scope)

        scope.is_past_list = True
        rows |= union(self.read(match, scope) for match in matches)
        rows |= self._clauses(select, scope, relation)
        rows |= union(source.relation.rows for source in scope.sources)
        keys = self._keys(select, scope, relation)
        is_by_post = scope.is_by_post and (keys is None or timing.is_post_id(keys))
        is_summed = select.args.get("group") or any(map(_aggregates, select.expressions))
        is_summed = is_summed or timing.links_posts(keys or NOTHING)
        if is_mixed or (scope.is_by_post and is_summed and not is_by_post):
            rows |= timing.any_time("posts")
        for expression in select.expressions:
            rows |= union(self.read(each, scope) for each in _own(expression, exp.Explode))
        return Relation(relation.columns, as_condition(rows | (keys or NOTHING)), is_by_post)

    def _source(self, node: exp.Expr, scope: Scope) -> Source:
        if node.args.get("pivots") or node.args.get("joins"):
            raise _unresolved(node)
        inner = node.this if isinstance(node, exp.Lateral | exp.Table) else node
        if isinstance(inner, exp.Identifier) and isinstance(node, exp.Table):
            cte = None if node.db else scope.ctes.get(node.name.lower())
            relation = cte or self.table(node)
        elif isinstance(inner, exp.Unnest | exp.GenerateSeries):
            reads = union(self.read(child, scope) for child in inner.iter_expressions())
            name = "range" if inner.args.get("is_end_exclusive") else "generate_series"
            names = ["unnest" if isinstance(inner, exp.Unnest) else name]
            offset = inner.args.get("offset") or node.args.get("ordinality")
            names += [getattr(offset, "name", "ordinality").lower()] if offset else []
            relation = Relation(tuple((name, reads) for name in names), as_condition(reads))
        elif isinstance(node, exp.Table):
            relation = self.table(node)
        else:
            relation = self.query(inner, scope)
        alias = node.alias or (node.name if isinstance(node, exp.Table) else "")
        return Source(alias.lower(), relation.renamed(node.alias_column_names))

    def _join(self, join: exp.Join, scope: Scope) -> Reads:
        """Add the joined source to the scope, and give the reads of the `using` columns."""
        source = self._source(join.this, scope)
        shared = {name.name.lower() for name in join.args.get("using") or []}
        if join.method == "NATURAL":
            earlier = {name for each in scope.sources for name in each.relation.names}
            shared = earlier & set(source.relation.names)
        source.merged, source.only_filters = frozenset(shared), join.kind in ("SEMI", "ANTI")
        scope.sources.append(source)
        return union(scope.read(exp.column(name)) for name in sorted(shared))

    def _columns(self, select: exp.Select, scope: Scope) -> Relation:
        columns: list[tuple[str, Reads]] = []
        for expression in select.expressions:
            star = expression.this if isinstance(expression, exp.Column) else expression
            if isinstance(star, exp.Star):
                columns += self._star(star, expression.text("table"), scope)
            else:
                columns.append((expression.output_name.lower(), self.read(expression, scope)))
                scope.aliases.update(columns[-1:] if expression.alias else [])
        return Relation(tuple(columns))

    def _star(self, star: exp.Star, table: str, scope: Scope) -> list[tuple[str, Reads]]:
        dropped, replaced, renamed = (
            star.args.get(part) or [] for part in ("except_", "replace", "rename")
        )
        if not table and any(column.table for column in dropped):
            raise _unresolved(star)
        values = {each.alias.lower(): self.read(each, scope) for each in replaced}
        names = {each.this.name.lower(): each.alias.lower() for each in renamed}
        return [
            (names.get(name, name), values.get(name, reads))
            for name, reads in scope.star(table)
            if name not in {column.name.lower() for column in dropped}
        ]

    def _clauses(self, query: exp.Expr, scope: Scope, result: Relation) -> Reads:
        """What `where`, `having`, `qualify`, `order by`, `limit` and the like read."""
        clauses = [each for each in query.iter_expressions() if each.arg_key not in _STRUCTURE]
        keys = [each.this for clause in clauses for each in _own(clause, exp.Ordered)]
        placed = union(self._placed(key, result) for key in keys)
        return as_condition(placed | union(self.read(clause, scope) for clause in clauses))

    def _keys(self, select: exp.Select, scope: Scope, result: Relation) -> Reads | None:
        """What the rows are grouped or made distinct by, if they are."""
        group, distinct = select.args.get("group"), select.args.get("distinct")
        parts = []
        if group:
            leaves = [*group.expressions, *group.find_all(exp.Literal)]
            parts += [self.read(group, scope), *(self._placed(key, result) for key in leaves)]
        if any(map(_aggregates, select.expressions)) or (group and group.args.get("all")):
            plain = select.expressions if not group or group.args.get("all") else []
            chosen = exp.Select(expressions=[e.copy() for e in plain if not _aggregates(e)])
            parts.append(self._columns(chosen, scope).values)
        if distinct and (on := distinct.args.get("on")):
            parts += [self.read(on, scope), *(self._placed(key, result) for key in on.expressions)]
        elif distinct:
            parts.append(result.values)
        return union(parts) if parts else None

    def _placed(self, key: exp.Expr, result: Relation) -> Reads:
        """The result's columns that a key such as `2` or `all` stands for."""
        if key.is_int:
            return union(reads for _, reads in result.columns[int(key.name) - 1 : int(key.name)])
        return result.values if isinstance(key, exp.Var) else NOTHING

    def _set_operation(self, operation: exp.SetOperation, scope: Scope) -> Relation:
        left, right = (self.query(side, scope) for side in (operation.left, operation.right))
        if not operation.args.get("by_name"):
            if len(left.columns) != len(right.columns):
                raise _unresolved(operation)
            pairs = zip(left.columns, right.columns, strict=True)
            columns = tuple((name, ours | theirs) for (name, ours), (_, theirs) in pairs)
        else:
            names = dict.fromkeys(left.names + right.names)
            columns = tuple((name, left.column(name) | right.column(name)) for name in names)
        rows = left.rows | right.rows
        if operation.args.get("distinct") or not isinstance(operation, exp.Union):
            rows |= as_condition(left.values | right.values)
        return Relation(columns, rows, left.is_by_post or right.is_by_post)

    def _window(self, window: exp.Window, scope: Scope) -> Reads:
        windows = [window]
        while name := windows[-1].alias.lower():
            if name not in scope.windows:
                raise _unresolved(window)
            windows.append(scope.windows[name])
        parts = [part for each in windows for part in each.iter_expressions()]
        frame = union(self.read(part, scope) for part in parts if part is not window.this)
        if scope.is_by_post and not timing.looks_back(windows, partial(self.read, scope=scope)):
            frame |= timing.any_time("posts")
        return self.read(window.this, scope) | as_condition(frame)


def _own(node: exp.Expr, kind: type[exp.Expr]) -> list[exp.Expr]:
    """The nodes of a kind in `node`, outside its subqueries and windows."""
    inside = node.walk(prune=lambda each: isinstance(each, exp.Query | exp.Window))
    return [each for each in inside if isinstance(each, kind)]


def _aggregates(expression: exp.Expr) -> bool:
    return bool(_own(expression, exp.AggFunc))


def _unresolved(node: exp.Expr) -> Unresolved:
    sql = " ".join(node.sql("duckdb", comments=False, normalize_functions="lower").split())
    return Unresolved(f"it uses `{sql[:60]}`")
