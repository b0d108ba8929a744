"""A dump's tables, as the dbt project declares them."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Table:
    name: str
    key: str
    required: list[str]
    types: dict[str, str]
    long_text: str | None = None
    xml_columns: list[str] = field(default_factory=list)
    # For each column, the condition on which a row has a say in its last state.
    supplies: dict[str, str] = field(default_factory=dict)

    @property
    def relation(self) -> str:
        return relation_of(self.name)

    def times(self, columns: list[str]) -> list[str]:
        return [column for column in columns if self.types[column] == "timestamp"]


def relation_of(table: str) -> str:
    return f"raw.raw_{table}"
