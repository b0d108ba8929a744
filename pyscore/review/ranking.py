"""The review queue: live, open questions by predicted risk."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pyscore.warehouse.connection import Connection
from pyscore.warehouse.outputs.results import Row
from pyscore.warehouse.quoting import literal

_OWN_DOMAINS = re.compile(r"(\w+\.)*(stackoverflow|serverfault|superuser|askubuntu|stackapps)")
_HOST = re.compile(r"[a-z0-9-]+(\.[a-z0-9-]+)*")


@dataclass(frozen=True)
class Filters:
    """Ages are in days at the site's latest snapshot. A question needs any one of the `tags`."""

    tags: Sequence[str] = ()
    min_age: float | None = None
    max_age: float | None = None
    flagged: bool = False
    limit: int | None = None


def host_of(connection: Connection, site: str) -> str | None:
    """The host that a snapshot names, else the one that the network would give a dump's name."""
    [(host, is_dump, is_synthetic)] = connection.execute(
        "select arg_max(host, snapshot_date), bool_or(is_whole), bool_or(is_synthetic) "
        f"from snapshots where site = {literal(site)}"
    ).fetchall()
    name = site.lower()
    if host:
        host = re.sub(r"^https?://|/$", "", host.lower())
    elif name.endswith((".com", ".net")):
        host = name
    elif _OWN_DOMAINS.fullmatch(name):
        host = f"{name}.com"
    elif name.endswith("mathoverflow"):
        host = f"{name}.net"
    elif is_dump and not is_synthetic:
        host = f"{name}.stackexchange.com"
    return host if host and _HOST.fullmatch(host) else None


def is_outlook(model: Row) -> bool:
    return bool(model["model"].startswith("outlook"))


def caveats(connection: Connection, models: Sequence[Row], filters: Filters) -> Iterator[str]:
    """What a reader of this queue should know."""
    if any(row["has_stale_predictions"] for row in models):
        yield "The predictions are older than the tables. Run `pyscore predict`."
    if any(map(is_outlook, models)):
        yield "This is the outlook: risk from the latest state, not from the moment of asking."
    for site, is_synthetic, has_tags in connection.execute(
        "select site, bool_or(is_synthetic), bool_or('posts.tags' in columns) from snapshots "
        f"where site in ({', '.join(literal(row['site']) for row in models)}) group by site"
    ).fetchall():
        if is_synthetic:
            yield f"The questions of {site} are synthetic."
        if filters.tags and not has_tags:
            yield f"No snapshot of {site} has tags, so none of its questions can match."


def queue_sql(connection: Connection, models: Sequence[Row], filters: Filters) -> str:
    """The query for the queue, by the predictions of one saved model for each site."""
    chosen = ", ".join(
        f"({literal(row['site'])}, {literal(row['model'])}, {literal(row['target'])}, "
        f"{literal(host_of(connection, row['site']) or '')})"
        for row in models
    )
    sites = ", ".join(literal(row["site"]) for row in models)
    tags = ", ".join(literal(tag.lower()) for tag in filters.tags)
    tagged = f"from shown where list_has_any([lower(tag) for tag in tags], [{tags}])"
    conditions = {
        f"age_days >= {literal(str(filters.min_age))}": filters.min_age is not None,
        f"age_days <= {literal(str(filters.max_age))}": filters.max_age is not None,
        "is_flagged": filters.flagged,
        f"(site, question_id) in (select site, question_id {tagged})": bool(tags),
    }
    wanted = "".join(f" and {sql}" for sql, is_set in conditions.items() if is_set)
    limit = "" if filters.limit is None else f"limit {int(filters.limit)}"
    order = "order by probability desc, asked_at desc, site, question_id"
    # Text is joined after the limit, so that only numbers are ranked.
    return f"""
        with latest as not materialized (
            select site, post_id as question_id, snapshot_date as last_seen_on, title, tags
            from staging.stg_posts
            where site in ({sites}) and post_type_id = 1
        ),

        shown as not materialized (
            select site, question_id, coalesce(latest.tags, asked.tags) as tags
            from question_labels
            inner join question_text as asked using (site, question_id)
            left join latest using (site, question_id, last_seen_on)
        ),

        ranked as (
            select
                site, question_id, model, target, host, probability, asked_at, score, last_seen_on,
                date_diff('millisecond', asked_at, moment) / 86400000 as age_days
            from predictions
            inner join (values {chosen}) as chosen (site, model, target, host)
                using (site, model, target)
            inner join (select site, max(moment) as moment from snapshots group by site)
                using (site)
            inner join question_labels using (site, question_id)
            where is_deleted is not true and is_closed is not true {wanted}
            {order}
            {limit}
        )

        select
            site,
            question_id,
            probability,
            is_flagged,
            coalesce(nullif(latest.title, ''), asked.title) as title,
            coalesce(latest.tags, asked.tags) as tags,
            asked_at,
            round(age_days, 1) as age_days,
            score,
            reasons,
            'https://' || nullif(host, '') || '/questions/' || question_id as link,
            model,
            target,
            is_in_sample
        from ranked
        inner join predictions using (site, question_id, model, target, probability)
        inner join question_text as asked using (site, question_id)
        left join latest using (site, question_id, last_seen_on)
        {order}
    """
