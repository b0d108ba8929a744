with shown as (
    {{ shown_rows('lookups', ref('raw_lookups')) }}
)

select
    site,
    question_id,
    seen_at,
    has_comments,
    has_answers,
    {{ further_columns('lookups') }}snapshot_date
from shown
