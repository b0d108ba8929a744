"""Questions as the frames that estimators take."""

import json
import re
from typing import TYPE_CHECKING, Any

from pyscore.errors import PyscoreError
from pyscore.warehouse.connection import Connection, has_table
from pyscore.warehouse.quoting import identifier

if TYPE_CHECKING:
    import pandas as pd

FRAMES = "question_frames"
BATCH_ROWS = 50_000

_NUMERIC = re.compile(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(.*\)|BOOLEAN")
_OWN_COLUMNS = """label known_at settled_at asked_at is_owner_unknown title prose code tags
    title_terms body_terms""".split()


def settings(connection: Connection) -> dict[str, Any]:
    """The dbt vars of the last build that learning needs."""
    require_frames(connection)
    [(meta,)] = connection.execute(
        "select meta from build.models where name = 'question_features'"
    ).fetchall()
    if "target_models" not in (found := json.loads(meta)):
        raise PyscoreError("The tables were built by an earlier pyscore. Run `pyscore build`.")
    return dict(found)


def feature_groups(connection: Connection) -> dict[str, list[str]]:
    """The numeric feature columns, by the dbt model that defines them."""
    groups: dict[str, list[str]] = {}
    owners = dict.fromkeys(_OWN_COLUMNS, "pyscore")
    for model in settings(connection)["feature_models"]:
        table = connection.sql(f"from {relation_of(connection, model)}")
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


def read_questions(connection: Connection, site: str, question_ids: list[int]) -> pd.DataFrame:
    """These questions' rows of `question_frames`, in time order."""
    feature_groups(connection)  # refuses a feature that is no number
    query = f"from {FRAMES} order by asked_at, question_id"
    return read_chosen(connection, site, question_ids, query)


def read_chosen(
    connection: Connection,
    site: str,
    question_ids: list[int],
    sql: str,
    *,
    latest_only: bool = False,
) -> pd.DataFrame:
    """A query of views that work out only these questions, and perhaps only their last moments."""
    with connection.cursor() as cursor:  # Its variables go with it.
        cursor.execute("set variable frame_site = ?", [site])
        cursor.execute("set variable frame_ids = ?::bigint[]", [question_ids])
        cursor.execute("set variable latest_only = ?", [latest_only])
        return read_frame(cursor, sql)


def read_frame(connection: Connection, sql: str) -> pd.DataFrame:
    return as_frame(connection.sql(sql).to_arrow_table())


def as_frame(table: Any) -> pd.DataFrame:
    """An Arrow table as a frame, with its lists left in Arrow."""
    import pandas as pd
    import pyarrow as pa

    return table.to_pandas(
        types_mapper=lambda kind: pd.ArrowDtype(kind) if pa.types.is_list(kind) else None
    )


def require_frames(connection: Connection) -> None:
    if not has_table(connection, FRAMES):
        raise PyscoreError("The warehouse has no features yet. Run `pyscore build`.")


def relation_of(connection: Connection, model: str) -> str:
    """A dbt model's table, in whichever schema its owner put it."""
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
            f"The model {model} is no table or view in the warehouse. Materialise it as one, then "
            "run `pyscore build`."
        )
    return f"{identifier(schemas[0][0])}.{identifier(model)}"
