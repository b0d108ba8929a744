with shown as (
    {{ shown_rows('badges', ref('raw_badges')) }}
)

select
    site,
    badge_id,
    user_id,
    name,
    date,
    class,
    tag_based,
    {{ further_columns('badges') }}snapshot_date
from shown
