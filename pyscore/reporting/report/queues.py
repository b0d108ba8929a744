"""The open questions that the report holds, within a size that can be mailed."""

import base64
import gzip
import html
import json
from collections.abc import Sequence

from pyscore.formatting.terminal import inert
from pyscore.registry.saved_models import SavedModel
from pyscore.reporting.report.content import Queue, Row
from pyscore.review import ranking
from pyscore.warehouse.connection import Connection
from pyscore.warehouse.quoting import literal

# Both bounds are for the whole file.
MAX_QUESTIONS = 20_000
MAX_BYTES = 8_000_000
TEXT_LENGTH = 1_000  # characters of each question

_FIELDS = "question_id probability is_flagged title text tags reasons score age_days link".split()


def read(connection: Connection, model: SavedModel) -> Queue:
    """The riskiest first. Those that the model learned from follow, newest first, with no risk."""
    every = ranking.queue_sql(connection, [model], ranking.Filters(limit=None))
    sql = f"""
        select
            question_id, title, tags, score, age_days, link,
            case when not is_in_sample then round(probability, 5) end as probability,
            case when not is_in_sample then reasons end as reasons,
            is_flagged and not is_in_sample as is_flagged
        from ({every}) as every
        order by
            case when not is_in_sample then every.probability end desc nulls last,
            asked_at desc, question_id
        limit {MAX_QUESTIONS}
    """
    counts = f"select count(*), count(*) filter (is_in_sample) from ({every})"
    [(open_questions, in_sample)] = connection.sql(counts).fetchall()
    return Queue(model, open_questions, in_sample, connection.sql(sql).to_dicts())


def fill(connection: Connection, queues: Sequence[Queue]) -> None:
    """Cut the queues to the file's bounds, give each question its text, and pack them."""
    _cut(queues, MAX_QUESTIONS)
    for queue in queues:
        texts = _texts(connection, queue)
        queue.questions = [_shown(row, texts[row["question_id"]]) for row in queue.questions]
    while True:
        for queue in queues:
            queue.packed = _packed(queue.questions)
        size, held = sum(len(q.packed) for q in queues), sum(len(q.questions) for q in queues)
        if size <= MAX_BYTES or not held:
            return
        _cut(queues, int(0.95 * held * MAX_BYTES / size))


def _cut(queues: Sequence[Queue], room: int) -> None:
    """Each gets an equal share, and what a short queue leaves goes to the longer ones."""
    for done, queue in enumerate(sorted(queues, key=lambda queue: len(queue.questions))):
        del queue.questions[room // (len(queues) - done) :]
        room -= len(queue.questions)


def _texts(connection: Connection, queue: Queue) -> dict[int, str]:
    """As last seen, without markup."""
    ids = ",".join(str(row["question_id"]) for row in queue.questions)
    site = literal(queue.model.site)
    sql = f"""
        with held as (
            select question_id, last_seen_on from question_labels
            where site = {site} and question_id in (select unnest(cast(? as bigint[])))
        ),

        latest as (
            select question_id, body
            from held
            inner join staging.stg_posts on question_id = post_id and last_seen_on = snapshot_date
            where site = {site} and post_type_id = 1
        )

        select question_id, coalesce(nullif(latest.body, ''), asked.body, '') as html_text
        from held
        left join (from question_text where site = {site}) as asked using (question_id)
        left join latest using (question_id)
    """
    spaced = "regexp_replace(html_text, '<(br|/(p|li|td|th|pre|h[1-6]))\\b[^>]*>', ' ', 'g')"
    # With room for entities and runs of spaces, which then shrink.
    plain = f"left(regexp_replace({spaced}, '<[^>]*>', '', 'g'), {4 * TEXT_LENGTH})"
    found = connection.execute(f"select question_id, {plain} from ({sql})", [f"[{ids}]"])
    return {key: " ".join(html.unescape(text).split()) for key, text in found.fetchall()}


def _shown(row: Row, text: str) -> Row:
    return row | {
        "title": inert(row["title"] or f"Question {row['question_id']}"),
        "text": inert(text[:TEXT_LENGTH]) + "\N{HORIZONTAL ELLIPSIS}" * (len(text) > TEXT_LENGTH),
        "tags": [inert(tag) for tag in row["tags"] or []],
        "reasons": [inert(reason) for reason in row["reasons"] or []],
    }


def _packed(questions: Sequence[Row]) -> str:
    """JSON by column, which compresses best, in gzip and Base64."""
    columns = {name: [row[name] for row in questions] for name in _FIELDS}
    text = json.dumps(columns, ensure_ascii=False, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), 5, mtime=0)).decode()
