"""What models are to learn from: the user's choices, checked against the warehouse as it is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, Self

from pyscore import audit
from pyscore.errors import PyscoreError
from pyscore.learning.catalog import Setting
from pyscore.learning.topics import ASKER_TOPICS, is_built_in, topic_of
from pyscore.tasks.subsets import Subset
from pyscore.tasks.targets import Target
from pyscore.tasks.task import Task
from pyscore.tasks.weights import weights_for
from pyscore.warehouse import frames
from pyscore.warehouse.building.models import digest
from pyscore.warehouse.connection import Connection

_ASKER_TABLES = ("users", "badges")
_ASKER_COLUMNS = ("owner_user_id", "user_id")

_traced: dict[str, list[audit.Line]] = {}


@dataclass(frozen=True)
class Material:
    subset: Subset
    condition: str  # SQL on `site` and `question_id`
    groups: Mapping[str, Sequence[str]]  # every feature, by its dbt model
    left_out: tuple[str, ...]
    of_asker: tuple[str, ...]
    leaks: tuple[str, ...]  # features in use that may read the future, since the user allows it
    newer: tuple[str, ...] = ()  # features that are in no group, since a record does not know them

    @classmethod
    def check(cls, connection: Connection, subset: Subset, *, allow_leak: bool = False) -> Self:
        built, lines = frames.feature_groups(connection), _lineage(connection)
        groups = subset.known(built)
        newer = tuple(n for m, names in built.items() for n in names if n not in groups.get(m, ()))
        # pyscore's own features share models, whose joins would make all of them seem the asker's.
        reading_asker = {
            line.feature.partition(".")[2]
            for line in lines
            if line.table in _ASKER_TABLES or line.column in _ASKER_COLUMNS
            if line.feature.partition(".")[0] in groups
        }
        of_asker = tuple(
            name
            for names in groups.values()
            for name in names
            if (
                topic_of(name) in ASKER_TOPICS
                if is_built_in(name)
                else name.lower() in reading_asker
            )
        )
        left_out = subset.left_out(groups, of_asker)
        absent = {*left_out, *newer}
        unused = {f"{m}.{n}".lower() for m, names in built.items() for n in names if n in absent}
        leaks = [line for line in lines if line.verdict == "leak" and line.feature not in unused]
        features = tuple(dict.fromkeys(line.feature for line in leaks))
        if leaks and not allow_leak:
            more = f" and {len(features) - 1} more" if features[1:] else ""
            raise PyscoreError(
                f"The feature {features[0]}{more} may leak the future: {leaks[0].source} "
                f"{leaks[0].reason}. `pyscore audit` shows the route. Mend it, or leave it out "
                "with --without. If it is meant, pass --allow-leak."
            )
        condition = subset.condition(connection)
        return cls(subset, condition, groups, left_out, of_asker, features, newer)

    def remedy(self, target: Target | None) -> str:
        """For too few labelled questions."""
        if self.subset.where:
            return f'Widen or drop the condition --where "{self.subset.where}".'
        if target is not None and target.is_own:
            return f"Add a larger site, or widen {target} to label more questions of the rare kind."
        return "Add a later snapshot or a larger site, or try another --target."

    def check_for(self, task: Task, model: str) -> None:
        if self.left_out and not task.reads_features:
            raise PyscoreError(f"{model} reads none of the features that --without names. Drop it.")

    @property
    def features(self) -> list[str]:
        return [n for names in self.groups.values() for n in names if n not in self.left_out]

    def setting(self, connection: Connection, site: str, target: Target, seed: int = 0) -> Setting:
        every = Setting(site, self.groups, seed, weights=weights_for(connection, site, target))
        return every.without(self.left_out)

    def setup(
        self,
        name: str,
        unfitted: Any,
        target: Target,
        built_from: str,
        train_sites: Sequence[str] = (),
    ) -> str:
        """A digest of all that makes a model's figures its own."""
        rows = [built_from, target.name, target.to_json(), self.subset.where, train_sites]
        unused = [*self.left_out, *self.newer]
        return digest([*rows, name, unused, parameters_of(unfitted), version("pyscore-toolkit")])


def _lineage(connection: Connection) -> list[audit.Line]:
    code = digest(
        connection.execute("select name, sql, meta from build.models order by name").fetchall()
    )
    if code not in _traced:
        _traced.clear()
        _traced[code] = audit.trace(connection).lines
    return _traced[code]


def parameters_of(estimator: Any) -> dict[str, Any]:
    """Its parameters and those of its parts, in JSON's types. A part is given by its class."""

    def plain(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [plain(item) for item in value]
        if isinstance(value, str | int | float | bool | None):
            return value
        if hasattr(value, "get_params") and not isinstance(value, type):
            return type(value).__name__
        return getattr(value, "__qualname__", None) or repr(value)

    return {name: plain(value) for name, value in estimator.get_params().items()}
