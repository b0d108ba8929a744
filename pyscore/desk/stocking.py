"""Bringing the shelf up to date. The warehouse is open only while what changed is copied out."""

import json
import sqlite3
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pyscore.desk.shelf import Row, Shelf, searchable
from pyscore.learning.evaluation import replay
from pyscore.registry import saved_models
from pyscore.review import ranking
from pyscore.warehouse.connection import Connection
from pyscore.warehouse.folder import Folder
from pyscore.warehouse.sites import built_sites, host_of

BUDGETS = (1, 2, 3, 5, 10, 20)
MOST_COMMENTS = 50  # the latest
_BATCH_ROWS = 2000

_CURRENT = """
create temp table current as
select
    site, question_id, 'open' as outcome, queue.probability, queue.asked_at::varchar as asked_at,
    ' ' || coalesce(array_to_string(tags, ' '), '') || ' ' as tags, state, is_flagged, is_junk,
    queue.score, title, link, to_json(coalesce(reasons, []))::varchar as reasons, last_seen_on,
    (hash(last_seen_on, revision) >> 1)::bigint as text_version,
    (hash(text_version, probability, is_flagged, reasons, link) >> 1)::bigint as version
from ({queue}) as queue
inner join intermediate.int_review_states using (site, question_id)
inner join (select site, question_id, last_seen_on from question_labels) using (site, question_id)
inner join (select site, snapshot_date as last_seen_on, revision from raw.loaded_snapshots)
    using (site, last_seen_on)
"""

_TEXTS = f"""
with wanted as materialized (
    from current anti join held using (site, question_id, text_version)
),

talk as (
    select site, post_id as question_id, to_json(list({{
        'text': text, 'user_id': user_id, 'at': strftime(creation_date, '%Y-%m-%d %H:%M')
    }} order by creation_date, comment_id)[-{MOST_COMMENTS}:])::varchar as comments
    from (
        from staging.stg_comments
        where (site, post_id) in (select site, question_id from wanted) and text is not null
        qualify snapshot_date = max(snapshot_date) over (partition by site, comment_id)
    )
    group by all
)

select
    site, question_id, coalesce(nullif(latest.body, ''), asked.body) as html, comments,
    concat_ws(
        ' ', question_id, wanted.title, wanted.tags, regexp_replace(html, '<[^>]*>', ' ', 'g')
    ) as words
from wanted
inner join question_text as asked using (site, question_id)
left join (
    select site, post_id as question_id, snapshot_date as last_seen_on, body from staging.stg_posts
) as latest using (site, question_id, last_seen_on)
left join talk using (site, question_id)
"""

_ENDED = """
select
    site, question_id, title,
    case when is_deleted then 'deleted' when is_closed then 'closed' else 'unknown' end as ending
from held
anti join current using (site, question_id)
left join question_labels using (site, question_id)
left join question_text using (site, question_id)
where ending <> outcome
"""

_COLUMNS = """outcome probability asked_at tags state is_flagged is_junk score title link reasons
    version text_version""".split()
_NUMBERED = "arriving cross join questions using (site, question_id)"
# Many rows to a statement, since the index of words is written out after each.
_SHELVING = {
    "questions": [
        f"""
        insert into questions (site, question_id, {", ".join(_COLUMNS)})
        select * from arriving where true
        on conflict (site, question_id) do update
        set {", ".join(f"{name} = excluded.{name}" for name in _COLUMNS)}
        """
    ],
    "texts": [
        f"insert or replace into texts select number, html, comments from {_NUMBERED}",
        f"""
        insert or replace into words (rowid, text)
        select number, searchable(arriving.words) from {_NUMBERED} order by number
        """,
    ],
    "ended": [
        """
        insert into questions (site, question_id, title, outcome) select * from arriving where true
        on conflict (site, question_id) do update set outcome = excluded.outcome
        """
    ],
}


@dataclass(frozen=True)
class Delivery:
    """What has changed, as Parquet files in `folder`."""

    folder: Path
    sites: dict[str, Row]


def held(shelf: Shelf) -> pa.Table:
    names = ("site", "question_id", "outcome", "version", "text_version")
    kinds = (pa.string(), pa.int64(), pa.string(), pa.int64(), pa.int64())
    with shelf.opened() as store:
        store.row_factory = None
        # A new shelf must learn the fate of what an earlier one showed.
        rows = store.execute(f"""
            select {", ".join(names)} from questions
            union all
            select site, question_id, '', null, null
            from (select site, question_id from shown union select site, question_id from log)
            where (site, question_id) not in (select site, question_id from questions)
        """).fetchall()
    columns = zip(*rows, strict=True) if rows else [()] * len(names)
    return pa.table(list(map(pa.array, columns, kinds, strict=True)), names)


