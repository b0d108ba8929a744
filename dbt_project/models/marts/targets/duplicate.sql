with closures as (
    select * from {{ ref('closed') }}
),

states as (
    select * from {{ ref('int_question_states') }}
),

snapshots_with_reasons as (
    select * from {{ ref('stg_snapshots') }}
    where
        list_contains("columns", 'posts.closed_reason')  -- noqa: RF06
        or list_contains(tables, 'post_history') and not list_contains(cut_tables, 'post_history')
        or list_contains(tables, 'post_links')
),

reasons as (
    select
        site,
        question_id,
        arg_max(states.is_duplicate is true, snapshot_date)
        filter (where states.is_closed) as is_duplicate
    from states
    semi join snapshots_with_reasons using (site, snapshot_date)
    group by site, question_id
)

select
    site,
    question_id,
    closures.label and reasons.is_duplicate as label,
    case when reasons.is_duplicate then closures.known_at end as known_at
from closures
inner join reasons using (site, question_id)
