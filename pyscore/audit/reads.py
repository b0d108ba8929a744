"""What a column or a relation reads from the dumps."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any


@dataclass(frozen=True)
class Read:
    table: str
    column: str
    fault: str = ""  # why no feature may depend on it
    declared_in: str = ""  # the model whose declaration lifted the fault
    is_value: bool = True  # else it only chooses rows: in a filter, a join, a grouping, an order
    is_delayed: bool = False  # something was added to it on the way
    # One of the routes here. Keeping them all would grow exponentially.
    path: tuple[str, ...] = field(default=(), compare=False)


Reads = frozenset[Read]
NOTHING: Reads = frozenset()


def union(parts: Iterable[Reads]) -> Reads:
    return NOTHING.union(*parts)


def changed(reads: Reads, **changes: Any) -> Reads:
    ordered = sorted(reads, key=lambda read: (len(read.path), read.path))
    return frozenset(replace(read, **changes) for read in ordered)


def as_condition(reads: Reads) -> Reads:
    return changed(reads, is_value=False, is_delayed=False)


@dataclass(frozen=True)
class Relation:
    columns: tuple[tuple[str, Reads], ...]
    rows: Reads = NOTHING  # what decides which rows there are
    is_by_post: bool = False  # each row belongs to one post, and posts of all times are there

    @property
    def names(self) -> list[str]:
        return [name for name, _ in self.columns]

    @property
    def values(self) -> Reads:
        return union(reads for _, reads in self.columns)

    def column(self, name: str) -> Reads:
        return union(reads for each, reads in self.columns if each == name)

    def renamed(self, names: list[str]) -> Relation:
        """With new names for its first columns."""
        names = [name.lower() for name in names] + self.names[len(names) :]
        values = (reads for _, reads in self.columns)
        return replace(self, columns=tuple(zip(names, values, strict=False)))

    def mapped(self, change: Callable[[Reads], Reads]) -> Relation:
        columns = tuple((name, change(reads)) for name, reads in self.columns)
        return replace(self, columns=columns, rows=change(self.rows))


class Unresolved(Exception):
    """SQL whose reads cannot be told. It counts as a leak."""
