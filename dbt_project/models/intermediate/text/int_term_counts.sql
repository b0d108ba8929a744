{{ config(materialized='incremental', tags=['per_question'], meta={
    'grows_by': 'question_id', 'matches_only_question_text': true
}) }}

with parts as not materialized (
    select * from {{ ref('int_question_parts') }}
    {{ where_new_questions() }}
),

uses as not materialized (
    {{ token_uses('parts') }}
),

stop_words as (
    select pattern as word from {{ ref('int_word_categories') }}
    where list_contains(categories, 'stop_words')
),

tokens as (
    select distinct token from uses
),

token_words as (
    select
        token,
        unnest(regexp_extract_all(lower(token), '[\pL][\pL\pM]*')) as word
    from tokens
),

words as (
    select distinct word from token_words
    anti join stop_words using (word)
),

stems as (
    select
        word,
        porter_stem(word) as term
    from words
),

token_terms as (
    select
        token_words.token,
        stems.term
    from token_words
    inner join stems using (word)
)

select
    uses.site,
    uses.question_id,
    token_terms.term,
    sum(uses.in_title::integer)::integer as title_count,
    count(*)::integer - title_count as body_count
from uses
inner join token_terms using (token)
group by uses.site, uses.question_id, token_terms.term
