with shown as (
    {{ shown_rows('posts', ref('raw_posts')) }}
)

select
    site,
    post_id,
    post_type_id,
    accepted_answer_id,
    parent_id,
    creation_date,
    deletion_date,
    score,
    view_count,
    body,
    owner_user_id,
    owner_display_name,
    last_editor_user_id,
    last_editor_display_name,
    last_edit_date,
    last_activity_date,
    title,
    tags,
    answer_count,
    comment_count,
    favorite_count,
    closed_date,
    community_owned_date,
    content_license,
    body_markdown,
    is_answered,
    closed_reason,
    locked_date,
    migrated_to,
    migrated_from,
    {{ further_columns('posts') }}snapshot_date
from shown
