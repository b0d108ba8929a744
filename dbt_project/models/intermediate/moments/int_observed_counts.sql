{{ config(materialized='view', meta={
    'own_moment': "A snapshot's counts are true at its own moment, if its date is known."
}) }}

select
    site,
    states.question_id,
    snapshot_date,
    snapshots.moment as moment_at,
    states.score,
    states.answer_count,
    states.comment_count,
    states.has_accepted_answer
from {{ ref('int_question_states') }} as states
inner join {{ ref('stg_snapshots') }} as snapshots using (site, snapshot_date)
where not snapshots.is_undated and {{ is_chosen() }}
