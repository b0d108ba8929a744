{{ config(materialized='view', meta={'reads_snapshot_time': {
    'deletion_date': 'A snapshot that shows a question as deleted gives it no moment.'
}}) }}

with asks as (
    select * from {{ ref('int_first_sightings') }}
    where {{ is_chosen() }}
),

fetched as (
    select * from {{ ref('int_observed_counts') }}
    where is_fetched
),

-- A question that is shown as deleted has lost its answers and comments.
sightings as (
    select
        states.site,
        states.question_id,
        states.snapshot_date,
        coalesce(fetched.moment_at, coverage.moment) as moment
    from {{ ref('int_question_states') }} as states
    semi join asks using (site, question_id)
    inner join {{ ref('int_coverage') }} as coverage using (site, snapshot_date)
    left join fetched using (site, snapshot_date, question_id)
    where states.deletion_date is null
),

-- A reader that sets the variable `latest_only` gets each question's last moment alone.
moments as (
    select
        site,
        question_id,
        date_trunc('day', asked_at) + to_days(unnest([1, 2, 3, 4, 5, 6, 7, 14, 30, 90]))
            as moment_at
    from asks
    where getvariable('latest_only') is not true
    union
    select
        site,
        question_id,
        moment as moment_at
    from sightings
    qualify
        getvariable('latest_only') is not true
        or moment = max(moment) over (partition by site, question_id)
)

-- Each moment is read from the first snapshot that could show it, so no later one changes it.
select
    moments.site,
    moments.question_id,
    moments.moment_at,
    asks.asked_at,
    asks.owner_user_id,
    sightings.snapshot_date,
    moments.moment_at = sightings.moment as is_at_snapshot
from moments
inner join asks using (site, question_id)
asof inner join sightings
    on
        moments.site = sightings.site
        and moments.question_id = sightings.question_id
        and moments.moment_at <= sightings.moment
