{{ config(materialized='incremental', tags=['per_question'], meta={
    'grows_by': 'question_id', 'looks_up': {'int_term_totals': 'term'}
}) }}

with totals as not materialized (
    select * from {{ ref('int_term_totals') }}
),

asks as (
    select
        sightings.site,
        sightings.question_id,
        coverage.series,
        date_trunc('month', sightings.asked_at) as month
    from {{ ref('int_first_sightings') }} as sightings
    inner join {{ ref('int_coverage') }} as coverage using (site, snapshot_date)
    {{ where_new_asks() }}
),

uses as (
    select
        term_counts.*,
        asks.series,
        asks.month
    from {{ ref('int_term_counts') }} as term_counts
    inner join asks using (site, question_id)
),

term_months as (
    select distinct
        site,
        series,
        term,
        month
    from uses
),

site_totals as (
    select * from totals
    where term = ''
),

term_totals as (
    select * from totals
    semi join term_months using (site, term)
),

shares as (
    select
        term_months.site,
        term_months.series,
        term_months.term,
        term_months.month,
        coalesce(of_term.questions, 0) / of_site.questions as share
    from term_months
    asof inner join site_totals as of_site
        on
            term_months.site = of_site.site
            and term_months.series = of_site.series
            and term_months.month >= of_site.known_at
    asof left join term_totals as of_term
        on
            term_months.site = of_term.site
            and term_months.series = of_term.series
            and term_months.term = of_term.term
            and term_months.month >= of_term.known_at
),

entropies as (
    select
        * exclude (share),
        case when share > 0 then -share * log2(share) else 0 end as entropy
    from shares
),

sums as (
    select
        uses.site,
        uses.question_id,
        {{ exact_sum('entropies.entropy') }} / count(*) as average_term_entropy,
        sum(uses.title_count * uses.body_count::bigint) as title_by_body,
        sum(uses.title_count * uses.title_count::bigint) as title_by_title,
        sum(uses.body_count * uses.body_count::bigint) as body_by_body,
        sum(uses.body_count) as body_terms,
        {{ exact_sum('uses.body_count * log2(greatest(uses.body_count, 1))') }} as repetition
    from uses
    left join entropies using (site, series, term, month)
    group by uses.site, uses.question_id
)

select
    site,
    question_id,
    average_term_entropy,
    title_by_body / nullif(sqrt(title_by_title * body_by_body), 0) as title_body_similarity,
    case
        when body_terms > 0 then greatest(0, log2(body_terms) - repetition / body_terms)
    end as body_entropy
from sums
