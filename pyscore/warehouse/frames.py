"""Questions as the frames that estimators take."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from pyscore.errors import PyscoreError
from pyscore.warehouse.connection import Connection, has_table
from pyscore.warehouse.quoting import identifier

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

TARGETS = ("deleted", "closed", "low_quality")
MIN_POSITIVES = 20
ENOUGH_DELETIONS = 100
MAX_TRAINING_ROWS = 100_000
BATCH_ROWS = 50_000

_NUMERIC = re.compile(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(.*\)|BOOLEAN")
_OWN_COLUMNS = [
    "label",
    "asked_at",
    "is_owner_unknown",
    "title",
    "prose",
    "code",
    "tags",
    "title_terms",
    "body_terms",
]
_TEXT_RELATIONS = {
    "int_first_sightings": "intermediate.int_first_sightings",
    "int_asker_history": "intermediate.int_asker_history",
    "int_question_parts": "intermediate.int_question_parts",
    "int_term_counts": "intermediate.int_term_counts",
}


def sites(connection: Connection) -> list[str]:
    _require_features(connection)
    rows = connection.execute("select distinct site from snapshots order by site").fetchall()
    return [site for (site,) in rows]


def feature_groups(connection: Connection) -> dict[str, list[str]]:
    """The numeric feature columns, by the dbt model that defines them."""
    _require_features(connection)
    [(meta,)] = connection.execute(
        "select meta from build.models where name = 'question_features'"
    ).fetchall()
    groups: dict[str, list[str]] = {}
    owners = dict.fromkeys(_OWN_COLUMNS, "pyscore")
    for model in json.loads(meta)["feature_models"]:
        table = connection.sql(f"from {_relation(connection, model)}")
        types = dict(zip(table.columns, map(str, table.types), strict=True))
        groups[model] = [name for name in types if name not in ("site", "question_id")]
        for name in groups[model]:
            if owners.setdefault(name.lower(), model) != model:
                raise PyscoreError(
                    f"{model} has a column {name}, and so has {owners[name.lower()]}. "
                    "Rename it, then run `pyscore build`."
                )
            if not _NUMERIC.fullmatch(types[name]):
                raise PyscoreError(
                    f"The feature {model}.{name} is {types[name]}, and must be a number or a "
                    "boolean. Change it or drop it, then run `pyscore build`."
                )
    return groups


def label_counts(connection: Connection, site: str) -> dict[str, tuple[int, int]]:
    """For each target, the site's positives and all its rows that are fit to learn from."""
    counts = ", ".join(
        f"[count(*) filter (is_fit_for_{target} and is_{target}),"
        f" count(*) filter (is_fit_for_{target})]"
        for target in TARGETS
    )
    [row] = connection.execute(
        f"select {counts} from question_labels where site = ?", [site]
    ).fetchall()
    return {target: (pair[0], pair[1]) for target, pair in zip(TARGETS, row, strict=True)}


def choose_target(connection: Connection, site: str) -> tuple[str | None, str]:
    """The site's default target and why, or None and what is missing."""
    counts = label_counts(connection, site)
    usable = {
        target: positives
        for target, (positives, rows) in counts.items()
        if min(positives, rows - positives) >= MIN_POSITIVES
    }
    deletions, (bad, labelled) = counts["deleted"][0], counts["low_quality"]
    if usable.get("deleted", 0) >= ENOUGH_DELETIONS:
        return "deleted", f"{deletions:,} deletions are enough to learn from"
    if "low_quality" in usable:
        return "low_quality", (
            f"{bad:,} low-quality questions to learn from, and {deletions:,} deletions where "
            f"`deleted` needs about {ENOUGH_DELETIONS}"
        )
    return None, (
        f"{bad:,} of the {labelled:,} questions fit to learn from are low quality and "
        f"{deletions:,} are deleted; a model needs at least {MIN_POSITIVES} of each outcome. "
        "Add a larger or later dump of the site"
    )