def take(folder: Folder, shelved: pa.Table, known: dict[str, Row], into: Path) -> Delivery:
    with folder.connect() as connection:
        saved = saved_models.read(connection)
        models = [
            m for site in built_sites(connection) if (m := ranking.model_for(saved, site, None))
        ]
        if not models:
            return Delivery(into, {})
        every = ranking.Filters(limit=None)
        connection.register("held", shelved)
        connection.execute(
            _CURRENT.format(queue=ranking.queue_sql(connection, models, every, with_decided=True))
        )
        changed = f"""
            select site, question_id, {", ".join(_COLUMNS)}
            from current anti join held using (site, question_id, outcome, version)
        """
        for name, sql in {"questions": changed, "texts": _TEXTS, "ended": _ENDED}.items():
            connection.sql(sql).write_parquet(
                str(into / f"{name}.parquet"), row_group_size=_BATCH_ROWS * 5
            )
        return Delivery(
            into, {m.site: _facts(connection, m, known.get(m.site, {})) for m in models}
        )


def put(shelf: Shelf, delivery: Delivery) -> None:
    """In one transaction, so that a page never shows half of it."""
    with shelf.opened() as store:
        store.execute("pragma shelf.synchronous = normal")
        store.create_function("searchable", 1, searchable)
        for name, statements in _SHELVING.items() if delivery.sites else ():
            with pq.ParquetFile(delivery.folder / f"{name}.parquet") as file:
                names = file.schema_arrow.names
                store.execute(f"create temp table arriving ({', '.join(names)})")
                for batch in file.iter_batches(_BATCH_ROWS):
                    store.executemany(
                        f"insert into arriving values ({', '.join('?' * len(names))})",
                        zip(*batch.to_pydict().values(), strict=True),
                    )
                    for statement in (*statements, "delete from arriving"):
                        store.execute(statement)
                store.execute("drop table arriving")
        _replace_sites(store, delivery.sites)


def _replace_sites(store: sqlite3.Connection, sites: dict[str, Row]) -> None:
    store.execute("delete from sites")
    store.executemany(
        "insert into sites values (?, ?)", [(s, json.dumps(f)) for s, f in sites.items()]
    )


def _facts(connection: Connection, model: saved_models.SavedModel, before: Row) -> Row:
    [(now_at, questions, flagged)] = connection.execute(
        """
        select
            (select max(moment) from snapshots where site = $site)::varchar,
            count(*), count(*) filter (is_flagged)
        from current where site = $site
        """,
        {"site": model.site},
    ).fetchall()
    verdicts = saved_models.verdicts([model])
    notes = [
        n for n in ranking.caveats(connection, [model], ranking.Filters()) if n not in verdicts
    ]
    return {
        "host": host_of(connection, model.site),
        "now_at": now_at,
        "open_questions": questions,
        "flagged": flagged,
        "model": {name: getattr(model, name) for name in ("model", "verdict", "verdict_in_words")},
        "notes": notes,
        "replay": _replay(connection, model.site, before.get("replay")),
    }


def _replay(connection: Connection, site: str, before: Row | None) -> Row | None:
    """The site's latest replay of the whole queue, at its own budget and each of the BUDGETS."""
    found = connection.execute(
        """
        select run, evaluated_at::varchar, coalesce(per_day, 1) from evaluation_runs
        where site = ? and protocol = 'replay' and row_condition is null and left_out = []
            and leaks = []
        order by evaluated_at desc limit 1
        """,
        [site],
    ).fetchall()
    if not found or (before and before["made_at"] == found[0][1]):
        return before if found else None
    [(run, made_at, own_per_day)] = found
    rows = connection.execute("from evaluation_replay where site = ? and run = ?", [site, run]).df()
    budgets: dict[str, Any] = {}
    for per_day in {*BUDGETS, own_per_day}:
        results = replay.Replay.of(rows[:0], replay.with_shown(rows, per_day)).results
        results = results.assign(per_day=per_day).drop(columns=["run", "site"])
        budgets[str(per_day)] = json.loads(results.to_json(orient="records"))
    return {"made_at": made_at, "per_day": own_per_day, "budgets": budgets}
