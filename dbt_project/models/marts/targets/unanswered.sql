with posts as not materialized (
    select * from {{ ref('stg_posts') }}
),

labels as (
    select * from {{ ref('question_labels') }}
),

-- Only a whole snapshot shows that an answer does not exist.
wholes as (
    select * from {{ ref('int_coverage') }}
    where is_whole and has_answers and not is_copy
),

last_checks as (
    select
        site,
        posts.post_id as question_id,
        max(wholes.moment) as checked_at
    from posts
    inner join wholes using (site, snapshot_date)
    where posts.post_type_id = 1 and posts.deletion_date is null
    group by site, posts.post_id
),

first_answers as (
    select
        site,
        parent_id as question_id,
        min(creation_date) as answered_at
    from posts
    where post_type_id = 2
    group by site, parent_id
),

deadlines as (
    select
        site,
        question_id,
        asked_at + interval 7 day as deadline
    from labels
)

select
    site,
    question_id,
    (first_answers.answered_at <= deadlines.deadline) is not true as label,
    least(first_answers.answered_at, deadlines.deadline) as known_at
from deadlines
inner join last_checks using (site, question_id)
left join first_answers using (site, question_id)
where last_checks.checked_at >= deadlines.deadline
