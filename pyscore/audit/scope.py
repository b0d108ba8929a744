"""The names that one `select` can see."""

from dataclasses import dataclass, field
from itertools import pairwise

from sqlglot import exp

from pyscore.audit.reads import NOTHING, Reads, Relation, Unresolved, union


@dataclass(eq=False)
class Source:
    """One item of a `from` clause."""

    alias: str
    relation: Relation
    merged: frozenset[str] = frozenset()  # its `using` columns, which `*` gives once
    only_filters: bool = False  # the far side of a semi or anti join


@dataclass
class Scope:
    outer: Scope | None = None
    ctes: dict[str, Relation] = field(default_factory=dict)
    sources: list[Source] = field(default_factory=list)
    aliases: dict[str, Reads] = field(default_factory=dict)
    windows: dict[str, exp.Window] = field(default_factory=dict)
    is_by_post: bool = False
    # After the select list, a name may mean a column or an alias, so it counts as both.
    is_past_list: bool = False

    def inner(self) -> Scope:
        return Scope(self, dict(self.ctes))

    def named(self, alias: str) -> list[Source]:
        return [source for source in self.sources if source.alias == alias.lower()]

    def holders(self, column: exp.Column) -> list[Source]:
        """The sources of this select that `column` reads."""
        first = column.parts[0].name.lower()
        having = [source for source in self.sources if first in source.relation.names]
        return (column.table and self.named(column.table)) or having

    def read(self, column: exp.Column) -> Reads:
        reads = self._find([part.name.lower() for part in column.parts])
        if reads is None:
            raise Unresolved(f"the name {column.sql('duckdb')} is not known")
        return reads

    def _find(self, parts: list[str]) -> Reads | None:
        # `a.b.c` is a table's column (and its field), or the same after a schema.
        for alias, name in pairwise(parts):
            for source in self.named(alias):
                if name in source.relation.names:
                    return source.relation.column(name)
        name = parts[0]
        holders = [source for source in self.sources if name in source.relation.names]
        found = [source.relation.column(name) for source in holders]
        if name in self.aliases and (self.is_past_list or not holders):
            found.append(self.aliases[name])
        if not holders:
            # A table's name alone is its whole row.
            found += [source.relation.values for source in self.named(name)]
            if self.outer and (outside := self.outer._find(parts)) is not None:
                found.append(outside)
        return union(found) if found else None

    def star(self, alias: str) -> list[tuple[str, Reads]]:
        if alias:
            if not self.named(alias):
                raise Unresolved(f"{alias}.* is not the row of a table")
            return list(self.named(alias)[0].relation.columns)
        shown = [source for source in self.sources if not source.only_filters]

        def from_other_side(name: str) -> Reads:
            return union(each.relation.column(name) for each in shown if name in each.merged)

        return [
            (name, reads | from_other_side(name))
            for source in shown
            for name, reads in source.relation.columns
            if name not in source.merged
        ]

    def with_variables(self, variables: list[exp.Expr]) -> Scope:
        """The scope inside a lambda, whose list is read where it is passed."""
        names = {variable.name.lower(): NOTHING for variable in variables}
        return Scope(self, self.ctes, aliases=names)
