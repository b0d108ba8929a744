"""What each built-in feature is about. Those of one topic say nearly the same thing."""

_FEATURES = {
    "newness": """
        account_age_minutes account_age_days previous_questions previous_zero_score_questions
        questions_per_day minutes_since_last_question is_first_post
    """,
    "network": "newer_network_accounts network_account_newness",
    "question record": """
        previous_negative_questions previous_positive_questions average_question_score
        average_question_views average_favorites favorite_votes question_badges_count down_votes
        up_votes
    """,
    "moderation": """
        previous_closed_questions previous_deleted_questions close_votes reopen_votes
        deletion_votes undeletion_votes moderator_review_votes offensive_votes spam_votes
        approved_edit_suggestions
    """,
    "answer record": """
        previous_answers previous_negative_answers previous_positive_answers
        previous_zero_score_answers answers_per_day average_answer_score accepted_answer_share
        accepted_by_originator_votes answer_badges_count
    """,
    "activity": """
        previous_badges total_badges badges_tags_coverage comments_written
        average_comments_received bounty_start_votes bounty_end_votes
    """,
    "tag record": "lowest_tag_bad_rate highest_tag_bad_rate average_tag_bad_rate",
    "tagging": """
        tag_count tags_count rarest_tag_questions commonest_tag_questions newest_tag_age_days
    """,
    "site": "site_recent_bad_rate",
    "length": """
        body_length body_characters body_letters body_lower_case body_whitespace spaces_count
        body_words body_short_words body_unique_words words_count metric_entropy sentences_count
        paragraphs
    """,
    "title": """
        title_characters title_length title_words title_average_word_length capital_title
        title_is_question title_body_similarity
    """,
    "code": "code_characters code_blocks loc_percentage unformatted_code_marks",
    "evidence": "urls urls_count images list_items emails_count",
    "typing": """
        body_upper_case body_digits body_special_characters body_punctuation
        lowercase_percentage uppercase_percentage question_marks text_speak_count pleas
        exclamation_marks lower_case_i ends_without_stop
    """,
    "language": """
        personal_pronouns pronouns first_person_singular_pronouns space_words relativity_words
        inclusive_words cognitive_words social_words function_words conjunctions prepositions
    """,
    "readability": """
        body_average_word_length average_term_entropy automated_readability_index
        coleman_liau_index flesch_kincaid_grade_level gunning_fog_index smog_grade
        flesch_reading_ease
    """,
}
ASKER_TOPICS = ("newness", "network", "question record", "moderation", "answer record", "activity")

_TOPICS = {name: topic for topic, names in _FEATURES.items() for name in names.split()}


def is_built_in(column: str) -> bool:
    return column in _TOPICS


def topic_of(column: str) -> str:
    """A user's own feature is a topic by itself."""
    return _TOPICS.get(column, f"feature {column}")
