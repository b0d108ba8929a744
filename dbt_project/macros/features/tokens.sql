{# A row for each use of a token. Splitting again is quicker than storing a row for every word. #}
{% macro token_uses(parts) -%}
{%- for field in ['title', 'prose', 'code'] %}
select
    site,
    question_id,
    {{ 'true' if field == 'title' else 'false' }} as in_title,
    {{ 'true' if field == 'code' else 'false' }} as in_code,
    unnest(string_split(replace({{ field }}, chr(10), ' '), ' ')) as token
from {{ parts }}
{{ 'union all' if not loop.last }}
{%- endfor %}
{%- endmacro %}

{# A row for each distinct token, with all that is counted in it, so that each is worked out once. #}
{% macro counted_tokens(uses, word_categories_model) -%}
with lexicon as (
    select * from {{ word_categories_model }}
),

tokens as (
    select distinct token from {{ uses }}
    where token <> ''
),

words as (
    select
        token,
        nullif(regexp_extract(
            lower(replace(token, '’', '''')), '[\pL\pN](.*[\pL\pM\pN])?'
        ), '') as word
    from tokens
),

-- A pattern that ends in `*` stands for every word that starts so.
prefix_lengths as (
    select distinct length(pattern) - 1 as prefix_length
    from lexicon
    where ends_with(pattern, '*')
),

spellings as (
    select
        token,
        word as pattern
    from words
    union all
    select
        words.token,
        left(words.word, prefix_lengths.prefix_length) || '*' as pattern
    from words
    cross join prefix_lengths
),

categorised as (
    select
        spellings.token,
        flatten(list(lexicon.categories)) as categories
    from spellings
    inner join lexicon using (pattern)
    group by spellings.token
)

select
    words.token,
    case when words.word is not null then dense_rank() over (order by words.word) end as word_id,
    length(words.token)::integer as characters,
    length(words.word)::integer as word_length,
    {%- for name, class in {
        'letters': '\\pL',
        'upper_case': '\\p{Lu}',
        'lower_case': '\\p{Ll}',
        'digits': '\\p{Nd}',
        'punctuation': '.,;:!?\'\'"()\\-‘’“”–—…',
    }.items() %}
    length(regexp_replace(words.token, '[^{{ class }}]+', '', 'g'))::integer as {{ name }},
    {%- endfor %}
    case
        when words.word is not null
            then greatest(
                1,
                {{ matches('words.word', '[aeiouy]+') }}
                - regexp_matches(
                    words.word, '([^aeiouyl]e|[aeiouyl]le|[^aeiouydt]ed|[^aeiouycghlsxz]es)$'
                )::integer
            )::integer
    end as syllables,
    regexp_matches(words.token, '[.!?؟。]["''’”»)\]}]*$')
    and coalesce(words.word, '') not in ('e.g', 'i.e', 'vs', 'cf', 'mr', 'mrs', 'dr')
        as ends_sentence,
    {%- for category in word_categories() + ['text_speak'] %}
    list_contains(categorised.categories, '{{ category }}') is true as in_{{ category }},
    {%- endfor %}
    regexp_matches(words.token, '[\w.+-]@[\w-]+(\.[\w-]+)*\.[a-zA-Z]{2,}') as is_email
from words
left join categorised using (token)
{%- endmacro %}