def frame_sql(
    connection: Connection, chosen: str, relations: Mapping[str, str] | None = None
) -> str:
    """A query for the questions that the query `chosen` lists, in time order.

    `chosen` gives site and question_id; its other columns are passed on. `relations` names
    stand-ins for dbt models.
    """
    groups = feature_groups(connection)
    named = {
        **_TEXT_RELATIONS,
        **{model: _relation(connection, model) for model in groups},
        **(relations or {}),
    }
    features = ", ".join(
        f"{identifier(model)}.{identifier(column)}::double as {identifier(column)}"
        for model, columns in groups.items()
        for column in columns
    )
    joins = " ".join(
        f"left join {named[model]} as {identifier(model)} using (site, question_id)"
        for model in groups
    )
    return f"""
        with chosen as materialized ({chosen}),

        terms as (
            select
                site,
                question_id,
                flatten(list(repeat([term], title_count)) filter (title_count > 0)) as title_terms,
                flatten(list(repeat([term], body_count)) filter (body_count > 0)) as body_terms
            from {named["int_term_counts"]} semi join chosen using (site, question_id)
            group by site, question_id
        )

        select
            chosen.*,
            asks.asked_at,
            history.is_owner_unknown,
            {features},
            coalesce(parts.title, '') as title,
            coalesce(parts.prose, '') as prose,
            coalesce(parts.code, '') as code,
            coalesce(asks.tags, []) as tags,
            list_sort(coalesce(terms.title_terms, [])) as title_terms,
            list_sort(coalesce(terms.body_terms, [])) as body_terms
        from chosen
        inner join {named["int_first_sightings"]} as asks using (site, question_id)
        inner join {named["int_asker_history"]} as history using (site, question_id)
        inner join {named["int_question_parts"]} as parts using (site, question_id)
        left join terms using (site, question_id)
        {joins}
        order by asks.asked_at, chosen.site, chosen.question_id
    """


def read_frame(connection: Connection, sql: str, parameters: Sequence[Any] = ()) -> "pd.DataFrame":
    return as_frame(connection.sql(sql, params=list(parameters)).to_arrow_table())


def as_frame(table: Any) -> "pd.DataFrame":
    """An Arrow table as a frame, with its lists left in Arrow."""
    import pandas as pd
    import pyarrow as pa

    return table.to_pandas(
        types_mapper=lambda kind: pd.ArrowDtype(kind) if pa.types.is_list(kind) else None
    )


def read_labelled(
    connection: Connection, site: str, target: str, max_rows: int = MAX_TRAINING_ROWS
) -> "pd.DataFrame":
    """The site's questions that are fit for `target`, in time order, with a `label` column.

    Past `max_rows`, those with the lowest hash of their id are taken: an even sample, and the
    same one each time.
    """
    if target not in TARGETS:
        raise PyscoreError(f"There is no target {target!r}. Choose one of: {', '.join(TARGETS)}.")
    chosen = f"""
        select site, question_id, is_{target} as label
        from question_labels
        where site = ? and is_fit_for_{target}
        order by hash(question_id), question_id
        limit {int(max_rows)}
    """
    return read_frame(connection, frame_sql(connection, chosen), [site])


def read_batches(
    connection: Connection, site: str, question_ids: "np.ndarray | None" = None
) -> Iterator["pd.DataFrame"]:
    """These questions of the site, or else all, at most `BATCH_ROWS` at a time."""
    if question_ids is None:
        every = "select question_id from question_labels where site = ? order by question_id"
        question_ids = connection.execute(every, [site]).fetchnumpy()["question_id"]
    sql = frame_sql(connection, "select ?::varchar as site, unnest(?::bigint[]) as question_id")
    for start in range(0, len(question_ids), BATCH_ROWS):
        yield read_frame(connection, sql, [site, question_ids[start : start + BATCH_ROWS].tolist()])


def _require_features(connection: Connection) -> None:
    if not has_table(connection, "question_features"):
        raise PyscoreError("The warehouse has no features yet. Run `pyscore build`.")


def _relation(connection: Connection, model: str) -> str:
    """A feature model's table, in whichever schema its owner put it."""
    schemas = connection.execute(
        """
        select table_schema from information_schema.tables
        where table_name = ? and table_catalog = current_database()
        order by table_schema <> 'main'
        """,
        [model],
    ).fetchall()
    if not schemas:
        raise PyscoreError(
            f"The feature model {model} is no table or view. Materialise it as one, then run "
            "`pyscore build`."
        )
    return f"{identifier(schemas[0][0])}.{identifier(model)}"
