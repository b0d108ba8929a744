{{ config(materialized='incremental', tags=['per_question'], meta={
    'grows_by': 'question_id', 'compression': 'zstd'
}) }}

{%- set code = '(?s)<pre>.*?</pre>|<code>.*?</code>' %}

with texts as (
    select * replace (nfc_normalize(title) as title, nfc_normalize(body) as body)
    from {{ ref('question_text') }}
    {{ where_new_questions() }}
),

separated as (
    select
        *,
        contains(body, '<code>') or contains(body, '<pre>') as has_code,
        case
            when has_code then regexp_replace(body, '{{ code }}', '', 'g') else body
        end as prose_html,
        case
            when has_code then regexp_extract_all(body, '{{ code }}') when body is not null then []
        end as snippets
    from texts
)

select
    site,
    question_id,
    trim(regexp_replace(replace(title, chr(160), ' '), '\s\s+|[\t\n\f\r]', ' ', 'g')) as title,
    -- Six times quicker than `trim` with a set of characters.
    regexp_replace(regexp_replace({{ visible_text('prose_html') }}, '^\s+', ''), '\s+$', '')
        as prose,
    {{ visible_text('array_to_string(snippets, chr(10))') }} as code,
    list_sum([0] || list_transform(
        list_filter(snippets, lambda snippet: starts_with(snippet, '<pre>')),
        lambda snippet: {{ occurrences('snippet', 'chr(10)') }} + 1
    )) as code_lines
from separated
