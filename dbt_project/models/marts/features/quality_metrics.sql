{{ config(materialized='incremental', tags=['per_question'], meta={'grows_by': 'question_id'}) }}

with history as (
    select * from {{ ref('int_asker_history') }}
    {{ where_new_questions() }}
),

texts as (
    select * from {{ ref('question_text') }}
    {{ where_new_questions() }}
),

terms as (
    select * from {{ ref('int_term_statistics') }}
    {{ where_new_questions() }}
),

counts as (
    select
        *,
        title_characters + body_characters as characters,
        nullif(prose_words, 0) as words,
        case
            when prose_words = 0 then 0
            when prose_words > 0
                then greatest(prose_sentence_ends + has_unfinished_sentence::integer, 1)
        end as sentences,
        words / sentences as words_per_sentence,
        prose_syllables / words as syllables_per_word
    from {{ ref('int_text_counts') }}
    {{ where_new_questions() }}
)

select
    texts.site,
    texts.question_id,

    -- Stack Overflow
    length(texts.body) as body_length,
    counts.body_emails as emails_count,
    100 * (counts.title_lower_case + counts.body_lower_case)
    / nullif(counts.characters, 0) as lowercase_percentage,
    counts.characters - counts.title_printed - counts.body_printed as spaces_count,
    len(texts.tags) as tags_count,
    counts.text_speak as text_speak_count,
    case
        when counts.characters is not null then coalesce(terms.title_body_similarity, 0)
    end as title_body_similarity,
    counts.title_characters as title_length,
    counts.has_capital_title::integer as capital_title,
    100 * (counts.title_upper_case + counts.body_upper_case)
    / nullif(counts.characters, 0) as uppercase_percentage,
    {{ occurrences('texts.body', "'://'") }} as urls_count,

    -- Readability
    case when texts.body is not null then terms.average_term_entropy end as average_term_entropy,
    4.71 * (counts.prose_letters + counts.prose_digits) / counts.words
    + 0.5 * counts.words_per_sentence - 21.43 as automated_readability_index,
    0.0588 * 100 * counts.prose_letters / counts.words
    - 0.296 * 100 / counts.words_per_sentence - 15.8 as coleman_liau_index,
    0.39 * counts.words_per_sentence + 11.8 * counts.syllables_per_word
    - 15.59 as flesch_kincaid_grade_level,
    206.835 - 1.015 * counts.words_per_sentence
    - 84.6 * counts.syllables_per_word as flesch_reading_ease,
    0.4 * (
        counts.words_per_sentence + 100 * counts.prose_polysyllables / counts.words
    ) as gunning_fog_index,
    100 * counts.code_lines / nullif(counts.code_lines + counts.prose_lines, 0) as loc_percentage,
    coalesce(terms.body_entropy, 0) / nullif(length(texts.body), 0) as metric_entropy,
    counts.sentences as sentences_count,
    1.043 * sqrt(30 * counts.prose_polysyllables / nullif(counts.sentences, 0))
    + 3.1291 as smog_grade,
    counts.prose_words as words_count,

    -- Popularity
    history.accepted_answers as accepted_by_originator_votes,
    history.approved_edits as approved_edit_suggestions,
    history.answer_badges as answer_badges_count,
    100 * history.covered_tag_share as badges_tags_coverage,
    history.bounty_start_votes,
    history.bounty_end_votes,
    -- Public dumps keep few close and reopen votes, but they record what the votes led to.
    coalesce(history.closings, history.closed_questions, history.close_votes) as close_votes,
    history.deletion_votes,
    history.down_votes,
    history.favorite_votes,
    history.moderator_review_votes,
    history.offensive_votes,
    coalesce(history.reopenings, history.reopen_votes) as reopen_votes,
    history.question_badges as question_badges_count,
    history.spam_votes,
    history.badges as total_badges,
    history.undeletion_votes,
    history.up_votes
from texts
inner join history using (site, question_id)
inner join counts using (site, question_id)
left join terms using (site, question_id)
