{{ config(materialized='view') }}

select
    totals.site,
    totals.tag,
    totals.known_at,
    totals.first_known_at,
    totals.questions,
    totals.bad_questions
from {{ ref('int_tag_series') }} as totals
where (totals.site, totals.series) in (
    select
        coverage.site,
        max(coverage.series) as series
    from {{ ref('int_coverage') }} as coverage
    group by coverage.site
)
