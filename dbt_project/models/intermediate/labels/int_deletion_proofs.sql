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
    where is_whole
    {% call for_batch() %}and {{ in_batch_snapshots() }}{% endcall %}
),

sightings as (
    select
        site,
        snapshot_date,
        post_id as question_id,
        creation_date as asked_at,
        lead(snapshot_date) over (partition by site, post_id order by snapshot_date) as next_seen_on
    from {{ ref('stg_posts') }}
    where post_type_id = 1
    {% call for_batch() %}and site in (select wholes.site from wholes){% endcall %}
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
from {{ ref('stg_posts') }}
where post_type_id = 1 and deletion_date is not null
{% call for_batch() %}and {{ in_batch_snapshots() }}{% endcall %}

union all

select
    site,
    question_id,
    snapshot_date as seen_on,
    checked_at as known_at
from {{ ref('stg_rechecks') }}
where is_missing
{% call for_batch() %}and {{ in_batch_snapshots() }}{% endcall %}
