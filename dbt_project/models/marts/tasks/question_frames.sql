{{ config(materialized='view', tags=['per_question']) }}

with asks as (
    select
        site,
        question_id,
        asked_at,
        tags
    from {{ ref('int_first_sightings') }}
    where {{ is_chosen() }}
),

history as (
    select
        site,
        question_id,
        is_owner_unknown
    from {{ ref('int_asker_history') }}
),

terms as (
    select
        site,
        question_id,
        string_agg(repeat(term || ' ', title_count), '') as title_terms,
        string_agg(repeat(term || ' ', body_count), '') as body_terms
    from {{ ref('int_term_counts') }}
    semi join asks using (site, question_id)
    group by site, question_id
)

select
    asks.site,
    asks.question_id,
    asks.asked_at,
    history.is_owner_unknown,
    {%- for model in var('feature_models') %}
    columns({{ model }}.* exclude (site, question_id))::double,
    {%- endfor %}
    coalesce(parts.title, '') as title,
    coalesce(parts.prose, '') as prose,
    coalesce(parts.code, '') as code,
    coalesce(asks.tags, []) as tags,
    list_sort(string_split(coalesce(terms.title_terms, ''), ' ')[:-2]) as title_terms,
    list_sort(string_split(coalesce(terms.body_terms, ''), ' ')[:-2]) as body_terms
from asks
inner join history using (site, question_id)
inner join {{ ref('int_question_parts') }} as parts using (site, question_id)
left join terms using (site, question_id)
{%- for model in var('feature_models') %}
left join {{ ref(model) }} as {{ model }} using (site, question_id)
{%- endfor %}
