"""What became of a site's questions: in all, over time and by tag."""

from math import sqrt

from pyscore.reporting.report.content import OUTCOMES, Row
from pyscore.warehouse.connection import Connection
from pyscore.warehouse.quoting import literal

MIN_IN_PERIOD = 30  # questions; the rate among fewer is noise
MIN_IN_TAG = 20
MAX_TAGS = 200
RECENT_DAYS = 90

_DAYS_IN = {"day": 1, "week": 7, "month": 30, "quarter": 91}
# A rate is among the questions that a model of that outcome may be tested on.
_JUDGED = ", ".join(
    f"count(*) filter (is_fit_for_{name}) as {name}_judged, "
    f"count(*) filter (is_fit_for_{name} and is_{name}) as {name}_found"
    for name in OUTCOMES
)

Rows = list[Row]


def snapshots(connection: Connection, site: str) -> Rows:
    sql = f"""
        select
            snapshot_date, is_whole, is_synthetic, tables, posts_rows,
            coalesce(arrived.questions, 0) as new_questions
        from snapshots
        left join (
            select site, first_seen_on as snapshot_date, count(*) as questions
            from question_labels where site = {literal(site)} group by all
        ) as arrived using (site, snapshot_date)
        where site = {literal(site)}
        order by snapshot_date
    """
    return connection.sql(sql).to_dicts()


def totals(connection: Connection, site: str) -> Row:
    """Each outcome's count, and the number of questions for which it is known."""
    outcomes = ", ".join(
        f"count(*) filter (is_{name}) as {name}, count(is_{name}) as {name}_known"
        for name in OUTCOMES
    )
    sql = f"""
        select
            count(*) as questions, min(asked_at) as first_at, max(asked_at) as last_at, {outcomes},
            count(score) as negative_known
        from question_labels where site = {literal(site)}
    """
    return connection.sql(sql).to_dicts()[0]


def asked_a_day(connection: Connection, site: str, totals: Row) -> float | None:
    """Over the days up to the newest question, since a later snapshot may hold only old ones."""
    if not totals["questions"]:
        return None
    days = (totals["last_at"] - totals["first_at"]).total_seconds() / 86_400
    [(recent,)] = connection.execute(
        "select count(*) from question_labels "
        f"where site = ? and asked_at > ? - interval {RECENT_DAYS} day",
        [site, totals["last_at"]],
    ).fetchall()
    return recent / min(max(days, 1), RECENT_DAYS)


def timeline(connection: Connection, site: str, totals: Row) -> tuple[str, Rows]:
    """The shortest period that holds enough questions for a rate, and each one's outcomes."""
    days = (totals["last_at"] - totals["first_at"]).days if totals["questions"] else 0
    most_bars = min(max(totals["questions"] / (2 * MIN_IN_PERIOD), 6), 72)
    period = next((name for name, size in _DAYS_IN.items() if days / size <= most_bars), "year")
    columns = {"deleted": "is_deleted", "closed": "is_closed", "negative": "score"}
    unknowns = [f"{column} is null" for name, column in columns.items() if totals[f"{name}_known"]]
    is_too_young = "not is_fit_for_low_quality and last_seen_on < asked_at + interval 7 day"
    is_unknown = " or ".join(["is_low_quality is null", is_too_young, *unknowns])
    sql = f"""
        select
            cast(date_trunc('{period}', asked_at) as date) as starts_on,
            cast(date_trunc('{period}', min(asked_at)) + interval 1 {period} as date) as ends_on,
            count(*) as questions,
            count(*) filter (worst = 'deleted') as deleted,
            count(*) filter (worst = 'closed') as closed,
            count(*) filter (worst = 'negative') as negative,
            count(*) filter (worst = 'other') as other,
            count(*) filter (worst = 'unknown') as unknown,
            avg((first_seen_on > asked_at + interval 1 year)::integer) > 0.5 as is_of_survivors,
            {_JUDGED}
        from (
            select
                *,
                case
                    when is_deleted then 'deleted'
                    when is_closed then 'closed'
                    when is_low_quality then 'negative'
                    when {is_unknown} then 'unknown'
                    else 'other'
                end as worst
            from question_labels where site = {literal(site)}
        )
        group by starts_on
        order by starts_on
    """
    return period, [_with_rates(row, MIN_IN_PERIOD) for row in connection.sql(sql).to_dicts()]


def by_tag(connection: Connection, site: str) -> Rows:
    """Of the tags as asked, the most used first."""
    sql = f"""
        select tag, count(*) as questions, {_JUDGED}
        from (
            select question_id, unnest(list_distinct(tags)) as tag
            from question_text where site = {literal(site)}
        )
        inner join (from question_labels where site = {literal(site)}) using (question_id)
        group by tag
        having low_quality_judged >= {MIN_IN_TAG}
        order by questions desc, tag
        limit {MAX_TAGS}
    """
    return [_with_rates(row, MIN_IN_TAG) for row in connection.sql(sql).to_dicts()]


def _with_rates(row: Row, fewest: int) -> Row:
    for name in OUTCOMES:
        found, judged = row[f"{name}_found"], row[f"{name}_judged"]
        rate = (found / judged, *_wilson(found, judged)) if judged >= fewest else (None,) * 3
        row |= zip((f"{name}_rate", f"{name}_low", f"{name}_high"), rate, strict=True)
    return row


def _wilson(found: int, judged: int, z: float = 1.96) -> tuple[float, float]:
    """The 95% interval of a rate."""
    middle, half = found + z * z / 2, z * sqrt(found * (judged - found) / judged + z * z / 4)
    return max(middle - half, 0) / (judged + z * z), (middle + half) / (judged + z * z)
