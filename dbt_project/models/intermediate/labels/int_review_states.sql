{{ config(materialized='view') }}

-- What a reviewer would want to look at again. `arg_max` passes over what a snapshot lacks.
with states as (
    select
        site,
        question_id,
        date_trunc('second', max(last_edit_date)) as edited_at,
        arg_max(answer_count, snapshot_date) as answers,
        arg_max(comment_count, snapshot_date) as comments,
        arg_max(score, snapshot_date) as score
    from {{ ref('int_question_states') }}
    group by site, question_id
),

-- A fetch gives the comments, and no count of them.
listed as (
    select
        site,
        post_id as question_id,
        count(distinct comment_id) as comments
    from {{ ref('stg_comments') }}
    group by site, post_id
)

select
    site,
    question_id,
    concat_ws(
        ', ',
        'edited ' || states.edited_at,
        'answers ' || coalesce(states.answers, 0),
        'comments ' || greatest(states.comments, listed.comments, 0),
        'score ' || least(states.score, 0)
    ) as state
from states
left join listed using (site, question_id)
