"""A user's choice of rows and features."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Self

import duckdb

from pyscore.errors import PyscoreError
from pyscore.warehouse.connection import Connection

ASKER = "asker"

# Each table is a scope of its own, so a column that several of them have is not ambiguous.
_MATCHING = """
select site, question_id from question_features
where exists (
    from question_text
    where question_text.site = question_features.site
        and question_text.question_id = question_features.question_id
        and exists (
            from question_labels
            where question_labels.site = question_text.site
                and question_labels.question_id = question_text.question_id
                and (
{}
                )
        )
)
"""


@dataclass(frozen=True)
class Subset:
    where: str | None = None
    without: tuple[str, ...] = ()
    # A record's features. `without` is then those that it left out, and no others exist for it.
    recorded: tuple[str, ...] | None = None

    @classmethod
    def of(cls, where: str | None, without: str | Iterable[str] | None) -> Self:
        names = [without] if isinstance(without, str) else without or ()
        return cls((where or "").strip() or None, tuple(sorted({name.lower() for name in names})))

    def condition(self, connection: Connection) -> str:
        """SQL that holds for the chosen rows of a relation with `site` and `question_id`."""
        if self.where is None:
            return "true"
        matching = _MATCHING.format(self.where)
        try:
            duckdb.SQLExpression(self.where)  # refuses all but one expression
            connection.execute(f"select count(*) from ({matching})").fetchall()
        except duckdb.Error as error:
            raise PyscoreError(
                f"--where cannot be used: {str(error).partition('LINE ')[0].strip()}\nGive one SQL "
                "condition on the columns of question_features, question_text and question_labels."
            ) from None
        return f"(site, question_id) in ({matching})"

    def known(self, groups: Mapping[str, Sequence[str]]) -> Mapping[str, Sequence[str]]:
        """`groups`, less the features that are newer than the record."""
        if self.recorded is None:
            return groups
        names = {*self.recorded, *self.without}
        kept = {model: [name for name in each if name in names] for model, each in groups.items()}
        return {model: each for model, each in kept.items() if each}

    def left_out(
        self, groups: Mapping[str, Sequence[str]], of_asker: Collection[str]
    ) -> tuple[str, ...]:
        """The features, of those in `groups`, that `without` names."""
        features = [name for names in groups.values() for name in names]
        if self.recorded is not None:
            return tuple(name for name in features if name not in self.recorded)
        meanings: dict[str, Collection[str]] = {name.lower(): [name] for name in features}
        for model, names in groups.items():
            meanings |= {f"{model}.{name}".lower(): [name] for name in names}
            meanings[model.lower()] = names
        meanings[ASKER] = of_asker
        for name in self.without:
            if name not in meanings:
                near = " or ".join(get_close_matches(name, meanings, 2))
                raise PyscoreError(
                    f"There is no feature {name!r} to leave out. "
                    + (f"Did you mean {near}?" if near else "")
                    + f" Give a column of question_features, {', '.join(groups)} or {ASKER}."
                )
        named = {feature for name in self.without for feature in meanings[name]}
        return tuple(name for name in features if name in named)
