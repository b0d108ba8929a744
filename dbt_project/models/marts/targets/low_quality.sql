with labels as not materialized (
    select * from {{ ref('question_labels') }}
    where is_fit_for_low_quality
),

events as not materialized (
    select
        site,
        post_id as question_id,
        kind,
        known_at
    from {{ ref('int_post_events') }}
),

closures as (
    select * from events
    where kind = 'closed'
),

score_changes as (
    select
        site,
        question_id,
        events.known_at,
        sum(case when events.kind = 'up' then 1 else -1 end) as change
    from events
    inner join labels using (site, question_id)
    where events.kind in ('up', 'down') and labels.score < 0
    group by site, question_id, events.known_at
),

running_scores as (
    select
        *,
        sum(change) over (partition by site, question_id order by known_at) as score
    from score_changes
),

-- The last time that the score fell below zero.
negative_scores as (
    select
        site,
        question_id,
        max(known_at) as known_at
    from running_scores
    where score < 0 and score - change >= 0
    group by site, question_id
)

select
    site,
    question_id,
    labels.is_low_quality as label,
    least(
        labels.deleted_at,
        case when labels.is_closed then coalesce(closures.known_at, labels.closed_at) end,
        negative_scores.known_at
    ) as known_at
from labels
left join closures using (site, question_id)
left join negative_scores using (site, question_id)
