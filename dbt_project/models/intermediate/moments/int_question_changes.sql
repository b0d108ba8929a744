{{ config(materialized='view') }}

with coverage as (
    select * from {{ ref('int_coverage') }}
),

events as not materialized (
    select * from {{ ref('int_post_events') }}
),

posts as not materialized (
    select * from {{ ref('stg_posts') }}
),

-- Snapshots with other tables or columns tell other things of the same question.
states as (
    select
        site,
        states.question_id,
        snapshot_date as seen_on,
        coverage.is_fetch,
        hash(
            states.score, states.answer_count, states.comment_count, states.has_accepted_answer,
            states.last_activity_date, states.last_edit_date, states.deletion_date,
            states.is_closed, snapshots."columns", snapshots.cut_tables,  -- noqa: RF06
            snapshots.is_whole, snapshots.is_undated, coverage.has_answers
        ) as state
    from {{ ref('int_question_states') }} as states
    inner join coverage using (site, snapshot_date)
    inner join {{ ref('stg_snapshots') }} as snapshots using (site, snapshot_date)
),

answers as (
    select
        site,
        post_id,
        parent_id as question_id,
        min(snapshot_date) as seen_on
    from posts
    where post_type_id = 2
    group by site, post_id, parent_id
)

select
    site,
    question_id,
    seen_on
from states
qualify
    is_fetch
    or state is distinct from lag(state) over (partition by site, question_id order by seen_on)
union all
select
    site,
    question_id,
    seen_on
from answers
union all
select
    site,
    coalesce(answers.question_id, post_id) as question_id,
    events.seen_on
from events
left join answers using (site, post_id)
union all
select
    site,
    post_id as question_id,
    min(snapshot_date) as seen_on
from {{ ref('stg_post_links') }}
group by site, post_id, related_post_id
union all
-- For a week, the time since a comment still counts.
select
    site,
    events.post_id as question_id,
    coverage.snapshot_date as seen_on
from events
inner join coverage using (site)
where
    events.kind = 'comment'
    and events.known_at between coverage.previous_moment - interval 7 day and coverage.moment
