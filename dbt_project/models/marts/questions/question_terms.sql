{{ config(materialized='view', tags=['per_question']) }}

{%- for field, count in {
    'title': 'title_count', 'body': 'body_count', 'mixed': 'title_count + body_count'
}.items() %}
select
    site,
    question_id,
    '{{ field }}' as field,
    term,
    {{ count }} as term_count
from {{ ref('int_term_counts') }}
where {{ count }} > 0
union all
{%- endfor %}
select
    site,
    question_id,
    'tags' as field,
    unnest(list_distinct(tags)) as term,
    1 as term_count
from {{ ref('question_text') }}
