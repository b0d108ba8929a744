with shown as (
    {{ shown_rows('post_history', ref('raw_post_history')) }}
)

select
    site,
    post_history_id,
    post_history_type_id,
    post_id,
    revision_guid,
    creation_date,
    user_id,
    user_display_name,
    comment,
    text,
    content_license,
    {{ further_columns('post_history') }}snapshot_date
from shown
