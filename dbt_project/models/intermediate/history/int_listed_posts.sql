{{ config(materialized='incremental', meta={
    'grows_by': 'snapshot_date',
    'limits_time': 'A list is continued only by a dump before it, or by the opening of the account.'
}) }}

with coverage as (
    select * from {{ ref('int_coverage') }}
),

-- A fetch records the writing of each post in a user's list as the first row of its history.
listed as (
    select
        site,
        snapshot_date,
        post_id,
        user_id,
        post_history_type_id = 1 as is_question,
        creation_date as created_at,
        try_cast(regexp_extract(comment, 'questions since (\S+)', 1) as timestamp)
            as questions_since,
        try_cast(regexp_extract(comment, 'answers since (\S+)', 1) as timestamp) as answers_since
    from {{ ref('stg_post_history') }}
    where post_history_id < 0 and user_id is not null
    {% call for_batch() %}and {{ in_batch_snapshots() }}{% endcall %}
),

fetches as (
    select
        site,
        snapshot_date,
        is_fetch,
        max(newest_at) filter (where is_whole and has_owners and has_answers)
            over (partition by site order by snapshot_date) as dumped_until
    from coverage
),

-- Until this time, a user's posts are known without the list.
continued as (
    select
        listed.*,
        greatest(fetches.dumped_until, accounts.joined_at, timestamp '1970-01-01') as known_until
    from listed
    inner join fetches
        on listed.site = fetches.site and listed.snapshot_date = fetches.snapshot_date
    left join {{ ref('int_accounts') }} as accounts
        on
            listed.site = accounts.site
            and listed.user_id = accounts.user_id
            and listed.snapshot_date >= accounts.seen_on
    where fetches.is_fetch
)

select
    site,
    snapshot_date,
    post_id,
    user_id,
    is_question,
    created_at,
    (questions_since <= known_until) is true as has_earlier_questions,
    (answers_since <= known_until) is true as has_earlier_answers
from continued
order by site, user_id
