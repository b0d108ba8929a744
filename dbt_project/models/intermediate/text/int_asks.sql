{%- set first_seen = 'Where there is no history, the text is as first seen: it may be edited.' %}
{{ config(materialized='view', meta={
    'limits_time': 'A question is read from the first snapshot that shows it, and no other.',
    'reads_snapshot_time': {'body': first_seen, 'body_markdown': first_seen}
}) }}

select
    sightings.site,
    sightings.question_id,
    sightings.asked_at,
    sightings.snapshot_date,
    sightings.owner_user_id,
    sightings.title,
    posts.body,
    posts.body_markdown,
    sightings.tags,
    sightings.text_source
from {{ ref('int_first_sightings') }} as sightings
inner join {{ ref('stg_posts') }} as posts
    on
        sightings.site = posts.site
        and sightings.snapshot_date = posts.snapshot_date
        and sightings.question_id = posts.post_id
where sightings.body_revision_id is null

union all

select
    sightings.site,
    sightings.question_id,
    sightings.asked_at,
    sightings.snapshot_date,
    sightings.owner_user_id,
    sightings.title,
    null as body,
    history.text as body_markdown,
    sightings.tags,
    sightings.text_source
from {{ ref('int_first_sightings') }} as sightings
inner join {{ ref('stg_post_history') }} as history
    on
        sightings.site = history.site
        and sightings.snapshot_date = history.snapshot_date
        and sightings.question_id = history.post_id
        and sightings.body_revision_id = history.post_history_id
where sightings.body_revision_id is not null and history.post_history_type_id = 2
