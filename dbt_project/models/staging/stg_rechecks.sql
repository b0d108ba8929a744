with shown as (
    {{ shown_rows('rechecks', ref('raw_rechecks')) }}
)

select
    site,
    question_id,
    checked_at,
    is_missing,
    {{ further_columns('rechecks') }}snapshot_date
from shown
