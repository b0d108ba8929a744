{{ config(materialized='view') }}

with labels as (
    select * from {{ ref('question_labels') }}
    where {{ is_chosen() }}
),

coverage as (
    select * from {{ ref('int_coverage') }}
),

endings as (
    select
        site,
        post_id as question_id,
        known_at
    from {{ ref('int_post_events') }}
    where kind in ('closed', 'closing') and {{ is_chosen('post_id') }}
    union all
    select
        site,
        question_id,
        unnest([closed_at, deleted_at]) as known_at
    from labels
),

-- An ending would have been seen until then. A site with no source of closures has no rows.
watches as (
    select
        site,
        states.question_id,
        max(coverage.moment) as watched_until
    from {{ ref('int_question_states') }} as states
    inner join coverage using (site, snapshot_date)
    where states.is_closed is not null and {{ is_chosen() }}
    group by site, states.question_id
),

latest as (
    select
        site,
        max(moment) as now_at
    from coverage
    group by site
),

next_endings as (
    select
        moments.site,
        moments.question_id,
        moments.moment_at,
        moments.moment_at + interval 30 day as settled_at,
        min(endings.known_at) as ended_at
    from {{ ref('int_moments') }} as moments
    left join endings
        on
            moments.site = endings.site
            and moments.question_id = endings.question_id
            and moments.moment_at <= endings.known_at
    group by moments.site, moments.question_id, moments.moment_at
)

select
    site,
    question_id,
    next_endings.moment_at,
    (next_endings.ended_at <= next_endings.settled_at) is true as label,
    case when label then next_endings.ended_at end as known_at,
    next_endings.settled_at,
    not labels.is_migrated
    and (
        watches.watched_until >= next_endings.settled_at
        or labels.deleted_at <= next_endings.settled_at
    ) is true as is_fit
from next_endings
inner join labels using (site, question_id)
inner join watches using (site, question_id)
inner join latest using (site)
where next_endings.settled_at <= latest.now_at
