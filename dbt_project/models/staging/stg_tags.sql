with shown as (
    {{ shown_rows('tags', ref('raw_tags')) }}
)

select
    site,
    tag_id,
    tag_name,
    count,
    excerpt_post_id,
    wiki_post_id,
    is_moderator_only,
    is_required,
    {{ further_columns('tags') }}snapshot_date
from shown
