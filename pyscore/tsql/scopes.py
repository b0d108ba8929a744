"""What a name means at one place in a query."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from pyscore.errors import PyscoreError
from pyscore.tsql.values import Type, Value, collated
from pyscore.warehouse.quoting import identifier


@dataclass(frozen=True)
class Relation:
    """A translated query or table."""

    sql: str
    columns: dict[str, Type]
    is_table: bool = False  # `sql` is then its name
    on_read: Callable[[str], None] = lambda column: None

    @property
    def source(self) -> str:
        return self.sql if self.is_table else f"({self.sql})"

    @property
    def values(self) -> list[Value]:
        return [collated(Value(identifier(name), type)) for name, type in self.columns.items()]


def distinct_names(names: Iterable[str]) -> list[str]:
    """Names for a result's columns, which in SQL Server may be missing or repeated."""
    chosen: dict[str, str] = {}
    for position, name in enumerate(names, 1):
        name = name or f"column{position}"
        while name.lower() in chosen:
            name = f"{name}_{position}"
        chosen[name.lower()] = name
    return list(chosen.values())


@dataclass
class Scope:
    outer: Scope | None = None
    ctes: Mapping[str, Relation] = field(default_factory=dict)
    sources: dict[str, Relation] = field(default_factory=dict)  # by lower-case alias

    def inner(self) -> Scope:
        return Scope(self, self.ctes)

    def add(self, alias: str, relation: Relation) -> None:
        if alias.lower() in self.sources:
            raise PyscoreError(f"FROM has two tables named {alias}. Give each an alias.")
        self.sources[alias.lower()] = relation

    def all_columns(self, table: str = "") -> list[tuple[str, Value]]:
        """The columns that `*` or `table.*` stands for."""
        return [
            (name, collated(Value(f"{identifier(alias)}.{identifier(name)}", type)))
            for alias, relation in self.sources.items()
            if table.lower() in ("", alias)
            for name, type in relation.columns.items()
        ]

    def column(self, table: str, name: str) -> Value:
        found = [
            (alias, own, value)
            for alias in self.sources
            if table.lower() in ("", alias)
            for own, value in self.all_columns(alias)
            if own.lower() == name.lower()
        ]
        if len(found) > 1:
            aliases = " and ".join(alias for alias, *_ in found)
            raise PyscoreError(f"The column {name} is in {aliases}. Put its table before it.")
        if found:
            alias, own, value = found[0]
            self.sources[alias].on_read(own)
            return value
        if self.outer:
            return self.outer.column(table, name)
        raise PyscoreError(
            f"The query's tables have no column {f'{table}.' if table else ''}{name}. "
            "`select top 0 * from TABLE` lists a table's columns."
        )
