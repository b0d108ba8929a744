"""Column lineage: shows that no feature reads what was not known at its moment."""

from dataclasses import dataclass
from difflib import get_close_matches
from typing import TYPE_CHECKING, NamedTuple

from pyscore.audit import rules
from pyscore.audit.models import UNRESOLVED, Models, declaration
from pyscore.audit.reads import Read, Reads, as_condition
from pyscore.audit.timing import ANY_TIME
from pyscore.errors import PyscoreError
from pyscore.warehouse.connection import Connection, has_table
from pyscore.warehouse.folder import Folder
from pyscore.warehouse.sites import reading

if TYPE_CHECKING:
    import pandas as pd

_VIEW = "question_features"
_TEXT_INPUTS = {
    "question_text": ("title", "body", "tags"),
    "question_terms": ("field", "term", "term_count"),
    "int_asks": ("tags",),
    "int_question_parts": ("title", "prose", "code"),
    "int_term_counts": ("term", "title_count", "body_count"),
    "int_asker_history": ("is_owner_unknown",),
}
_KEYS = ("site", "question_id")
_NOT_FEATURES = {
    *(*_KEYS, "asked_at"),
    *("is_deleted", "is_closed", "is_low_quality", "quality_class"),
    *(f"is_fit_for_{target}" for target in ("deleted", "closed", "low_quality", "quality_class")),
}


class Line(NamedTuple):
    """One thing that one feature reads."""

    feature: str
    table: str
    column: str  # empty where the table's rows, or a model's SQL, are meant
    role: str  # value, or condition
    verdict: str  # sound, declared, or leak
    reason: str
    through: tuple[str, ...]  # one route, from the table to the feature

    @property
    def source(self) -> str:
        return f"{self.table}.{self.column}" if self.column else self.table


@dataclass(frozen=True)
class Audit:
    features: list[str]
    lines: list[Line]

    @property
    def leaks(self) -> list[Line]:
        return [line for line in self.lines if line.verdict == "leak"]

    @property
    def passed(self) -> bool:
        return not self.leaks

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(self.lines, columns=Line._fields)


def audit(folder: Folder, column: str | None = None) -> Audit:
    """The lineage of every input of the models, or of one column."""
    with reading(folder) as connection:
        return trace(connection, column)


def trace(connection: Connection, column: str | None = None) -> Audit:
    models = Models(connection) if has_table(connection, "models", "build") else None
    if models is None or _VIEW not in models.built:
        raise PyscoreError("The warehouse has no features yet. Run `pyscore build`.")
    features = _features(models)
    if column is not None:
        features = _chosen(models, features, column.lower())
    lines = [line for name, reads in features.items() for line in _lines(models, name, reads)]
    return Audit(list(features), lines)


def _features(models: Models) -> dict[str, Reads]:
    features: dict[str, Reads] = {}
    for model in models.built[_VIEW].meta["feature_models"]:
        if model not in models.built:
            raise PyscoreError(
                f"The feature model {model} left no SQL in the warehouse, so it cannot be "
                "audited. Make it a table or a view, then run `pyscore build`."
            )
        names = [name for name in models.relation(model).names if name not in _KEYS]
        features |= _columns(models, model, names)
    for model, inputs in _TEXT_INPUTS.items():
        features |= _columns(models, model, list(inputs))
    if rules.MOMENTS in models.built:
        states = [name for name in models.relation(rules.MOMENTS).names if name not in _KEYS]
        features |= _columns(models, rules.MOMENTS, states)
    # A column may also be written straight into the view, whose rows are those of the labels.
    covered = _NOT_FEATURES | {
        feature.partition(".")[2] for feature in features if not feature.startswith(rules.MOMENTS)
    }
    view = models.relation(_VIEW)
    return features | _columns(models, _VIEW, [name for name in view.names if name not in covered])


def _columns(models: Models, model: str, names: list[str]) -> dict[str, Reads]:
    relation = models.relation(model)
    keys = as_condition(relation.column("site") | relation.column("question_id"))
    return {f"{model}.{name}": relation.column(name) | relation.rows | keys for name in names}


def _chosen(models: Models, features: dict[str, Reads], column: str) -> dict[str, Reads]:
    chosen = {
        name: reads
        for name, reads in features.items()
        # A moment's columns share their names with features and labels, so they need their model's.
        if column in (name, *name.split(".", 1)[: 1 if name.startswith(rules.MOMENTS) else 2])
    }
    model, _, name = column.rpartition(".")
    model = model or _VIEW
    if not chosen and model in models.built and name in models.relation(model).names:
        chosen = _columns(models, model, [name])
    if not chosen:
        near = get_close_matches(column, [feature.partition(".")[2] for feature in features], 3)
        hint = f"Did you mean {' or '.join(near)}?" if near else "Give COLUMN or MODEL.COLUMN."
        raise PyscoreError(f"There is no feature {column!r}. {hint}")
    return chosen


def _lines(models: Models, feature: str, reads: Reads) -> list[Line]:
    lines: dict[tuple[str, str, str], Line] = {}
    for read in sorted(reads, key=_order):
        fault = read.fault or rules.fault_as_feature(read)
        if fault:
            verdict, reason = "leak", fault
        elif read.declared_in:
            why = declaration(models.built[read.declared_in], read)
            verdict, reason = "declared", f"{read.declared_in}: {why}"
        else:
            verdict, reason = "sound", ""
        column = "" if read.column in (ANY_TIME, UNRESOLVED) else read.column
        role = "value" if read.is_value else "condition"
        line = Line(feature, read.table, column, role, verdict, reason, read.path)
        lines.setdefault((line.source, verdict, reason), line)
    return list(lines.values())


def _order(read: Read) -> tuple[object, ...]:
    return not read.is_value, read.table, read.column, read.declared_in, len(read.path), read.path
