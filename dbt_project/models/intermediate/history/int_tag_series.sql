{{ config(materialized='incremental', meta={'grows_by': 'known_at'}) }}

with counted as (
    {{ counted_snapshots(ref('int_coverage')) }}
),

post_events as not materialized (
    select * from {{ ref('int_post_events') }}
),

questions as (
    select
        asks.site,
        counted.series,
        asks.question_id,
        asks.tags,
        greatest(asks.asked_at, counted.counts_from) as known_at
    from {{ ref('int_first_sightings') }} as asks
    inner join counted using (site, snapshot_date)
    {% call for_later_batch() -%}
    where
        known_at >= getvariable('settled_at')::date
        or asks.question_id in (
            select recent.post_id
            from post_events as recent
            inner join counted as shown
                on recent.site = shown.site and recent.seen_on = shown.snapshot_date
            where greatest(recent.known_at, shown.counts_from) >= getvariable('settled_at')::date
        )
    {%- endcall %}
),

events as (
    select
        questions.site,
        questions.series,
        questions.question_id,
        post_events.kind,
        greatest(post_events.known_at, counted.counts_from, questions.known_at) as known_at
    from post_events
    inner join questions
        on post_events.site = questions.site and post_events.post_id = questions.question_id
    inner join counted
        on
            post_events.site = counted.site
            and post_events.seen_on = counted.snapshot_date
            and questions.series = counted.series
    where post_events.kind in ('up', 'down', 'closed', 'deleted')
),

setbacks as (
    select * from events
    where kind <> 'up'
),

states as (
    select
        site,
        series,
        question_id,
        known_at,
        bool_or(kind in ('closed', 'deleted')) as is_removed,
        sum(count_if(kind = 'up') - count_if(kind = 'down'))
            over (partition by site, series, question_id order by known_at) as score
    from events
    semi join setbacks using (site, question_id)
    group by site, series, question_id, known_at
),

changes as (
    select
        site,
        series,
        question_id,
        known_at,
        0 as is_bad
    from questions
    union all
    select
        site,
        series,
        question_id,
        min(known_at) as known_at,
        1 as is_bad
    from states
    where is_removed or score < 0
    group by site, series, question_id
),

tagged as (
    select
        site,
        series,
        question_id,
        unnest(list_distinct(list_append(coalesce(tags, []), ''))) as tag
    from questions
),

days as (
    select
        changes.site,
        changes.series,
        tagged.tag,
        date_trunc('day', changes.known_at) + interval 1 day as known_at,
        min(date_trunc('day', changes.known_at) + interval 1 day) as first_known_at,
        sum(1 - changes.is_bad) as questions,
        sum(changes.is_bad) as bad_questions
    from changes
    inner join tagged using (site, series, question_id)
    {% call for_later_batch() -%}
    where changes.known_at >= getvariable('settled_at')::date
    {%- endcall %}
    group by all
    {% call for_later_batch() -%}
    -- The totals go on from the last ones that stand.
    union all
    select site, series, tag, max(known_at), min(first_known_at), max(questions), max(bad_questions)
    from {{ this }}
    semi join tagged using (site, series, tag)
    group by site, series, tag
    {%- endcall %}
)

select
    site,
    series,
    tag,
    known_at,
    min(first_known_at) over so_far as first_known_at,
    (sum(questions) over so_far)::integer as questions,
    (sum(bad_questions) over so_far)::integer as bad_questions
from days
window so_far as (partition by site, series, tag order by known_at rows unbounded preceding)
{% call for_later_batch() %}qualify known_at > getvariable('settled_at'){% endcall %}
order by site, tag
