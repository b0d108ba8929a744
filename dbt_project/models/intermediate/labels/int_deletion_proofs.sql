{{ config(materialized='incremental', meta={'grows_by': 'seen_on', 'reads_snapshot_time': {
    'deletion_date': 'A deletion is an event of its time, from the snapshot that first proves it.',
    'is_missing': 'A recheck proves a deletion from the time of the check.'
} }) }}

with coverage as (
    select * from {{ ref('int_coverage') }}
    {{ where_changed_sites() }}
),

wholes as (
    select * from coverage
    where is_whole and not is_copy
    {% call for_batch() %}and {{ in_batch_snapshots() }}{% endcall %}
),

questions as not materialized (
    select posts.* from {{ ref('stg_posts') }} as posts
    inner join coverage using (site, snapshot_date)
    where posts.post_type_id = 1 and not coverage.is_copy
),

misses as (
    select
        site,
        snapshot_date,
        question_id,
        checked_at,
        coalesce(missing_replies, 1) as replies
    from {{ ref('stg_rechecks') }}
    where is_missing
    {% call for_batch() %}and {{ in_batch_sites() }}{% endcall %}
    -- The same reply, added again under another date, confirms nothing.
    qualify
        row_number() over (partition by site, question_id, checked_at order by snapshot_date) = 1
),

missed as (
    select * from questions
    where post_id in (select misses.question_id from misses)
),

-- Each miss, with the last day on which the question was seen before it.
runs as (
    select
        misses.*,
        questions.snapshot_date as last_seen_on
    from misses
    asof left join missed as questions
        on
            misses.site = questions.site
            and misses.question_id = questions.post_id
            and misses.snapshot_date >= questions.snapshot_date
),

sightings as (
    select
        site,
        snapshot_date,
        post_id as question_id,
        creation_date as asked_at,
        lead(snapshot_date) over (partition by site, post_id order by snapshot_date) as next_seen_on
    from questions
    {% call for_batch() %}where site in (select wholes.site from wholes){% endcall %}
)

select
    sightings.site,
    sightings.question_id,
    later.snapshot_date as seen_on,
    later.moment as known_at
from sightings
inner join coverage as shown
    on sightings.site = shown.site and sightings.snapshot_date = shown.snapshot_date
inner join wholes as later
    on sightings.site = later.site and sightings.snapshot_date < later.snapshot_date
where
    (sightings.next_seen_on is null or later.snapshot_date < sightings.next_seen_on)
    -- A dump is cut days before its date, so an export may know questions that are too new for it.
    and (shown.is_whole or sightings.asked_at <= later.newest_at)

union all

select
    site,
    post_id as question_id,
    snapshot_date as seen_on,
    deletion_date as known_at
from questions
where deletion_date is not null
{% call for_batch() %}and {{ in_batch_snapshots() }}{% endcall %}

union all

select
    site,
    question_id,
    snapshot_date as seen_on,
    checked_at as known_at
from runs
-- One reply may be at fault.
qualify sum(replies) over (partition by site, question_id, last_seen_on order by snapshot_date) >= 2
{% call for_batch() %}and snapshot_date >= getvariable('since'){% endcall %}
