"""The query that ranks the queue."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pyscore.learning.catalog import QUEUE_MODEL
from pyscore.registry.saved_models import SavedModel, verdicts
from pyscore.review import QUEUE_LENGTH
from pyscore.warehouse.connection import Connection
from pyscore.warehouse.quoting import literal
from pyscore.warehouse.sites import host_of

_DECIDED = """
select site, question_id from decisions
semi join intermediate.int_review_states using (site, question_id, state)
"""


@dataclass(frozen=True)
class Filters:
    """Ages are in days at the site's latest snapshot. A question needs any one of the `tags`."""

    site: str | None = None
    model: str | None = None
    tags: str | Sequence[str] = ()
    min_age: float | None = None
    max_age: float | None = None
    flagged: bool = False
    limit: int | None = QUEUE_LENGTH


def model_for(saved: Sequence[SavedModel], site: str, name: str | None) -> SavedModel | None:
    """The site's newest of this name; with no name `triage`, or failing that the current one."""
    of_site = [model for model in saved if model.site == site]
    found = [model for model in of_site if model.model == (name or QUEUE_MODEL)]
    if name is None and not any(model.predicted_on_build for model in found):
        found = [model for model in of_site if model.is_current] or found
    return max(found, key=lambda model: model.trained_at, default=None)


def caveats(
    connection: Connection, models: Sequence[SavedModel], filters: Filters
) -> Iterator[str]:
    """What a reader of this queue should know."""
    if any(row.has_stale_predictions for row in models):
        yield "The predictions are older than the tables. Run `pyscore predict`."
    yield from filter(None, {row.task.caveat for row in models})
    yield from verdicts(models)
    for site, is_synthetic, has_tags, is_undated in connection.execute(
        "select site, bool_or(is_synthetic), bool_or('posts.tags' in columns), "
        "bool_or(is_undated) from staging.stg_snapshots "
        f"where site in ({', '.join(literal(row.site) for row in models)}) group by site"
    ).fetchall():
        if is_synthetic:
            yield f"The questions of {site} are synthetic."
        if is_undated and any(row.model == QUEUE_MODEL for row in models):
            yield (
                f"An export of {site} has no date, so its scores and answers are not read. "
                "Add it again with --date."
            )
        if filters.tags and not has_tags:
            yield f"No snapshot of {site} has tags, so none of its questions can match."


def queue_sql(
    connection: Connection,
    models: Sequence[SavedModel],
    filters: Filters,
    *,
    with_decided: bool = False,
) -> str:
    """The query for the queue, by the predictions of one saved model for each site."""
    chosen = ", ".join(
        f"({literal(row.site)}, {literal(row.model)}, {literal(row.target)}, "
        f"{literal(host_of(connection, row.site) or '')})"
        for row in models
    )
    sites = ", ".join(literal(row.site) for row in models)
    named = [filters.tags] if isinstance(filters.tags, str) else filters.tags
    tags = ", ".join(literal(tag.lower()) for tag in named)
    tagged = f"from shown where list_has_any([lower(tag) for tag in tags], [{tags}])"
    conditions = {
        f"age_days >= {literal(str(filters.min_age))}": filters.min_age is not None,
        f"age_days <= {literal(str(filters.max_age))}": filters.max_age is not None,
        f"(site, question_id) not in ({_DECIDED})": not with_decided,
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
            is_in_sample,
            is_junk
        from ranked
        inner join predictions using (site, question_id, model, target, probability)
        inner join question_text as asked using (site, question_id)
        left join latest using (site, question_id, last_seen_on)
        {order}
    """
