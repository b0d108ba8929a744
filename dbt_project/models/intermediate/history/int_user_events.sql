{{ config(materialized='incremental', meta={'grows_by': 'seen_on', 'has_parts': true}) }}

with post_events as not materialized (
    select * from {{ ref('int_post_events') }}
    {{ where_changed_sites() }} {{ and_in_part('post_id') }}
),

shown_posts as not materialized (
    select
        site,
        post_id,
        owner_user_id as user_id,
        post_type_id = 1 as is_question,
        creation_date as created_at,
        snapshot_date as seen_on
    from {{ ref('stg_posts') }}
    where post_type_id in (1, 2) {{ and_in_part('post_id') }}
    union all
    select
        site,
        post_id,
        user_id,
        is_question,
        created_at,
        snapshot_date as seen_on
    from {{ ref('int_listed_posts') }}
    where true {{ and_in_part('post_id') }}
),

-- Owners change and vanish. A post stays with the first one that a snapshot names.
posts as (
    select * from shown_posts
    where user_id is not null
    {% call for_batch() %}and {{ in_batch_sites() }}{% endcall %}
    {% call for_later_batch() -%}
    and post_id in (
        select post_id from shown_posts where {{ in_batch_snapshots('seen_on') }}
        union all
        select post_id from post_events where seen_on >= getvariable('since')
    )
    {%- endcall %}
    qualify row_number() over (partition by site, post_id order by seen_on) = 1
),

shown_badges as not materialized (
    select
        site,
        badge_id,
        user_id,
        snapshot_date as seen_on,
        date as known_at,
        case
            when name in (
                'Nice Answer', 'Good Answer', 'Great Answer', 'Favorite Answer', 'Stellar Answer',
                'Enlightened', 'Guru', 'Populist', 'Necromancer', 'Revival', 'Self-Learner',
                'Teacher', 'Tenacious', 'Unsung Hero', 'Lifejacket', 'Lifeboat', 'Generalist',
                'Explainer', 'Refiner', 'Illuminator'
            ) then 'answer_badge'
            when name in (
                'Nice Question', 'Good Question', 'Great Question', 'Favorite Question',
                'Stellar Question', 'Popular Question', 'Notable Question', 'Famous Question',
                'Student', 'Scholar', 'Curious', 'Inquisitive', 'Socratic', 'Tumbleweed',
                'Altruist', 'Benefactor', 'Investor', 'Promoter'
            ) then 'question_badge'
            else 'other_badge'
        end as kind,
        -- A tag's badge has the tag's name, and every other name has a capital.
        case when name = lower(name) then name end as tag
    from {{ ref('stg_badges') }}
    where user_id is not null and date is not null {{ and_in_part('badge_id') }}
),

badges as (
    {{ first_shown('shown_badges', 'badges') }}
),

events as (
    select
        site,
        user_id,
        seen_on,
        created_at as known_at,
        'posted' as kind,
        post_id,
        is_question,
        null::varchar as tag
    from posts
    union all
    select
        posts.site,
        posts.user_id,
        greatest(post_events.seen_on, posts.seen_on) as seen_on,
        -- Merges leave events older than their post, which must not count before it.
        greatest(post_events.known_at, posts.created_at) as known_at,
        post_events.kind,
        posts.post_id,
        posts.is_question,
        null as tag
    from post_events
    inner join posts using (site, post_id)
    -- A bounty is credited to whoever offers it.
    where
        post_events.by_user_id is distinct from posts.user_id
        and post_events.kind <> 'bounty_start'
    union all
    select
        site,
        by_user_id as user_id,
        seen_on,
        known_at,
        case when kind = 'comment' then 'commented' else kind end as kind,
        post_id,
        null as is_question,
        null as tag
    from post_events
    where by_user_id is not null
    union all
    select
        site,
        user_id,
        seen_on,
        known_at,
        kind,
        null as post_id,
        null as is_question,
        tag
    from badges
)

-- In this order, scoring a new question reads one asker's rows and skips the rest.
select * from events
{{ where_new_snapshots('seen_on') }}
order by user_id
