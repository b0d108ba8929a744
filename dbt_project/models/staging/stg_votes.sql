with shown as (
    {{ shown_rows('votes', ref('raw_votes')) }}
)

select
    site,
    vote_id,
    post_id,
    vote_type_id,
    user_id,
    creation_date,
    bounty_amount,
    {{ further_columns('votes') }}snapshot_date
from shown
