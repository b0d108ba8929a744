{%- set first_seen = 'Where there is no history, the text is as first seen: it may be edited.' %}
{{ config(materialized='incremental', meta={
    'grows_by': 'snapshot_date',
    'limits_time': 'A question is read from the first snapshot that shows it, and no other.',
    'reads_snapshot_time': {
        'title': first_seen, 'body': first_seen, 'body_markdown': first_seen, 'tags': first_seen
    }
}) }}

with coverage as (
    select * from {{ ref('int_coverage') }}
),

sightings as not materialized (
    select
        site,
        post_id,
        snapshot_date as seen_on,
        creation_date,
        owner_user_id,
        title,
        tags,
        title is not null or body is not null or body_markdown is not null as has_text
    from {{ ref('stg_posts') }}
    where post_type_id = 1
),

questions as (
    {{ first_shown('sightings', 'posts') }}
),

history as (
    select
        site,
        snapshot_date as seen_on,
        post_id,
        post_history_type_id,
        creation_date,
        post_history_id,
        case when post_history_type_id <> 2 then text end as title_or_tags,
        case when text is not null then post_history_id end as revision_id
    from {{ ref('stg_post_history') }}
    where post_history_type_id <= 3
    {% call for_batch() %}and {{ in_batch_snapshots() }}{% endcall %}
),

-- A body is only pointed to, so that it is not stored again.
first_revisions as (
    select
        site,
        seen_on,
        {%- for name, value in {
            'title': 'title_or_tags', 'body_revision_id': 'revision_id', 'tags': 'title_or_tags'
        }.items() %}
        arg_min_null({{ value }}, (creation_date, post_history_id))
        filter (where post_history_type_id = {{ loop.index }}) as {{ name }},
        {%- endfor %}
        post_id
    from history
    semi join questions using (site, seen_on, post_id)
    group by site, seen_on, post_id
)

select
    questions.site,
    questions.post_id as question_id,
    questions.creation_date as asked_at,
    questions.seen_on as snapshot_date,
    questions.owner_user_id,
    coalesce(first_revisions.title, questions.title) as title,
    first_revisions.body_revision_id,
    case
        when first_revisions.tags is not null
            then regexp_extract_all(first_revisions.tags, '[^<>|\s]+')
        when coverage.has_tags then coalesce(questions.tags, [])
    end as tags,
    case
        when first_revisions.body_revision_id is not null then 'history'
        when questions.has_text then 'first_seen'
        else 'none'
    end as text_source
from questions
inner join coverage on questions.site = coverage.site and questions.seen_on = coverage.snapshot_date
left join first_revisions
    on
        questions.site = first_revisions.site
        and questions.seen_on = first_revisions.seen_on
        and questions.post_id = first_revisions.post_id
order by questions.site, question_id
