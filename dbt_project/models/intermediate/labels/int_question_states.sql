{{ config(materialized='incremental', meta={'grows_by': 'snapshot_date'}) }}

with posts as not materialized (
    select * from {{ ref('stg_posts') }}
    {{ where_new_snapshots() }}
),

coverage as (
    select * from {{ ref('int_coverage') }}
),

answers as (
    select
        site,
        snapshot_date,
        parent_id as question_id,
        count(*) as answer_count,
        bool_or(score > 0) as has_upvoted_answer
    from posts
    where post_type_id = 2 and deletion_date is null
    group by all
),

comments as (
    select
        site,
        snapshot_date,
        post_id as question_id,
        count(*) as comment_count
    from {{ ref('stg_comments') }}
    {{ where_new_snapshots() }}
    group by all
),

notices as (
    select
        site,
        snapshot_date,
        post_id as question_id,
        case
            when post_history_type_id not in (14, 15, 36)
                then post_history_type_id = 10 and comment in ('1', '101')
        end as is_duplicate,
        case
            -- A migration that is rejected is unlocked, and may be reopened.
            when post_history_type_id in (11, 15) then false
            -- Type 17 is the old code for a migration in either direction.
            when post_history_type_id = 35 or (post_history_type_id = 17 and comment like 'to %')
                then true
        end as is_migrated,
        post_history_type_id = 36
        or (post_history_type_id = 17 and comment like 'from %') as is_migrated_in,
        case when post_history_type_id in (14, 15) then post_history_type_id = 14 end as is_locked,
        creation_date
    from {{ ref('stg_post_history') }}
    where post_history_type_id in (10, 11, 14, 15, 17, 35, 36)
    {% call for_batch() %}and {{ in_batch_snapshots() }}{% endcall %}
    union all by name
    select
        site,
        snapshot_date,
        post_id as question_id,
        true as is_duplicate
    from {{ ref('stg_post_links') }}
    where link_type_id = 3
    {% call for_batch() %}and {{ in_batch_snapshots() }}{% endcall %}
    union all by name
    select
        site,
        snapshot_date,
        post_id as question_id,
        creation_date as reopen_voted_at
    from {{ ref('stg_votes') }}
    where vote_type_id = 7
    {% call for_batch() %}and {{ in_batch_snapshots() }}{% endcall %}
),

moderation as (
    select
        site,
        snapshot_date,
        question_id,
        bool_or(is_duplicate) as is_duplicate,
        arg_max(is_migrated, (creation_date, is_migrated)) as is_migrated,
        bool_or(is_migrated_in) as is_migrated_in,
        arg_max(is_locked, (creation_date, is_locked)) as is_locked,
        max(reopen_voted_at) as reopen_voted_at
    from notices
    group by all
),

questions as (
    select
        posts.*,
        posts.post_id as question_id,
        -- A deletion list keeps a deleted question's score and closure, and blanks the rest.
        posts.deletion_date is not null and (
            posts.owner_user_id is null or (coverage.has_bodies and posts.body is null)
        ) as is_stripped
    from posts
    inner join coverage using (site, snapshot_date)
    where posts.post_type_id = 1 and not coverage.is_copy
)

select
    questions.site,
    questions.snapshot_date,
    questions.question_id,
    questions.creation_date as asked_at,
    questions.owner_user_id,
    questions.score,
    questions.view_count,
    coalesce(
        questions.answer_count,
        case
            when coverage.is_whole and coverage.has_answers and not questions.is_stripped
                then coalesce(answers.answer_count, 0)
        end
    ) as answer_count,
    coalesce(
        questions.comment_count,
        case
            when coverage.has_comments and not questions.is_stripped
                then coalesce(comments.comment_count, 0)
        end
    ) as comment_count,
    questions.favorite_count,
    questions.closed_date as closed_at,
    case when coverage.has_closures then questions.closed_date is not null end as is_closed,
    coalesce(questions.closed_reason ilike '%duplicate%', moderation.is_duplicate) as is_duplicate,
    case
        when questions.is_stripped then null
        when coverage.has_acceptance then questions.accepted_answer_id is not null
    end as has_accepted_answer,
    questions.is_answered,
    case
        when questions.is_stripped then null
        else
            coalesce(
                questions.is_answered,
                questions.accepted_answer_id is not null or answers.has_upvoted_answer is true
            )
    end as has_good_answer,
    case
        when coverage.has_owners and not questions.is_stripped then questions.owner_user_id is null
    end as is_owner_deleted,
    case
        when coverage.has_edit_dates and not questions.is_stripped
            then questions.last_edit_date is not null
    end as is_edited,
    case
        when questions.migrated_to is not null or moderation.is_migrated then true
        when coverage.has_history then false
    end as is_migrated,
    case
        when questions.migrated_from is not null or moderation.is_migrated_in then true
    end as is_migrated_in,
    case
        when questions.locked_date is not null or moderation.is_locked then true
        when coverage.has_history or coverage.has_locks then false
    end as is_locked,
    moderation.reopen_voted_at,
    questions.is_stripped,
    questions.last_edit_date,
    questions.last_activity_date,
    questions.deletion_date
from questions
inner join coverage using (site, snapshot_date)
left join answers using (site, snapshot_date, question_id)
left join comments using (site, snapshot_date, question_id)
left join moderation using (site, snapshot_date, question_id)
