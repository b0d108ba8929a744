{{ config(materialized='view') }}

with labels as not materialized (
    select * from {{ ref('question_labels') }}
),

events as not materialized (
    select * from {{ ref('int_post_events') }}
),

closures as (
    select
        site,
        post_id as question_id,
        known_at
    from events
    where kind = 'closed'
),

score_changes as (
    select
        events.site,
        labels.question_id,
        events.known_at,
        sum(case when events.kind = 'up' then 1 else -1 end) as change
    from events
    inner join labels on events.site = labels.site and events.post_id = labels.question_id
    where events.kind in ('up', 'down') and labels.score < 0
    group by events.site, labels.question_id, events.known_at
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
),

dated as not materialized (
    select
        labels.*,
        labels.deleted_at as deleted_known_at,
        case
            when labels.is_closed then coalesce(closures.known_at, labels.closed_at)
        end as closed_known_at,
        least(deleted_known_at, closed_known_at, negative_scores.known_at) as low_quality_known_at
    from labels
    left join closures using (site, question_id)
    left join negative_scores using (site, question_id)
)

{% for target in ['deleted', 'closed', 'low_quality'] -%}
select
    site,
    question_id,
    '{{ target }}' as target,
    is_{{ target }} as label,
    {{ target }}_known_at as known_at,
    asked_at + interval {{ var('settling_days') | int }} day as settled_at
from dated
where is_fit_for_{{ target }}
{% if not loop.last %}union all{% endif %}
{% endfor -%}
