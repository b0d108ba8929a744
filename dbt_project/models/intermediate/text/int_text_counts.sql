{{ config(materialized='incremental', tags=['per_question'], meta={
    'grows_by': 'question_id', 'matches_only_question_text': true
}) }}

{%- set body = 'not uses.in_title' %}
{%- set prose = 'not uses.in_title and not uses.in_code' %}
{%- set sums = {
    'title_words': ('tokens.word_id is not null', 'uses.in_title'),
    'title_word_characters': ('tokens.word_length', 'uses.in_title'),
    'title_printed': ('tokens.characters', 'uses.in_title'),
    'title_upper_case': ('tokens.upper_case', 'uses.in_title'),
    'title_lower_case': ('tokens.lower_case', 'uses.in_title'),
    'body_words': ('tokens.word_id is not null', body),
    'body_short_words': ('tokens.word_length <= 3', body),
    'body_word_characters': ('tokens.word_length', body),
    'body_printed': ('tokens.characters', body),
    'body_letters': ('tokens.letters', body),
    'body_upper_case': ('tokens.upper_case', body),
    'body_lower_case': ('tokens.lower_case', body),
    'body_digits': ('tokens.digits', body),
    'body_punctuation': ('tokens.punctuation', body),
    'body_emails': ('tokens.is_email', body),
    'prose_words': ('tokens.word_id is not null', prose),
    'prose_letters': ('tokens.letters', prose),
    'prose_digits': ('tokens.digits', prose),
    'prose_syllables': ('tokens.syllables', prose),
    'prose_polysyllables': ('tokens.syllables >= 3', prose),
    'prose_sentence_ends': ('tokens.ends_sentence', prose),
    'text_speak': ('tokens.in_text_speak', 'not uses.in_code'),
} %}
{%- for category in word_categories() %}
{%- do sums.update({category: ('tokens.in_' ~ category, prose)}) %}
{%- endfor %}

with parts as not materialized (
    select * from {{ ref('int_question_parts') }}
    {{ where_new_questions() }}
),

uses as not materialized (
    {{ token_uses('parts') }}
),

tokens as (
    {{ counted_tokens('uses', ref('int_word_categories')) }}
),

-- Whole numbers add up exactly as doubles, and more quickly than as DuckDB's 128-bit sums.
sums as (
    select
        uses.site,
        uses.question_id,
        {%- for name, (value, place) in sums.items() %}
        sum(({{ value }})::double * ({{ place }})::double) as {{ name }},
        {%- endfor %}
        list_unique(list(case when {{ body }} then tokens.word_id::integer end))
            as body_unique_words
    from uses
    inner join tokens using (token)
    group by uses.site, uses.question_id
)

-- Text that is there and empty counts as zero. Text that was not supplied is NULL.
select
    parts.site,
    parts.question_id,
    length(parts.title) as title_characters,
    regexp_matches(parts.title, '^[\p{Lu}]') as has_capital_title,
    length(parts.prose) + length(parts.code) as body_characters,
    length(parts.code) as code_characters,
    {%- for name in sums.keys() | list + ['body_unique_words'] %}
    case
        when parts.{{ 'title' if name.startswith('title') else 'prose' }} is not null
            then coalesce(sums.{{ name }}, 0)::integer
    end as {{ name }},
    {%- endfor %}
    regexp_matches(parts.prose, '[\pL\pN][^.!?؟。\s]*$') as has_unfinished_sentence,
    case
        when parts.prose is not null then parts.code_lines
    end::integer as code_lines,
    len(list_filter(string_split(parts.prose, chr(10)), lambda line: ltrim(line) <> ''))
        as prose_lines
from parts
left join sums using (site, question_id)
