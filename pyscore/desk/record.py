"""What became of the questions that the desk has shown."""

from pyscore.desk.shelf import Row, Shelf

LATEST = 50

# `place` is a question's rank by risk, among those first shown on its day.
_SEEN = """
with keys as (
    select question_id from shown where site = :site
    union
    select question_id from latest where site = :site
),

seen as (
    select
        keys.question_id, title, link, outcome, decision, shown.probability,
        substr(coalesce(shown_at, decided_at), 1, 10) as day, decided_at,
        outcome in ('closed', 'deleted') as has_ended,
        row_number() over (
            partition by substr(coalesce(shown_at, decided_at), 1, 10)
            order by shown.probability desc, keys.question_id
        ) as place
    from keys
    left join shown on shown.site = :site and shown.question_id = keys.question_id
    left join (select * from latest where site = :site) using (question_id)
    left join questions on questions.site = :site and questions.question_id = keys.question_id
)
"""


def read(shelf: Shelf, site: str, per_day: int) -> Row:
    queries = {
        "totals": """
            select
                count(*) as shown, count(decision) as decided, count(distinct day) as days,
                total(has_ended) as ended, total(place <= :per_day) as within_budget,
                total(has_ended and place <= :per_day) as caught
            from seen
        """,
        "by_decision": """
            select
                decision, count(*) as questions, total(outcome = 'open') as open,
                total(outcome = 'closed') as closed, total(outcome = 'deleted') as deleted,
                total(coalesce(outcome, 'unknown') = 'unknown') as unknown
            from seen group by decision order by decision is null, decision
        """,
        "latest": f"select * from seen order by decided_at desc, day desc, place limit {LATEST}",
    }
    with shelf.opened() as store:
        values = {"site": site, "per_day": per_day}
        return {
            name: [*map(dict, store.execute(_SEEN + sql, values))] for name, sql in queries.items()
        }
