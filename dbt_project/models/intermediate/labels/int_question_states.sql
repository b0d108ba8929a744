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
        post_history_type_id = 10 and comment in ('1', '101') as is_duplicate,
        case
            when post_history_type_id = 11 then false
            -- Type 17 is the old code for a migration in either direction.
            when post_history_type_id = 35 or (post_history_type_id = 17 and comment like 'to %')
                then true
        end as is_migrated,
        creation_date
    from {{ ref('stg_post_history') }}
    where post_history_type_id in (10, 11, 17, 35)
    {% call for_batch() %}and {{ in_batch_snapshots() }}{% endcall %}
    union all
    select
        site,
        snapshot_date,
        post_id as question_id,
        true as is_duplicate,
        null as is_migrated,
        creation_date
    from {{ ref('stg_post_links') }}
    where link_type_id = 3
    {% call for_batch() %}and {{ in_batch_snapshots() }}{% endcall %}
),

moderation as (
    select
        site,
        snapshot_date,
        question_id,
        bool_or(is_duplicate) as is_duplicate,
        -- A question that is reopened after its migration was rejected is back.
        arg_max(is_migrated, (creation_date, is_migrated)) as is_migrated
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
    where posts.post_type_id = 1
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
            when coverage.is_whole and coverage.has_parents and not questions.is_stripped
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
    moderation.is_duplicate,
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
    case when coverage.has_history then moderation.is_migrated is true end as is_migrated,
    questions.is_stripped,
    questions.last_edit_date,
    questions.last_activity_date,
    questions.deletion_date
from questions
inner join coverage using (site, snapshot_date)
left join answers using (site, snapshot_date, question_id)
left join comments using (site, snapshot_date, question_id)
left join moderation using (site, snapshot_date, question_id)
