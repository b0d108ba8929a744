{{ config(materialized='incremental', meta={
    'grows_by': 'seen_on',
    'has_parts': true,
    'reads_snapshot_time': {
        'closed_date': 'A closure is an event of its time, from the snapshot that first shows it.'
    }
}) }}

with coverage as (
    select * from {{ ref('int_coverage') }}
),

shown_votes as not materialized (
    select
        site,
        vote_id,
        post_id,
        snapshot_date as seen_on,
        -- Dumps keep only a vote's day, so it is certain only once that day is over.
        date_trunc('day', creation_date) + interval 1 day as known_at,
        case vote_type_id
            when 1 then 'accepted' when 2 then 'up' when 3 then 'down' when 4 then 'offensive'
            when 5 then 'favorite' when 6 then 'close_vote' when 7 then 'reopen_vote'
            when 8 then 'bounty_start' when 9 then 'bounty_end' when 10 then 'deletion_vote'
            when 11 then 'undeletion_vote' when 12 then 'spam' when 15 then 'moderator_review'
            when 16 then 'edit_approved'
        end as kind,
        case when vote_type_id = 8 then user_id end as by_user_id
    from {{ ref('stg_votes') }}
    where kind is not null and post_id is not null and creation_date is not null
    {{ and_in_part('post_id') }}
),

shown_comments as not materialized (
    select
        site,
        comment_id,
        post_id,
        snapshot_date as seen_on,
        creation_date as known_at,
        'comment' as kind,
        user_id as by_user_id
    from {{ ref('stg_comments') }}
    where creation_date is not null {{ and_in_part('post_id') }}
),

shown_rulings as not materialized (
    select
        site,
        post_history_id,
        post_id,
        snapshot_date as seen_on,
        creation_date as known_at,
        case post_history_type_id when 10 then 'closing' else 'reopening' end as kind,
        null::bigint as by_user_id
    from {{ ref('stg_post_history') }}
    where post_history_type_id in (10, 11) and post_id is not null and creation_date is not null
    {{ and_in_part('post_id') }}
),

votes as (
    select * exclude (vote_id) from ({{ first_shown('shown_votes', 'votes') }})
),

comments as (
    select * exclude (comment_id) from ({{ first_shown('shown_comments', 'comments') }})
),

rulings as (
    select * exclude (post_history_id) from ({{ first_shown('shown_rulings', 'post_history') }})
),

-- Each of these happens to a post once, however many rows report it.
milestones as (
    select * from votes
    where kind = 'accepted'
    union all
    select * replace ('closed' as kind) from rulings
    where kind = 'closing'
    union all
    select
        posts.site,
        posts.post_id,
        posts.snapshot_date as seen_on,
        posts.closed_date as known_at,
        'closed' as kind,
        null as by_user_id
    from {{ ref('stg_posts') }} as posts
    inner join coverage using (site, snapshot_date)
    where posts.closed_date is not null and not coverage.has_history
    {{ and_in_part('posts.post_id') }}
    {% call for_batch() %}and {{ in_batch_snapshots() }}{% endcall %}
    union all
    select
        site,
        question_id as post_id,
        seen_on,
        known_at,
        'deleted' as kind,
        null as by_user_id
    from {{ ref('int_deletion_proofs') }}
    {{ where_new_snapshots('seen_on') }} {{ and_in_part('question_id') }}
)

select * from milestones
{% call for_later_batch() %}anti join {{ this }} using (site, post_id, kind){% endcall %}
qualify row_number() over (partition by site, post_id, kind order by seen_on, known_at) = 1
union all
select * from votes
where kind <> 'accepted'
union all
select * from comments
union all
select * from rulings
