with shown as (
    {{ shown_rows('rechecks', ref('raw_rechecks')) }}
)

select
    site,
    question_id,
    checked_at,
    is_missing,
    missing_replies,
    {{ further_columns('rechecks') }}snapshot_date
from shown
