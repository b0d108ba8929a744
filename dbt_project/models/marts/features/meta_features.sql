{{ config(materialized='incremental', tags=['per_question'], meta={'grows_by': 'question_id'}) }}

with history as (
    select
        *,
        floor(account_age_minutes / 1440)::integer as account_age_days,
        -- `greatest` would turn an unknown age into 1.
        case when account_age_days = 0 then 1 else account_age_days end as active_days
    from {{ ref('int_asker_history') }}
    {{ where_new_questions() }}
),

texts as (
    select * from {{ ref('question_text') }}
    {{ where_new_questions() }}
),

counts as (
    select * from {{ ref('int_text_counts') }}
    {{ where_new_questions() }}
)

select
    texts.site,
    texts.question_id,

    -- Profile
    history.account_age_days,
    history.negative_questions as previous_negative_questions,
    history.positive_questions as previous_positive_questions,
    history.questions - history.negative_questions
    - history.positive_questions as previous_zero_score_questions,
    history.negative_answers as previous_negative_answers,
    history.positive_answers as previous_positive_answers,
    history.answers - history.negative_answers
    - history.positive_answers as previous_zero_score_answers,
    history.questions as previous_questions,
    history.answers as previous_answers,
    history.badges as previous_badges,
    history.questions / history.active_days as questions_per_day,
    history.answers / history.active_days as answers_per_day,

    -- Community
    (
        history.up_votes - history.question_up_votes
        - history.down_votes + history.question_down_votes
    ) / nullif(history.answers, 0) as average_answer_score,
    (history.question_up_votes - history.question_down_votes)
    / nullif(history.questions, 0) as average_question_score,
    history.average_question_views,
    history.comments_received
    / nullif(history.questions + coalesce(history.answers, 0), 0) as average_comments_received,
    history.accepted_answers / nullif(history.answers, 0) as accepted_answer_share,
    history.favorite_votes / nullif(history.questions, 0) as average_favorites,

    -- Content
    {{ occurrences('texts.body', "'://'") }} as urls,
    len(texts.tags) as tag_count,
    counts.code_characters,
    {%- for category in word_categories() %}
    {{ '-- Syntactic' if category == 'function_words' }}
    counts.{{ category }},
    {%- endfor %}
    counts.body_characters,
    counts.body_letters,
    counts.body_upper_case,
    counts.body_lower_case,
    counts.body_digits,
    counts.body_characters - counts.body_printed as body_whitespace,
    counts.body_printed - counts.body_letters - counts.body_digits
    - counts.body_punctuation as body_special_characters,
    counts.body_punctuation,
    counts.body_words,
    counts.body_short_words,
    counts.body_unique_words,
    counts.body_word_characters / nullif(counts.body_words, 0) as body_average_word_length,
    counts.title_characters,
    counts.title_words,
    counts.title_word_characters / nullif(counts.title_words, 0) as title_average_word_length
from texts
inner join history using (site, question_id)
inner join counts using (site, question_id)
