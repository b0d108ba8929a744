"""Reading classes and metrics for the review-queue refinement, and storing its results."""

from collections.abc import Iterator, Sequence

import pandas as pd
import pyarrow as pa

from pyscore.learning.review_queue.study import Study
from pyscore.warehouse import results
from pyscore.warehouse.connection import Connection, transaction

BATCH_ROWS = 100_000

_QUESTION_TABLES = {"refinement_queue": "queue", "refined_queue": "refined_queue"}
_STUDY_TABLES = {
    f"refinement_{part}": part for part in ("classes", "distribution", "results", "weights")
}


def read_classes(connection: Connection, site: str) -> pd.DataFrame:
    """The questions of the paper's data set, with their classes."""
    return connection.execute(
        """
        select site, question_id, quality_class
        from question_labels
        where site = ? and is_fit_for_quality_class
        order by question_id
        """,
        [site],
    ).df()


def has_metrics(connection: Connection, site: str) -> bool:
    counts = connection.execute(
        "select count(columns(* exclude (site, question_id))) from quality_metrics where site = ?",
        [site],
    )
    return any(counts.fetchall()[0])


def dropped_conditions(connection: Connection, site: str) -> Iterator[str]:
    """Where the site's classes differ from the paper's, because no snapshot has the column."""
    found = connection.execute("select unnest(columns) from snapshots where site = ?", [site])
    supplied = {column.removeprefix("posts.") for (column,) in found.fetchall()}
    if "accepted_answer_id" not in supplied:
        instead = "is_answered stands in" if "is_answered" in supplied else "A and B need none"
        yield f"{site} does not say which answers were accepted, so {instead}."
    if "last_edit_date" not in supplied:
        yield f"{site} has no edit dates, so edited questions stay in the data set."


def read_metrics(
    connection: Connection, sites: Sequence[str], only: pd.DataFrame | None = None
) -> Iterator[pd.DataFrame]:
    """The keys and metrics of the sites' questions, or `only` of those keys, in batches."""
    if only is not None:
        connection.register("wanted", only[["site", "question_id"]])
    found = connection.sql(
        f"""
        select site, question_id, columns(* exclude (site, question_id))::double
        from quality_metrics {"" if only is None else "semi join wanted using (site, question_id)"}
        where site in (select unnest(?))
        """,
        params=[list(sites)],
    )
    return (batch.to_pandas() for batch in found.to_arrow_reader(BATCH_ROWS))


def write(connection: Connection, studies: Sequence[Study]) -> None:
    """Replace the queue of each site in `studies`, and the tables of each site or pool."""
    with transaction(connection):
        results.create_tables(connection)
        for study in studies:
            for name, part in _STUDY_TABLES.items():
                _replace(connection, name, study.table(part), [study.site])
            for name, part in _QUESTION_TABLES.items():
                _replace(connection, name, study.table(part), study.sites)


def _replace(connection: Connection, name: str, rows: pd.DataFrame, sites: list[str]) -> None:
    connection.register("new_rows", pa.Table.from_pandas(rows, preserve_index=False))
    connection.execute(f"delete from {name} where site in (select unnest(?))", [sites])
    connection.execute(f"insert into {name} by name from new_rows")
