with shown as (
    {{ shown_rows('post_links', ref('raw_post_links')) }}
)

select
    site,
    post_link_id,
    creation_date,
    post_id,
    related_post_id,
    link_type_id,
    {{ further_columns('post_links') }}snapshot_date
from shown
