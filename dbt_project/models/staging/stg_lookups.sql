with shown as (
    {{ shown_rows('lookups', ref('raw_lookups')) }}
)

select
    site,
    question_id,
    seen_at,
    comments_listed_at,
    answers_listed_at,
    {{ further_columns('lookups') }}snapshot_date
from shown
