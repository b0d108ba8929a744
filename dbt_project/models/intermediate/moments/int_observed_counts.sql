{{ config(materialized='view', meta={
    'own_moment': "A snapshot's counts are true at its own moment, if its date is known."
}) }}

select
    site,
    question_id,
    snapshot_date,
    -- A day has many fetches, and the last may not have shown this question.
    coalesce(lookups.seen_at, snapshots.moment) as moment_at,
    lookups.seen_at is not null as is_fetched,
    lookups.comments_listed_at,
    lookups.answers_listed_at,
    states.score,
    states.answer_count,
    states.comment_count,
    states.has_accepted_answer
from {{ ref('int_question_states') }} as states
inner join {{ ref('stg_snapshots') }} as snapshots using (site, snapshot_date)
left join {{ ref('stg_lookups') }} as lookups using (site, snapshot_date, question_id)
where not snapshots.is_undated and {{ is_chosen() }}
