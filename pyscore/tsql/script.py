"""Runs a script's statements in order."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path

import duckdb
from sqlglot import exp

from pyscore.errors import PyscoreError
from pyscore.tsql import parameters, parsing
from pyscore.tsql.expressions import arithmetic
from pyscore.tsql.parsing import Statement
from pyscore.tsql.queries import Queries
from pyscore.tsql.scopes import Relation, Scope
from pyscore.tsql.scratch import Scratch
from pyscore.tsql.sources import table_name
from pyscore.tsql.values import (
    INT,
    TEXT,
    Type,
    Untranslatable,
    Value,
    convert,
    declared_type,
)
from pyscore.tsql.views import Views
from pyscore.warehouse.connection import Connection
from pyscore.warehouse.quoting import literal

# Settings of the session that change no result.
_IDLE_SETTINGS = ("NOCOUNT", "STATISTICS", "TRANSACTION", "XACT_ABORT")
_JUMPS = ("RETURN", "BREAK", "CONTINUE")
_COMPOUND = {"+": "+", "-": "-", "*": "*", "/": "//", "%": "%"}


class _Located(PyscoreError):
    """An error that already says where in the script it arose."""


class Script:
    def __init__(self, connection: Connection, site: str, say: Callable[[str], None]) -> None:
        self.connection = connection
        self.say = say
        self.views = Views(connection, site, say)
        self.translator = Queries(self._table)
        self.scratch = Scratch(connection, self.translator)
        self.results: list[str] = []
        self.last: Statement | None = None
        connection.execute(Path(__file__).with_name("macros.sql").read_text(encoding="utf-8"))

    def run(self, text: str, given: Mapping[str, object]) -> list[str]:
        """Run the script, and return a DuckDB query for each result that it gives."""
        script = parsing.statements(parameters.fill(text, given))
        self.last = script[-1] if script else None
        self._count(0)
        self._block(script)
        return self.results

    def _table(self, name: str) -> Relation:
        return self.scratch.relation(name) if name[0] in "#@" else self.views.read(name)

    def _block(self, statements: list[Statement]) -> str | None:
        """Run statements up to a RETURN, BREAK or CONTINUE, and return that keyword."""
        for statement in statements:
            try:
                if jump := self._step(statement):
                    return jump
            except _Located:
                raise
            except RecursionError:
                raise _Located("The query is nested too deeply to be translated.") from None
            except (PyscoreError, duckdb.Error) as error:
                reason = str(error).partition("\n\nLINE ")[0]
                line = statement.tokens[0].line
                raise _Located(f"In the statement at line {line}: {reason}") from None
        return None

    def _step(self, statement: Statement) -> str | None:
        keyword, words = statement.keyword, statement.words
        if keyword in _JUMPS:
            return keyword
        if words == ["BEGIN"]:
            return self._block(statement.body)
        if keyword == "IF":
            return self._block(statement.body[:1] if self._holds(statement) else statement.body[1:])
        if keyword == "WHILE":
            jump = None
            while jump in (None, "CONTINUE") and self._holds(statement):
                jump = self._block(statement.body)
            return jump if jump == "RETURN" else None
        if keyword == "PRINT":
            self.say(self._evaluate(self._value(statement.parse(1)), TEXT).constant or "")
        elif keyword == "USE":
            self._use("".join(token.text for token in statement.tokens[1:]))
        elif keyword == "SET" and words[1:2] == ["@"]:
            self._set(statement)
        elif keyword in ("SELECT", "WITH", "(", "INSERT", "UPDATE", "DELETE", "DECLARE") or words[
            1:2
        ] == ["TABLE"]:
            self._statement(statement)
        elif not _is_idle(words):
            start, end = statement.tokens[0].start, statement.tokens[-1].end + 1
            raise Untranslatable(f"`{statement.text[start:end][:80]}`")
        return None

    def _use(self, database: str) -> None:
        site = self.views.site
        if _site_words(database) != _site_words(site):
            raise PyscoreError(
                f"USE {database} does not name {site}, the site that this query runs on. "
                "Choose that site with --site, or remove the USE."
            )

    def _statement(self, statement: Statement) -> None:
        node, scratch = statement.parse(), self.scratch
        if isinstance(node, exp.Query):
            self._query(node, is_last=statement is self.last)
        elif isinstance(node, exp.Declare):
            for item in node.expressions:
                self._declare(item)
        elif isinstance(node, exp.Create) and isinstance(node.this, exp.Schema):
            scratch.create(table_name(node.this.this), node.this)
        elif isinstance(node, exp.Drop):
            scratch.drop(node)
        elif isinstance(node, exp.TruncateTable):
            scratch.truncate(node)
        elif isinstance(node, exp.Insert):
            self._count(scratch.insert(node))
        elif isinstance(node, exp.Update):
            self._count(scratch.update(node))
        elif isinstance(node, exp.Delete):
            self._count(scratch.delete(node))
        else:
            raise Untranslatable(node)

    def _query(self, node: exp.Query, *, is_last: bool) -> None:
        into = node.find(exp.Into)
        targets = [_assigned(item) for item in node.selects]
        if into:
            name = table_name(into.pop().this)
            self._count(self.scratch.store(name, self.translator.query(node, Scope())))
        elif all(targets):
            self._assign(node, [str(target) for target in targets])
        elif is_last:
            self.results.append(self.translator.query(node, Scope()).sql)
        else:
            # Later statements may change the tables that this one reads.
            name = f"#result {len(self.results)}"
            self._count(self.scratch.store(name, self.translator.query(node, Scope())))
            self.results.append(f"select * from {self.scratch.relation(name).sql}")

    def _assign(self, node: exp.Query, names: list[str]) -> None:
        """`SELECT @a = x, ...` keeps the last row's values, or the old ones if it has no row."""
        types = [self._value(item.this).type for item in node.selects]
        node.set("expressions", [item.expression for item in node.selects])
        read = {f"@{p.name.lower()}" for item in node.selects for p in item.find_all(exp.Parameter)}
        if read & set(names) and (node.args.get("from_") or len(names) > 1):
            raise Untranslatable("A SELECT that reads the variables which it sets")
        rows = self.translator.query(node, Scope())
        cells = [_as_text(value, to) for value, to in zip(rows.values, types, strict=True)]
        found = self.connection.execute(f"select {', '.join(cells)} from ({rows.sql})")
        count = 0
        while batch := found.fetchmany(10_000):
            count += len(batch)
            self.translator.variables.update(
                zip(names, map(_constant, batch[-1], types, strict=True), strict=True)
            )
        self._count(count)

    def _declare(self, item: exp.Expr) -> None:
        name, kind = f"@{item.this[0].name.lower()}", item.args.get("kind")
        if isinstance(kind, exp.Schema):
            self.scratch.create(name, kind)
        else:
            value = self._value(item.args.get("default") or exp.Null())
            self.translator.variables[name] = self._evaluate(value, declared_type(kind or item, 1))

    def _set(self, statement: Statement) -> None:
        words = statement.words
        if "=" not in words[3:5]:
            raise PyscoreError("SET needs the form `SET @name = value`.")
        old = self._value(exp.Parameter(this=exp.var(statement.tokens[2].text)))
        new = self._value(statement.parse(words.index("=", 3) + 1))
        if words[3] != "=":
            if words[3] not in _COMPOUND:
                raise Untranslatable(f"`{words[3]}=`")
            new = arithmetic(_COMPOUND[words[3]], old, new)
        self.translator.variables[f"@{words[2].lower()}"] = self._evaluate(new, old.type)

    def _holds(self, statement: Statement) -> bool:
        condition = statement.parse(1)
        # `IF OBJECT_ID('tempdb..#name') IS NOT NULL` guards the DROP of a temporary table.
        for call in list(condition.find_all(exp.Anonymous)):
            if (
                call.name.upper() == "OBJECT_ID"
                and call.expressions
                and "#" in call.expressions[0].name
            ):
                is_there = (
                    call.expressions[0].name.lower().rpartition(".")[2] in self.scratch.tables
                )
                call.replace(exp.Literal.number(1) if is_there else exp.Null())
        return bool(
            self.connection.execute(f"select {self._value(condition).sql}").fetchall()[0][0]
        )

    def _value(self, node: exp.Expr) -> Value:
        return self.translator.value(node, Scope())

    def _evaluate(self, value: Value, to: Type) -> Value:
        return _constant(
            self.connection.execute(f"select {_as_text(value, to)}").fetchall()[0][0], to
        )

    def _count(self, rows: int) -> None:
        self.translator.variables["@@rowcount"] = _constant(str(rows), INT)


def _site_words(name: str) -> set[str]:
    """The same for a site and its database: `beer.meta` and `StackExchange.Beer.Meta`."""
    return set(re.split(r"[._]", name.lower())) - {"stackexchange", "com", "net"}


def _is_idle(words: list[str]) -> bool:
    is_setting = words[0] == "SET" and any(word in _IDLE_SETTINGS for word in words[1:2])
    is_index = words[0] in ("CREATE", "DROP") and any(w.endswith("INDEX") for w in words[1:3])
    return is_setting or is_index or words == ["GO"]


def _assigned(item: exp.Expr) -> str | None:
    is_assignment = isinstance(item, exp.EQ) and isinstance(item.this, exp.Parameter)
    return f"@{item.this.name.lower()}" if is_assignment else None


def _as_text(value: Value, to: Type) -> str:
    return f"cast({convert(value, to).sql} as varchar)"


def _constant(text: str | None, type: Type) -> Value:
    sql = f"cast({'null' if text is None else literal(text)} as {type.sql})"
    return Value(sql, type, int(text) if text and type.kind == "int" else text)
