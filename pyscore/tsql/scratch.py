"""Temporary tables and table variables: the only tables that a script can change."""

from dataclasses import dataclass, field

from sqlglot import exp

from pyscore.errors import PyscoreError
from pyscore.tsql.queries import Queries
from pyscore.tsql.scopes import Relation, Scope
from pyscore.tsql.sources import table_name
from pyscore.tsql.values import (
    INT,
    Type,
    Untranslatable,
    Value,
    allow_only,
    convert,
    declared_type,
)
from pyscore.warehouse.connection import Connection
from pyscore.warehouse.quoting import identifier

_ROW = identifier("row number")


@dataclass
class _Table:
    columns: dict[str, Type] = field(default_factory=dict)
    defaults: dict[str, exp.Expr] = field(default_factory=dict)
    identity: tuple[str, int, int] | None = None  # the column, its next value and its step

    def column(self, name: str) -> str:
        for own in self.columns:
            if own.lower() == name.lower():
                return own
        raise PyscoreError(f"The table has no column {name}, only {', '.join(self.columns)}.")


class Scratch:
    """Each change returns its number of rows. Keys and indexes are not made."""

    def __init__(self, connection: Connection, translator: Queries) -> None:
        self.connection = connection
        self.translator = translator
        self.tables: dict[str, _Table] = {}

    def relation(self, name: str) -> Relation:
        return Relation(identifier(name), self._table(name).columns, is_table=True)

    def _table(self, name: str) -> _Table:
        if self._own(name) not in self.tables:
            raise PyscoreError(f"There is no table {name}. Create or declare it first.")
        return self.tables[name]

    def _own(self, name: str) -> str:
        if name[0] not in "#@":
            raise PyscoreError(
                f"A query only reads the warehouse, so it cannot change {name}. "
                "Use a temporary table, whose name starts with #."
            )
        return name

    def _run(self, sql: str) -> int:
        rows = self.connection.execute(sql).fetchall()
        return rows[0][0] if rows else 0

    def create(self, name: str, schema: exp.Expr) -> int:
        table = _Table()
        for column in schema.expressions:
            if not isinstance(column, exp.ColumnDef) or column.name.lower() == "index":
                continue
            table.columns[column.name] = declared_type(column.kind or column, 1)
            if default := column.find(exp.DefaultColumnConstraint):
                table.defaults[column.name] = default.this
            if counter := column.find(
                exp.GeneratedAsIdentityColumnConstraint, exp.AutoIncrementColumnConstraint
            ):
                start, step = (counter.args.get(part) for part in ("start", "increment"))
                table.identity = column.name, int(str(start or 1)), int(str(step or 1))
        empty = ", ".join(f"null::{t.sql} as {identifier(n)}" for n, t in table.columns.items())
        self.store(name, Relation(f"select {empty} limit 0", table.columns))
        self.tables[name] = table
        return 0

    def store(self, name: str, rows: Relation) -> int:
        self.tables[self._own(name)] = _Table(rows.columns)
        return self._run(f"create or replace temp table {identifier(name)} as {rows.sql}")

    def drop(self, node: exp.Drop) -> int:
        for table in node.args["tables"]:
            self.tables.pop(self._own(table_name(table)), None)
        return 0

    def truncate(self, node: exp.TruncateTable) -> int:
        name = table_name(node.expressions[0])
        if self._table(name).identity:
            raise Untranslatable("TRUNCATE of a table with an IDENTITY column")
        return self._run(f"delete from {identifier(name)}")

    def insert(self, node: exp.Insert) -> int:
        allow_only(node, "this", "expression", "with_")
        is_listed = isinstance(node.this, exp.Schema)
        name = table_name(node.this.this if is_listed else node.this)
        table, scope = self._table(name), Scope()
        counter, start, step = table.identity or (None, 0, 0)
        listed = [table.column(column.name) for column in node.this.expressions]
        listed = listed or [column for column in table.columns if column != counter]
        prefix = self.translator.with_clause(node, scope)
        rows = self.translator.query(node.expression, scope)
        if len(listed) != len(rows.columns):
            raise PyscoreError(
                f"INSERT gives {len(rows.columns)} values for {len(listed)} columns."
            )
        values = {name: self.translator.value(e, scope) for name, e in table.defaults.items()}
        if counter:
            values[counter] = Value(f"({start} + {step} * (row_number() over () - 1))", INT)
        values.update(zip(listed, rows.values, strict=True))
        cells = [
            f"{convert(v, table.columns[n]).sql} as {identifier(n)}" for n, v in values.items()
        ]
        count = self._run(
            f"insert into {identifier(name)} by name "
            f"{prefix}select {', '.join(cells)} from ({rows.sql})"
        )
        table.identity = (counter, start + step * count, step) if counter else None
        return count

    def update(self, node: exp.Update) -> int:
        allow_only(node, "this", "expressions", "from_", "where", "with_")
        source = node.args["from_"].this if node.args.get("from_") else node.this
        name, scope, rows = self._matched(node, node.this, source)
        table = self.tables[name]
        cells, settings = [], []
        for setting in node.expressions:
            if not isinstance(setting, exp.EQ) or not isinstance(setting.this, exp.Column):
                raise Untranslatable(setting)
            column = table.column(setting.this.name)
            value = convert(self.translator.value(setting.expression, scope), table.columns[column])
            cells.append(f", {value.sql} as {identifier(column)}")
            settings.append(f"{identifier(column)} = matched.{identifier(column)}")
        return self._run(
            f"update {identifier(name)} as changed set {', '.join(settings)} "
            f"from ({rows[0]}{''.join(cells)} {rows[1]}) as matched "
            f"where changed.rowid = matched.{_ROW}"
        )

    def delete(self, node: exp.Delete) -> int:
        allow_only(node, "this", "tables", "where", "with_")
        target = node.args["tables"][0] if node.args.get("tables") else node.this
        name, _, rows = self._matched(node, target, node.this or target)
        return self._run(f"delete from {identifier(name)} where rowid in ({' '.join(rows)})")

    def _matched(
        self, node: exp.Expr, target: exp.Expr, source: exp.Expr
    ) -> tuple[str, Scope, tuple[str, str]]:
        """The table to change, and the two halves of a query for the numbers of its rows."""
        joined = [source, *(join.this for join in source.args.get("joins") or [])]
        tables = [table for table in joined if isinstance(table, exp.Table)]
        wanted = table_name(target)
        changed = next((t for t in tables if t.alias.lower() == wanted), None) or next(
            (t for t in tables if table_name(t) == wanted), target
        )
        name = table_name(changed)
        self._table(name)
        scope = Scope()
        prefix = self.translator.with_clause(node, scope)
        sources = [source] if any(changed is table for table in tables) else [target, source]
        rest = "from " + ", ".join(self.translator.joined(each, [], scope) for each in sources)
        if where := node.args.get("where"):
            rest += f" where {self.translator.value(where.this, scope).sql}"
        return (
            name,
            scope,
            (f"{prefix}select {identifier(changed.alias_or_name)}.rowid as {_ROW}", rest),
        )
