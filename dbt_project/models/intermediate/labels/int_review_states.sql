{{ config(materialized='view') }}

-- What a reviewer would want to look at again. `arg_max` passes over what a snapshot lacks.
select
    site,
    question_id,
    concat_ws(
        ', ',
        'edited ' || date_trunc('second', max(last_edit_date)),
        'answers ' || coalesce(arg_max(answer_count, snapshot_date), 0),
        'comments ' || coalesce(arg_max(comment_count, snapshot_date), 0),
        'score ' || least(arg_max(score, snapshot_date), 0)
    ) as state
from {{ ref('int_question_states') }}
group by site, question_id
