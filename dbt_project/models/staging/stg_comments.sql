with shown as (
    {{ shown_rows('comments', ref('raw_comments')) }}
)

select
    site,
    comment_id,
    post_id,
    score,
    text,
    creation_date,
    user_display_name,
    user_id,
    content_license,
    {{ further_columns('comments') }}snapshot_date
from shown
