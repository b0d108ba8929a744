{{ config(materialized='incremental', meta={'grows_by': 'known_at'}) }}

with counted as (
    {{ counted_snapshots(ref('int_coverage')) }}
),

term_counts as not materialized (
    select * from {{ ref('int_term_counts') }}
),

-- A question counts from the end of its month, which keeps this table small.
questions as (
    select
        asks.site,
        counted.series,
        asks.question_id,
        date_trunc('month', greatest(asks.asked_at, counted.counts_from))
        + interval 1 month as known_at
    from {{ ref('int_first_sightings') }} as asks
    inner join counted using (site, snapshot_date)
    {% call for_later_batch() %}where known_at > getvariable('settled_at'){% endcall %}
),

months as (
    select
        term_counts.site,
        questions.series,
        term_counts.term,
        questions.known_at,
        count(*) as questions
    from term_counts
    inner join questions using (site, question_id)
    group by all
    union all
    select
        site,
        series,
        '' as term,
        known_at,
        count(*) as questions
    from questions
    semi join term_counts using (site, question_id)
    group by all
),

steps as (
    select * from months
    {% call for_later_batch() -%}
    -- The totals go on from the last ones that stand.
    union all
    select site, series, term, max(known_at), max(questions)
    from {{ this }}
    semi join months using (site, series, term)
    group by site, series, term
    {%- endcall %}
)

select
    site,
    series,
    term,
    known_at,
    (sum(questions) over (partition by site, series, term order by known_at))::integer as questions
from steps
{% call for_later_batch() %}qualify known_at > getvariable('settled_at'){% endcall %}
order by site, term
